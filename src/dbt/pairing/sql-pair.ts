import { isTypedAlike, mayHave, withColumnsBack } from '../../sql/outputs.js';
import type { ColumnList } from '../../sql/query.js';
import { addTo, once } from '../../support/maps.js';
import type { TypeDifference } from '../../warehouses/types/compare.js';
import { compareInferred } from '../../warehouses/types/inferred.js';
import type { Warehouse } from '../../warehouses/warehouse.js';
import { ModelAnalyzer } from '../analyzer/analyzer.js';
import { isContracted } from '../analyzer/listed.js';
import type { DbtNode } from '../project.js';

/** A model whose columns may differ, and why. */
interface Touched {
  /** The edited datasets upstream whose columns it gets. */
  causes: Set<string>;
  /** Whether a column that it reads may have another type. */
  hasRetypedInput: boolean;
}

/** How many edited models the parser is given before they are needed. */
const MOST_AHEAD = 8;

/** Both sides of a project's SQL. It reads only models that are edited, or below one whose columns changed. */
export class SqlPair {
  /** The head as it would be if each parent still had its columns and their types, so that a change shows only where it starts. */
  readonly restored: ModelAnalyzer;

  constructor(
    readonly base: ModelAnalyzer,
    readonly head: ModelAnalyzer,
    readonly predecessorOf: (node: DbtNode) => DbtNode | undefined,
  ) {
    const amend = (node: DbtNode, list: ColumnList): ColumnList => {
      const before = this.isEdited(node) || this.isRedeclared(node) ? predecessorOf(node) : undefined;
      if (!before) return list;
      const old = base.columnsOf(before.id);
      return {
        ...withColumnsBack(list, old, old.names),
        typeOf: (name) => (mayHave(old, name) ? old : list).typeOf(name),
      };
    };
    this.restored = new ModelAnalyzer(head.project, head.parser, { earlier: head, amend });
  }

  isEdited(node: DbtNode): boolean {
    return this.head.isEdited(node);
  }

  /** By id on the head. */
  readonly touched = once((): Map<string, Touched> => {
    const nodes = [...this.head.project.nodes.values()];
    const edited = new Set(nodes.filter((node) => this.isEdited(node) || this.isRedeclared(node)));
    const touched = new Map<string, Touched>();
    for (const { id } of edited) touched.set(id, { causes: new Set(), hasRetypedInput: false });
    const children = once(() => childrenById(nodes));
    const pending = [...edited];
    for (const [index, node] of pending.entries()) {
      for (const next of pending.slice(index, index + MOST_AHEAD)) this.anticipate(next);
      const readers = (children().get(node.id) ?? []).filter(({ code }) => code);
      const own = touched.get(node.id);
      const change = own && readers.length > 0 && this.reshaping(node, own.hasRetypedInput);
      if (!change) continue;
      const causes = [...own.causes, ...(edited.has(node) ? [node.id] : [])];
      for (const reader of readers) {
        const known = touched.get(reader.id);
        const hasRetypedInput = change === 'types' || known?.hasRetypedInput === true;
        touched.set(reader.id, { causes: new Set([...(known?.causes ?? []), ...causes]), hasRetypedInput });
        if (known?.hasRetypedInput !== hasRetypedInput) pending.push(reader);
      }
    }
    return touched;
  });

  private anticipate(node: DbtNode): void {
    if (!node.code || !this.isEdited(node)) return;
    const before = this.predecessorOf(node);
    if (before?.code) this.base.anticipate(before);
    this.head.anticipate(node);
  }

  /** How the columns that its readers see have changed, if they have. */
  private reshaping(node: DbtNode, hasRetypedInput: boolean): 'names' | 'types' | undefined {
    const before = this.predecessorOf(node);
    if (!before) return undefined;
    const [old, now] = [this.base.columnsOf(before.id), this.head.columnsOf(node.id)];
    if (retypedColumns(old, now, this.head.warehouse, hasRetypedInput).length > 0) return 'types';
    const shape = ({ names, isComplete, absent }: ColumnList): string =>
      [isComplete, ...names, '-', ...(absent ?? [])].join().toLowerCase();
    return shape(old) === shape(now) ? undefined : 'names';
  }

  /** Whether a contract is new, gone, or lists other columns. */
  private isRedeclared(node: DbtNode): boolean {
    const before = this.predecessorOf(node);
    if (!before || before === node || !(isContracted(before) || isContracted(node))) return false;
    const shape = (each: DbtNode): string =>
      (isContracted(each) ? (each.dataset?.columns ?? []) : [])
        .map(({ name, type }) => `${name} ${type ?? ''}`)
        .join();
    return shape(before) !== shape(node);
  }
}

export function childrenById(nodes: DbtNode[]): Map<string, DbtNode[]> {
  const children = new Map<string, DbtNode[]>();
  for (const node of nodes) for (const parent of node.parents) addTo(children, parent, node);
  return children;
}

/** A column that is computed as before has the type that it had, unless its inputs' types changed. */
export function retypedColumns(
  old: ColumnList,
  now: ColumnList,
  warehouse: Warehouse,
  hasRetypedInput = false,
): (TypeDifference & { name: string })[] {
  const names = new Map([...now.names, ...old.names].map((name) => [name.toLowerCase(), name]));
  return [...names].flatMap(([key, name]) => {
    const isAlike = !hasRetypedInput && isTypedAlike(old, now, key);
    const before = isAlike ? undefined : old.typeOf(key);
    return compareInferred(before, before && now.typeOf(key), warehouse).map((difference) => ({
      ...difference,
      name,
    }));
  });
}
