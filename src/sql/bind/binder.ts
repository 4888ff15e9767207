import { cached, groupBy } from '../../support/maps.js';
import type { Dialect } from '../../warehouses/dialect.js';
import type { Warehouse } from '../../warehouses/warehouse.js';
import type { Cte } from '../plan/plan.js';
import { UNKNOWN_COLUMNS, type ColumnLookup } from '../query.js';
import { Types } from '../types.js';
import type { BoundQuery, BoundSelect, Column, Reference, Relation, Step, Value } from './bound.js';
import { unknownColumns } from './columns.js';
import type { Scope } from './names.js';

/** Where a query's tables come from. */
export interface TableSource {
  listColumns: ColumnLookup;
  /** A table's own query, to be seen through like a CTE. */
  inline?(table: string): Relation | undefined;
}

/**
 * A table's columns may take parsing to find. `known`: they are looked up. `unknown`: they are not.
 * `unneeded`: nor are they, but binding stops with COLUMNS_NEEDED where they might make it more exact.
 */
export type ColumnMode = 'known' | 'unknown' | 'unneeded';

export const COLUMNS_NEEDED = new Error('the columns of its tables are needed');

/** A list that is shorter, or searched less often, is quicker to search than to index. */
const FEWEST_INDEXED = 16;
const MOST_STEPS = 100_000;

/** The state of binding one query. */
export class Binder {
  readonly dialect: Dialect;
  readonly knowsColumns: boolean;
  readonly types: Types;
  readonly references: Reference[] = [];
  readonly implied: Value[] = [];
  readonly steps: Step[] = [];
  readonly items: Column[] = [];
  readonly selects: BoundSelect[] = [];
  readonly unchecked: BoundQuery['unchecked'] = new Set();
  readonly ctes = new Map<Cte, { scope?: Scope; relation?: Relation; isStarted?: boolean }>();
  /** As `table name`: unknown columns that must exist, since the query names them and nothing else could be meant. */
  readonly proven = new Set<string>();
  hasUnreadPart = false;
  /** Until a list has an index: how often it was searched. */
  private readonly indexes = new Map<Column[], Map<string, Column[]> | number>();
  private stepCount = 0;

  constructor(
    readonly warehouse: Warehouse,
    private readonly tables: TableSource,
    private readonly mode: ColumnMode,
  ) {
    this.dialect = warehouse.dialect;
    this.knowsColumns = mode === 'known';
    this.types = new Types(warehouse, tables.listColumns);
  }

  /** Called where the tables' columns might give a more exact answer. */
  needColumns(): void {
    if (this.mode === 'unneeded') throw COLUMNS_NEEDED;
  }

  step(step: Step): Step {
    if (++this.stepCount > MOST_STEPS) throw new RangeError('too many steps');
    this.steps.push(step);
    return step;
  }

  /** For a part of the query that is bound a second time, and must be listed only once. */
  unlisted<Result>(bind: () => Result): Result {
    const lists = [this.references, this.implied, this.steps, this.items, this.selects];
    const lengths = lists.map(({ length }) => length);
    const result = bind();
    lists.forEach((list, index) => list.splice(lengths[index] ?? 0));
    return result;
  }

  /** For a part of the query that the warehouse skips. */
  skipped(bind: () => unknown): void {
    const lists = [this.references, this.steps, this.selects];
    const lengths = lists.map(({ length }) => length);
    bind();
    for (const [index, list] of lists.entries())
      for (const part of list.slice(lengths[index])) this.unchecked.add(part);
  }

  /** The columns of this name. The empty name finds the unknown ones, and those that have no name. */
  findNamed(columns: Column[], name: string): Column[] {
    const index = this.indexes.get(columns) ?? 0;
    if (typeof index !== 'number') return index.get(name) ?? [];
    if (columns.length >= FEWEST_INDEXED)
      this.indexes.set(columns, index < FEWEST_INDEXED ? index + 1 : groupBy(columns, indexKey));
    return columns.filter((column) => indexKey(column) === name);
  }

  /** The same columns each time, by which two readings of one table are known to line up. */
  readonly table = cached((table: string): Relation => {
    const inlined = this.tables.inline?.(table);
    if (inlined) return inlined;
    const list = this.knowsColumns ? this.tables.listColumns(table) : UNKNOWN_COLUMNS;
    const columns = list.names.map((written): Column => {
      const name = written.toLowerCase();
      const spelling = list.spellings?.get(name);
      return { name, written, spelling, value: { kind: 'column', table, name }, isStarred: true };
    });
    const rest = { except: list.absent ?? [], areScattered: columns.length > 0 };
    if (!list.isComplete) columns.push(unknownColumns({ kind: 'column', table }, rest));
    return { rows: { kind: 'table', inputs: [], values: [], detail: table }, columns };
  });
}

function indexKey({ name = '', unknown }: Column): string {
  return unknown ? '' : name;
}
