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

/** How many models the parser is given before they are needed. */
const MOST_AHEAD = 16;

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
    this.readEdited(nodes);
    const edited = new Set(nodes.filter((node) => this.isEdited(node) || this.isRedeclared(node)));
    const touched = new Map<string, Touched>();
    for (const { id } of edited) touched.set(id, { causes: new Set(), hasRetypedInput: false });
    const children = once(() => childrenById(nodes));
    const pending = [...edited];
    for (const node of pending) {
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

  /** The parser works on some while the next are rendered. Parents come first, since Jinja may ask for their columns. */
  private readEdited(nodes: DbtNode[]): void {
    const waiting: [ModelAnalyzer, DbtNode][] = [];
    const readDownTo = (most: number): void => {
      for (const [side, node] of waiting.splice(0, waiting.length - most)) side.sqlOf(node);
    };
    for (const node of parentsFirst(nodes.filter((each) => each.code && this.head.edits?.mayDiffer(each)))) {
      const before = this.isEdited(node) ? this.predecessorOf(node) : undefined;
      if (!before?.code) continue;
      this.base.anticipate(before);
      this.head.anticipate(node);
      waiting.push([this.base, before], [this.head, node]);
      readDownTo(MOST_AHEAD);
    }
    readDownTo(0);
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

/** Level by level. Those in a cycle are left out. */
function parentsFirst(nodes: DbtNode[]): Set<DbtNode> {
  const [children, left] = [childrenById(nodes), new Set(nodes.map(({ id }) => id))];
  const isReady = ({ parents }: DbtNode): boolean => !parents.some((id) => left.has(id));
  const ordered = new Set(nodes.filter(isReady));
  for (const { id } of ordered) {
    left.delete(id);
    for (const child of children.get(id)?.filter(isReady) ?? []) ordered.add(child);
  }
  return ordered;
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
