import { withinStack } from '../support/error.js';
import { once, remembered } from '../support/maps.js';
import type { Warehouse } from '../warehouses/warehouse.js';
import { Binder, COLUMNS_NEEDED, type ColumnMode, type TableSource } from './bind/binder.js';
import type { BoundQuery } from './bind/bound.js';
import { isKnown } from './bind/columns.js';
import { bindQuery } from './bind/query.js';
import { Fingerprints } from './fingerprint/values.js';
import { findDependence, traceLineage, UNREAD, type Lineage, type SkippedNames } from './lineage/lineage.js';
import { mayHave } from './outputs.js';
import type { SqlParser } from './parser/parser.js';
import type { Context } from './plan/context.js';
import type { Plan } from './plan/plan.js';
import { planQuery, QUERY_KINDS } from './plan/query.js';
import { unwrap } from './plan/tree.js';
import {
  UNKNOWN_COLUMNS,
  unknownTables,
  type ColumnLookup,
  type Query,
  type TableLookup,
  type Unreadable,
} from './query.js';
import { wordsInHints } from './tokens.js';

const TOO_DEEP = 'its SQL is nested too deeply to follow';

/** Parses SQL, and cuts the tree down to a plan that can be bound to the tables of either side. */
export function readQuery(
  sql: string,
  warehouse: Warehouse,
  lookUp: TableLookup,
  parser: SqlParser,
): Query | Unreadable {
  const { dialect } = warehouse;
  return withinStack(
    () => {
      const parsed = parser.parse(sql, warehouse.name);
      if ('reason' in parsed) return parsed;
      const [tree, ...others] = parsed.statements;
      const [kind] = unwrap(tree);
      if (others.length > 0 || !(QUERY_KINDS.has(kind) || kind === 'paren'))
        return { reason: 'its SQL is not one query' };
      if (parsed.omissions.hasLostQuery) return { reason: UNREAD };
      const context: Context = {
        dialect,
        lookup: lookUp,
        planned: new Set(),
        localNames: new Set(),
        tableNames: [],
        strayTables: [],
        allCtes: [],
        expansions: { count: 0 },
      };
      const plan = planQuery(tree, context);
      const { planned, localNames, tableNames, strayTables, allCtes } = context;
      const unplanned = [...parsed.omissions.columns].filter((name) => !planned.has(name));
      const skipped = {
        omitted: parsed.omissions.names,
        unplanned: [...unplanned, ...wordsInHints(sql, dialect)],
      };
      const tables = [...new Set(tableNames.map(({ table }) => table))];
      const read = new Set(allCtes.flatMap(({ reads }) => reads));
      const unreadCtes = allCtes.filter((cte) => !cte.isUsed && !read.has(cte)).map(({ name }) => name);
      const names = {
        tables,
        tableNames,
        localNames,
        strayTables,
        unreadCtes,
        cteNames: allCtes.map(({ name }) => name),
      };
      return { sql, warehouse, ...names, skipped, ...answerFrom(plan, warehouse, skipped) };
    },
    { reason: TOO_DEEP },
  );
}

function bindPlan(plan: Plan, binder: Binder, { omitted }: SkippedNames): BoundQuery {
  const { rows, columns } = bindQuery(plan, undefined, binder);
  if (!columns.every(isKnown)) binder.needColumns();
  const { references, implied, steps, items, selects, unchecked, types, knowsColumns, hasUnreadPart } =
    binder;
  // Nothing tells what a name that the parser skipped was for.
  const detail = [...omitted].sort().join();
  const last = omitted.size === 0 ? rows : binder.step({ kind: 'other', inputs: [rows], values: [], detail });
  return {
    rows: last,
    columns,
    references,
    implied,
    steps,
    items,
    selects,
    unchecked,
    types,
    prints: new Fingerprints(binder.warehouse),
    knowsColumns,
    hasUnreadPart,
  };
}

function answerFrom(
  plan: Plan,
  warehouse: Warehouse,
  skipped: SkippedNames,
): Pick<Query, 'bind' | 'dependenceOn'> {
  const bind = (tables: TableSource, mode: ColumnMode): BoundQuery =>
    bindPlan(plan, new Binder(warehouse, tables, mode), skipped);
  let needsColumns = false;
  const bindExactly = (tables: TableSource, knowsColumns = false): BoundQuery | undefined => {
    try {
      const bound = withinStack(
        () => bind(tables, knowsColumns || needsColumns ? 'known' : 'unneeded'),
        undefined,
      );
      return bound?.hasUnreadPart ? undefined : bound;
    } catch (error) {
      if (error !== COLUMNS_NEEDED) throw error;
      return bindExactly(tables, (needsColumns = true));
    }
  };

  const trace = (listColumns: ColumnLookup, mode: ColumnMode): Lineage | undefined =>
    withinStack(() => traceLineage(bind({ listColumns }, mode), skipped), undefined);
  const withoutColumns = once(() => trace(unknownTables, 'unknown'));
  /** By the table whose list is left out, if one is. */
  const withColumns = new Map<ColumnLookup, Map<string | undefined, Lineage | undefined>>();
  const dependenceOn: Query['dependenceOn'] = (table, path, listColumns, bound) => {
    const ask = (lineage: Lineage | undefined): ReturnType<typeof findDependence> =>
      lineage
        ? findDependence(lineage, table, path)
        : { dependence: { kind: 'unknown', reason: TOO_DEEP }, isLoose: false };
    const isListed = (): boolean =>
      [path[0] ?? '', path.join('.')].some((name) => mayHave(listColumns(table), name.toLowerCase()));
    if (bound?.knowsColumns && isListed())
      return ask((bound.lineage ??= withinStack(() => traceLineage(bound, skipped), undefined))).dependence;
    // A table's columns may take parsing to find, so each answer is first tried without them.
    const { dependence, isLoose } = ask(withoutColumns());
    if (!isLoose || listColumns === unknownTables) return dependence;
    const unlisted = isListed() ? undefined : table;
    const lineages = remembered(
      withColumns,
      listColumns,
      () => new Map<string | undefined, Lineage | undefined>(),
    );
    const lookUp: ColumnLookup = (id) => (id === unlisted ? UNKNOWN_COLUMNS : listColumns(id));
    return ask(remembered(lineages, unlisted, () => trace(lookUp, 'known'))).dependence;
  };
  return { bind: bindExactly, dependenceOn };
}
