import { USAGES } from '../model/consumer.js';
import { withinStack } from '../support/error.js';
import { remembered } from '../support/maps.js';
import type { Warehouse } from '../warehouses/warehouse.js';
import { rowOf, type Relation } from './flow/columns.js';
import { UNREAD } from './flow/expression.js';
import { followQuery } from './flow/query.js';
import { isWhole } from './flow/taint.js';
import { Trace, type Question } from './flow/trace.js';
import type { SqlParser } from './parser/parser.js';
import type { Plan } from './plan/plan.js';
import { planQuery, QUERY_KINDS } from './plan/query.js';
import { unwrap } from './plan/tree.js';
import type { ColumnLookup, Dependence, Query, ResolvedQuery, TableLookup, Unreadable } from './query.js';
import { isKnown } from './resolve/columns.js';
import { resolveQuery } from './resolve/query.js';
import { rowsAfter } from './resolve/rows.js';
import { COLUMNS_NEEDED, Resolution, type TableSource } from './resolve/run.js';
import { plainSql, wordsInHints } from './tokens.js';

const TOO_DEEP = 'its SQL is nested too deeply to follow';

/**
 * Parses a model's SQL and cuts the tree down to a plan (plan/). Each question then marks one column
 * and follows the mark through the plan (flow/).
 */
export function readQuery(
  sql: string,
  warehouse: Warehouse,
  lookup: TableLookup,
  parser: SqlParser,
): Query | Unreadable {
  const { dialect } = warehouse;
  const tables = new Set<string>();
  const noting: TableLookup = (name) => {
    const table = lookup(name);
    if (table) tables.add(table);
    return table;
  };
  return withinStack(
    () => {
      const parsed = parser.parse(sql, warehouse.name);
      if ('reason' in parsed) return parsed;
      const [tree, ...others] = parsed.statements;
      const [kind] = unwrap(tree);
      if (others.length > 0 || !(QUERY_KINDS.has(kind) || kind === 'paren'))
        return { reason: 'its SQL is not one query' };
      if (parsed.omissions.hasLostQuery) return { reason: UNREAD };
      const planned = new Set<string>();
      const plan = planQuery(tree, { dialect, lookup: noting, planned, expansions: { count: 0 } });
      const unplanned = [...parsed.omissions.columns].filter((name) => !planned.has(name));
      unplanned.push(...wordsInHints(sql, dialect));
      return {
        ...queryOf(plan, warehouse, [...tables], parsed.omissions.names, unplanned),
        text: () => plainSql(sql, dialect),
      };
    },
    { reason: TOO_DEEP },
  );
}

function queryOf(
  plan: Plan,
  warehouse: Warehouse,
  tables: string[],
  omitted: Set<string>,
  unplanned: string[],
): Omit<Query, 'text'> {
  const pass = (question?: Question, columnsOf?: ColumnLookup): [Relation, Trace] => {
    const trace = new Trace(warehouse.dialect, question, columnsOf);
    const relation = followQuery(plan, undefined, trace);
    if ([...omitted].some((name) => trace.names.has(name))) trace.lose(UNREAD);
    for (const name of unplanned) trace.unresolved(name);
    return [relation, trace];
  };
  const resolve: Query['resolve'] = (source, knowsColumns = false) => {
    try {
      return resolveOnce(source, knowsColumns);
    } catch (error) {
      if (error === COLUMNS_NEEDED) return resolveOnce(source, true);
      throw error;
    }
  };
  const resolveOnce = (source: TableSource, knowsColumns: boolean): ResolvedQuery | undefined => {
    const run = new Resolution(warehouse, source, knowsColumns);
    const { rows, columns, origins, order } = resolveQuery(plan, undefined, run);
    if (run.hasUnreadPart) return undefined;
    if (!columns.every(isKnown)) run.needColumns();
    return {
      // Nothing tells what a name that the parser skipped was for.
      rows: omitted.size === 0 ? rows : rowsAfter('other', [rows], [...omitted].sort()),
      columns,
      origins,
      order,
      knowsColumns,
      unions: run.unions,
      reads: run.picked.filter(({ id }) => run.proven.has(id)),
    };
  };
  // A table's columns may take parsing to find, so each answer is first tried without them.
  const answers = new Map<string, Dependence | undefined>();
  const dependenceOn: Query['dependenceOn'] = (table, path, columnsOf) => {
    const question = { table, column: path.map((name) => name.toLowerCase()) };
    const first = remembered(answers, JSON.stringify(question), () => {
      const [relation, trace] = pass(question);
      return trace.wantsColumns ? undefined : conclude(relation, trace);
    });
    return first ?? conclude(...pass(question, columnsOf));
  };
  return {
    tables,
    resolve: (...question) => withinStack(() => resolve(...question), undefined),
    dependenceOn: (...question) =>
      withinStack(() => dependenceOn(...question), { kind: 'unknown', reason: TOO_DEEP } as const),
  };
}

function conclude({ columns, rows }: Relation, trace: Trace): Dependence {
  const row = rowOf(columns);
  const isNamedOutsideUnions = trace.usage.has('named');
  trace.use(trace.unioned, 'named');
  trace.use(row, 'selected');
  const usage = USAGES.filter(
    (each) => trace.usage.has(each) && (each !== 'named' || trace.usage.size === 1),
  );
  if (usage.length === 0) return trace.doubt ? { kind: 'unknown', reason: trace.doubt } : { kind: 'none' };
  const outputs = columns.flatMap((column) => rowOf([column])?.paths.filter((path) => path.length > 0) ?? []);
  return {
    kind: 'used',
    usage,
    outputs,
    decidesRows: rows !== undefined || isWhole(row) || trace.lost,
    isNamed: trace.usage.has('named'),
    isOnlyUnioned: trace.usage.has('named') && !isNamedOutsideUnions,
  };
}
