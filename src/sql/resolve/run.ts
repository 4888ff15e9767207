import { cached } from '../../support/maps.js';
import type { Warehouse } from '../../warehouses/warehouse.js';
import type { Cte } from '../plan/plan.js';
import { UNKNOWN_COLUMNS, type ColumnLookup, type UnionBranches } from '../query.js';
import type { NameScope } from './names.js';
import { newRelation, rowsAfter, type ResolvedRelation } from './rows.js';
import { identify, type ResolvedValue } from './value.js';

/** Where a query's tables come from. */
export interface TableSource {
  columnsOf: ColumnLookup;
  /** A table's own query, to be seen through like a CTE. */
  inline?(table: string): ResolvedRelation | undefined;
  /** What a table or its column is identified by, where that is not its id or its name. */
  tableKey?(table: string): string;
  formerName?(table: string, column: string): string | undefined;
}

/** Ends a pass that was tried without the tables' columns. */
export const COLUMNS_NEEDED = new Error('the columns of its tables are needed');

/** One pass through a query. */
export class Resolution {
  readonly ctes = new Map<Cte, { scope?: NameScope; relation?: ResolvedRelation }>();
  /** Ids of unknown columns that must exist, since the query names them and nothing else could be meant. */
  readonly proven = new Set<string>();
  /** The columns that it asked each table for, with the ids that they were given. */
  readonly picked: { table: string; name: string; id: string }[] = [];
  readonly unions: UnionBranches[] = [];
  hasUnreadPart = false;
  steps = 0;

  constructor(
    readonly warehouse: Warehouse,
    private readonly tables: TableSource,
    private readonly knowsColumns: boolean,
  ) {}

  /** Called where the tables' columns might give a more exact answer. */
  needColumns(): void {
    if (!this.knowsColumns) throw COLUMNS_NEEDED;
  }

  readonly table = cached((id: string): ResolvedRelation => {
    const inlined = this.tables.inline?.(id);
    if (inlined) return inlined;
    const key = this.tables.tableKey?.(id) ?? id;
    const valueOf = (name: string): ResolvedValue => ({
      id: identify(key, this.tables.formerName?.(id, name) ?? name),
      type: () => this.tables.columnsOf(id).typeOf(name),
      isColumn: true,
      origin: { table: id, name },
    });
    const pick = (name: string): ResolvedValue => {
      const value = valueOf(name);
      this.picked.push({ table: id, name, id: value.id });
      return value;
    };
    const {
      names,
      isComplete,
      absent = [],
    } = this.knowsColumns ? this.tables.columnsOf(id) : UNKNOWN_COLUMNS;
    const known = names.map((written) => ({
      name: written.toLowerCase(),
      written,
      value: valueOf(written.toLowerCase()),
    }));
    const rest = isComplete ? [] : [{ id: key, except: absent, pick }];
    return newRelation(rowsAfter('table', [], key), [...known, ...rest]);
  });
}
