import type { ColumnPath } from '../model/change.js';
import { USAGES } from '../model/consumer.js';
import { type Dialect, dialectOf } from './dialect.js';
import { UNREAD } from './flow/expression.js';
import { followQuery } from './flow/query.js';
import { type Relation, rowOf } from './flow/slots.js';
import { isWhole } from './flow/taint.js';
import { type Question, Trace } from './flow/trace.js';
import { type Omissions, findOmissions } from './omissions.js';
import type { SqlParser } from './parser/parser.js';
import type { Plan } from './plan/plan.js';
import { QUERY_KINDS, planQuery } from './plan/query.js';
import { unwrap } from './plan/tree.js';
import type { Dependence, Query, TableLookup, Unreadable } from './query.js';
import { respell } from './respell.js';
import { tokenize } from './tokens.js';

const TOO_DEEP = 'its SQL is nested too deeply to follow';

/**
 * Parses a model's SQL and cuts the tree down to a plan (plan/). Each question then marks one column
 * and follows the mark through the plan (flow/).
 */
export function readQuery(
  sql: string,
  warehouse: string | undefined,
  lookup: TableLookup,
  parser: SqlParser,
): Query | Unreadable {
  const dialect = dialectOf(warehouse);
  const tables = new Set<string>();
  const noting: TableLookup = (name) => {
    const table = lookup(name);
    if (table) tables.add(table.id);
    return table;
  };
  return withinStack(
    () => {
      const parsed = parseQuery(sql.replace(/^\uFEFF/, ''), dialect, parser);
      if ('reason' in parsed) return parsed;
      const plan = planQuery(parsed.tree, { dialect, lookup: noting });
      return queryOf(plan, dialect, [...tables], parsed.omissions.names);
    },
    { reason: TOO_DEEP },
  );
}

export function anticipateQuery(sql: string, warehouse: string | undefined, parser: SqlParser): void {
  parser.anticipate(sql, dialectOf(warehouse).name);
}

function withinStack<T, U>(work: () => T, otherwise: U): T | U {
  try {
    return work();
  } catch (error) {
    if (error instanceof RangeError) return otherwise;
    throw error;
  }
}

function parseQuery(
  sql: string,
  dialect: Dialect,
  parser: SqlParser,
): { tree: unknown; omissions: Omissions } | Unreadable {
  const tokens = tokenize(sql, dialect);
  let parsed = parser.parse(sql, dialect.name);
  if ('reason' in parsed && !parsed.reason.endsWith('in time'))
    parsed = parser.parse(respell(tokens), dialect.name);
  if ('reason' in parsed) return parsed;

  const [tree, ...others] = parsed.statements;
  const [kind] = unwrap(tree);
  if (others.length > 0 || !(QUERY_KINDS.has(kind) || kind === 'paren'))
    return { reason: 'its SQL is not one query' };
  const omissions = findOmissions(tokens, tree);
  return omissions.hasLostQuery ? { reason: UNREAD } : { tree, omissions };
}

function queryOf(plan: Plan, dialect: Dialect, tables: string[], omitted: Set<string>): Query {
  const pass = (question: Question | undefined, knowsColumns: boolean): [Relation, Trace] => {
    const trace = new Trace(dialect, question, knowsColumns);
    return [followQuery(plan, undefined, trace), trace];
  };
  const namesOf = ([{ slots }, trace]: [Relation, Trace]): string[] | undefined => {
    const names = slots.flatMap((slot) => slot.name ?? []);
    return names.length === slots.length && !trace.lost ? names : undefined;
  };
  // A table's columns may take parsing to find, so each answer is first tried without them.
  const dependenceOn = (table: string, path: ColumnPath): Dependence => {
    const column = path.map((name) => name.toLowerCase());
    const first = pass({ table, column }, false);
    const [relation, trace] = first[1].wantsColumns ? pass({ table, column }, true) : first;
    if (omitted.has(column[0] ?? '')) trace.lose(UNREAD);
    return conclude(relation, trace);
  };
  return {
    tables,
    outputs: () =>
      withinStack(() => namesOf(pass(undefined, false)) ?? namesOf(pass(undefined, true)), undefined),
    dependenceOn: (table, path) =>
      withinStack(() => dependenceOn(table, path), { kind: 'unknown', reason: TOO_DEEP } as const),
  };
}

function conclude({ slots, rows }: Relation, trace: Trace): Dependence {
  const row = rowOf(slots);
  trace.use(row, 'selected');
  const usage = USAGES.filter(
    (each) => trace.usage.has(each) && (each !== 'named' || trace.usage.size === 1),
  );
  if (usage.length === 0) return trace.doubt ? { kind: 'unknown', reason: trace.doubt } : { kind: 'none' };
  const outputs = slots.flatMap((slot) => rowOf([slot])?.paths.filter((path) => path.length > 0) ?? []);
  return { kind: 'used', usage, outputs, decidesRows: rows !== undefined || isWhole(row) || trace.lost };
}
