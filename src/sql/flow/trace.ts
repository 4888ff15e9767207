import { quote, type ColumnPath } from '../../model/change.js';
import type { Usage } from '../../model/consumer.js';
import type { Dialect } from '../../warehouses/dialect.js';
import type { Cte } from '../plan/plan.js';
import { allNames, type ColumnLookup } from '../query.js';
import type { OutputColumn, Relation } from './columns.js';
import type { Scope } from './scope.js';
import { isWhole, nest, whole, type Taint } from './taint.js';

export interface Question {
  table: string;
  column: ColumnPath;
}

/** One pass of one column through a query, and what was seen on the way. */
export class Trace {
  readonly usage = new Set<Usage>();
  readonly ctes = new Map<Cte, { scope?: Scope; relation?: Relation; started?: boolean }>();
  /** What the column, and each output that is computed from it, is called anywhere in the query. */
  readonly names: Set<string>;
  /** Why it may be used, where nothing shows that it is. */
  doubt?: string;
  /** Part of the query could not be followed, so it may reach anything. */
  lost = false;
  /** Knowing the tables' columns might give a narrower answer. */
  wantsColumns = false;
  /** What goes into a union that matches its columns by position. */
  unioned: Taint;
  steps = 0;
  private readonly tables = new Map<string, OutputColumn[]>();

  constructor(
    readonly dialect: Dialect,
    private readonly question: Question | undefined,
    private readonly columnsOf?: ColumnLookup,
  ) {
    this.names = new Set(question?.column.slice(0, 1));
  }

  /** For a name that means nothing that is in sight. */
  unresolved(name: string): void {
    if (name !== this.question?.column[0]) return;
    this.wantsColumns = true;
    this.lose(`it is not known what ${quote(name)} stands for in its SQL`);
  }

  use(taint: Taint, usage: Usage): Taint {
    if (taint?.doubt) this.doubt ??= taint.doubt;
    else if (taint) this.usage.add(usage);
    return whole(taint);
  }

  /** To pass on a struct is not to name its fields. */
  named(taint: Taint): Taint {
    if (isWhole(taint)) this.use(taint, 'named');
    return taint;
  }

  doubted(taint: Taint, doubt: string): Taint {
    if (!taint) return undefined;
    this.wantsColumns = true;
    return { ...taint, doubt };
  }

  lose(reason: string): void {
    this.lost = true;
    this.doubt ??= reason;
  }

  /** The taint of one of the table's rows. */
  private rowOf(table: string): Taint {
    if (table !== this.question?.table) return undefined;
    return this.question.column.reduceRight<Taint>((taint, name) => nest(name, taint), { paths: [[]] });
  }

  /** The same columns each time, by which two readings of one table are known to line up. */
  tableColumns(table: string | undefined): OutputColumn[] {
    if (!table) return [{ gap: 'columns' }];
    const columns = this.tables.get(table) ?? this.describe(table);
    this.tables.set(table, columns);
    return columns;
  }

  private describe(table: string): OutputColumn[] {
    const row = this.rowOf(table);
    const [asked, ...fields] = row?.paths[0] ?? [];
    const names = this.columnsOf && allNames(this.columnsOf(table))?.map((name) => name.toLowerCase());
    if (!names?.length || (row && !names.includes(asked ?? ''))) return [{ gap: 'columns', taint: row }];
    return names.map((name) =>
      name === asked ? { name, taint: { paths: [fields] }, isAsked: fields.length === 0 } : { name },
    );
  }
}
