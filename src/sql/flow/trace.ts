import type { ColumnPath } from '../../model/change.js';
import type { Usage } from '../../model/consumer.js';
import type { Dialect } from '../dialect.js';
import type { Cte } from '../plan/plan.js';
import type { KnownTable } from '../query.js';
import type { Scope } from './scope.js';
import type { Relation, Slot } from './slots.js';
import { type Taint, isWhole, nest, whole } from './taint.js';

export interface Question {
  table: string;
  column: ColumnPath;
}

/** One pass of one column through a query, and what was seen on the way. */
export class Trace {
  readonly usage = new Set<Usage>();
  readonly ctes = new Map<Cte, { scope?: Scope; relation?: Relation; started?: boolean }>();
  /** Why it may be used, where nothing shows that it is. */
  doubt?: string;
  /** Part of the query could not be followed, so it may reach anything. */
  lost = false;
  /** Knowing the tables' columns might give a narrower answer. */
  wantsColumns = false;
  steps = 0;
  private readonly tables = new Map<string, Slot[]>();

  constructor(
    readonly dialect: Dialect,
    private readonly question: Question | undefined,
    private readonly knowsColumns: boolean,
  ) {}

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
  private rowOf(table: KnownTable): Taint {
    if (table.id !== this.question?.table) return undefined;
    return this.question.column.reduceRight<Taint>((taint, name) => nest(name, taint), { paths: [[]] });
  }

  /** The same slots each time, by which two readings of one table are known to line up. */
  slotsOf(table: KnownTable | undefined): Slot[] {
    if (!table) return [{ gap: 'columns' }];
    const slots = this.tables.get(table.id) ?? this.describe(table);
    this.tables.set(table.id, slots);
    return slots;
  }

  private describe(table: KnownTable): Slot[] {
    const row = this.rowOf(table);
    const [asked, ...fields] = row?.paths[0] ?? [];
    const names = this.knowsColumns ? table.columns()?.map((name) => name.toLowerCase()) : undefined;
    if (!names?.length || (row && !names.includes(asked ?? ''))) return [{ gap: 'columns', taint: row }];
    return names.map((name) =>
      name === asked ? { name, taint: { paths: [fields] }, isAsked: fields.length === 0 } : { name },
    );
  }
}
