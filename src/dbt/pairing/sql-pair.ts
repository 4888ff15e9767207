import { WORDS } from '../../model/names.js';
import { isTypedAlike, lowerCaseNames, mayHave, withColumnsBack } from '../../sql/outputs.js';
import type { ColumnList } from '../../sql/query.js';
import { cached, groupBy, once } from '../../support/maps.js';
import type { TypeDifference } from '../../warehouses/types/compare.js';
import { compareInferred } from '../../warehouses/types/inferred.js';
import type { Warehouse } from '../../warehouses/warehouse.js';
import { ModelAnalyzer } from '../analyzer/analyzer.js';
import { isContracted, readSeedColumn } from '../analyzer/listed.js';
import type { DbtNode } from '../project.js';
import { childrenById, lookAhead, parentsFirst } from './order.js';

/** A model whose columns may differ, and why. */
interface Touched {
  /** The edited datasets upstream whose columns it gets. */
  causes: Set<string>;
  /** Whether a column that it reads may have another type. */
  hasRetypedInput: boolean;
}

/** Both sides of a project's SQL. It reads only models that are edited, or below one whose columns changed. */
export class SqlPair {
  /** The head as it would be if each parent still had its columns and their types, so that a change shows only where it starts. */
  readonly restored: ModelAnalyzer;
  private readonly found = new Map<string, Touched>();
  private visited = 0;
  /** Set before any model is read, if each that is touched will be checked for failures, over its parents' columns. */
  readsWhole = false;

  constructor(
    readonly base: ModelAnalyzer,
    readonly head: ModelAnalyzer,
    readonly findPredecessor: (node: DbtNode) => DbtNode | undefined,
  ) {
    const amend = (node: DbtNode, list: ColumnList): ColumnList => {
      const before = this.isEdited(node) || this.isRedeclared(node) ? findPredecessor(node) : undefined;
      if (!before) return list;
      const old = base.listColumns(before.id);
      return {
        ...withColumnsBack(list, old, old.names),
        findType: (name) => (mayHave(old, name) ? old : list).findType(name),
      };
    };
    this.restored = new ModelAnalyzer(head.project, head.parser, { earlier: head, amend });
  }

  isEdited(node: DbtNode): boolean {
    return this.head.isEdited(node);
  }

  /**
   * What a model or a seed used to call each column that it computes as before, by the new name. All in lower case. The
   * name may have changed in a parent, and come down through a `*` or a plain copy.
   */
  readonly formerNames = cached((id: string): Map<string, string> => {
    const node = this.head.project.nodes.get(id);
    const before = node && this.touched(id) ? this.findPredecessor(node) : undefined;
    if (!node || !before) return new Map();
    const [old, now] = [this.base.findOutputs(before), this.head.findOutputs(node)];
    const [had, has] = [lowerCaseNames(old), lowerCaseNames(now)];
    const gained = [...has].filter((name) => !had.has(name));
    const unnamed = [...new Set([...had, ...(now.absent ?? [])])].filter(
      (name) => !has.has(name) && mayHave(old, name),
    );
    if (gained.length === 0 || unnamed.length === 0) return new Map();
    const parents = new Map(node.parents.map((parent) => [parent, this.formerNames(parent)] as const));
    const renamedAbove = new Set([...parents.values()].flatMap((names) => [...names.values()]));
    // A `*` over unknown columns may seem to give the old name still.
    const lost = unnamed.filter(
      (name) => !mayHave(now, name) || renamedAbove.has(name) || now.findId(name) !== old.findId(name),
    );
    const inParents =
      renamedAbove.size > 0
        ? { formerName: (table: string, column: string) => parents.get(table)?.get(column) }
        : undefined;
    const findId = (
      each: DbtNode,
      { project }: ModelAnalyzer,
      list: ColumnList,
      name: string,
    ): string | undefined =>
      each.seed
        ? readSeedColumn(each, project, name)
        : list.findId(name, list === now ? inParents : undefined);
    const byId = groupBy(lost, (name) => findId(before, this.base, old, name));
    return new Map(
      gained.flatMap((name) => {
        const [former] = byId.get(findId(node, this.head, now, name) ?? '') ?? [];
        return former === undefined ? [] : [[name, former]];
      }),
    );
  });

  /** SQL in a setting, as it would read with a table's columns under their former names. */
  withFormerNames(id: string, text: string): string {
    return text.replace(WORDS, (word) => this.formerNames(id).get(word.toLowerCase()) ?? word);
  }

  /** By id on the head. Nothing for a model that is the same, and reads the same columns. */
  touched(id: string): Touched | undefined {
    const place = this.places().get(id) ?? -1;
    while (this.visited <= place) this.visit(this.visited++);
    return this.found.get(id);
  }

  /**
   * The place of each node that may be touched, in the order in which they are read. It is quickest to finish with
   * each before asking about the next, since only the last few resolved queries are kept.
   */
  readonly places = once(() => new Map(this.order().map(({ id }, place) => [id, place])));

  /**
   * Makes a test of the nodes that have a place, by id. `holds` is asked once about each, in order, and is told whether
   * it held for a parent.
   */
  passDown(holds: (node: DbtNode, isAbove: boolean) => boolean): (id: string) => boolean {
    const found = new Set<string>();
    let next = 0;
    return (id) => {
      while (next <= (this.places().get(id) ?? -1)) {
        const node = this.order()[next++] as DbtNode;
        if (
          holds(
            node,
            node.parents.some((parent) => found.has(parent)),
          )
        )
          found.add(node.id);
      }
      return found.has(id);
    };
  }

  private readonly order = once(() =>
    parentsFirst([...this.candidates()], (node) => this.listConsumers(node)),
  );

  /** Those that may have been edited. Nothing is rendered to find them. */
  private readonly candidates = once(() => {
    const { project, edits } = this.head;
    const mayBeEdited = (node: DbtNode): boolean =>
      edits?.mayDiffer(node) || edits?.mayReadEditedNode(node) || this.isRedeclared(node);
    return new Set([...project.nodes.values()].filter(mayBeEdited));
  });

  /** On the head, by the parent's id. */
  readonly children = once(() => childrenById(this.head.project.nodes.values()));

  private listConsumers({ id }: DbtNode): DbtNode[] {
    return (this.children().get(id) ?? []).filter(({ code }) => code);
  }

  /** Finds how a node's columns have changed, and passes that on to its consumers. */
  private visit(place: number): void {
    const node = this.order()[place] as DbtNode;
    this.lookAhead()(place);
    const isEdited = this.candidates().has(node) && (this.isEdited(node) || this.isRedeclared(node));
    const own =
      this.found.get(node.id) ??
      (isEdited ? { causes: new Set<string>(), hasRetypedInput: false } : undefined);
    if (!own) return;
    this.found.set(node.id, own);
    if (this.readsWhole) {
      for (const side of [this.head, this.restored]) side.readWhole(node);
      this.base.readWhole(this.findPredecessor(node) ?? node);
    }
    const consumers = this.listConsumers(node);
    const change = consumers.length > 0 && this.reshaping(node, own.hasRetypedInput);
    for (const consumer of change ? consumers : []) {
      const known = this.found.get(consumer.id);
      if (!known && !this.candidates().has(consumer)) this.anticipate(consumer);
      this.found.set(consumer.id, {
        causes: new Set([...(known?.causes ?? []), ...own.causes, ...(isEdited ? [node.id] : [])]),
        hasRetypedInput: change === 'types' || known?.hasRetypedInput === true,
      });
    }
  }

  /** Renders the next edited models, so that the parser works on them while this one is bound. */
  private readonly lookAhead = once(() =>
    lookAhead(this.order(), (next) => {
      const isEdited = next.code !== undefined && this.candidates().has(next) && this.isEdited(next);
      if (isEdited) this.anticipate(next);
      return isEdited;
    }),
  );

  /** For a model that will be read on both sides. */
  private anticipate(node: DbtNode): void {
    const before = this.findPredecessor(node);
    const parents = this.readsWhole
      ? node.parents.flatMap((id) => this.head.project.nodes.get(id) ?? [])
      : [];
    for (const parent of parents) if (parent.code && !isContracted(parent)) this.head.anticipate(parent);
    if (before?.code) this.base.anticipate(before);
    this.head.anticipate(node);
  }

  /** How the columns that its consumers see have changed, if they have. */
  reshaping(node: DbtNode, hasRetypedInput: boolean): 'names' | 'types' | undefined {
    const before = this.findPredecessor(node);
    if (!before) return undefined;
    const [old, now] = [this.base.listColumns(before.id), this.head.listColumns(node.id)];
    if (retypedColumns(old, now, this.head.warehouse, hasRetypedInput).length > 0) return 'types';
    const shape = ({ names, isComplete, absent }: ColumnList): string =>
      [isComplete, ...names, '-', ...(absent ?? [])].join().toLowerCase();
    return shape(old) === shape(now) ? undefined : 'names';
  }

  /** Whether a contract is new, gone, or lists other columns. */
  private isRedeclared(node: DbtNode): boolean {
    const before = this.findPredecessor(node);
    if (!before || before === node || !(isContracted(before) || isContracted(node))) return false;
    const shape = (each: DbtNode): string =>
      (isContracted(each) ? (each.dataset?.columns ?? []) : [])
        .map(({ name, type }) => `${name} ${type ?? ''}`)
        .join();
    return shape(before) !== shape(node);
  }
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
    const before = isAlike ? undefined : old.findType(key);
    return compareInferred(before, before && now.findType(key), warehouse).map((difference) => ({
      ...difference,
      name,
    }));
  });
}
