import type { Side } from '../../model/change.js';
import { withinStack } from '../../support/error.js';
import { groupBy } from '../../support/maps.js';
import type { TableSource } from '../bind/binder.js';
import type { BoundQuery, Column, Value } from '../bind/bound.js';
import { isKnown } from '../bind/columns.js';
import { identify } from '../fingerprint/id.js';
import type { Rows } from '../fingerprint/rows.js';
import { Fingerprints, type FormerNames } from '../fingerprint/values.js';
import { outputValue } from '../outputs.js';
import type { Query } from '../query.js';
import { plainSql } from '../tokens.js';
import { explainRows, explainValues } from './explain.js';
import { identifySql } from './identity.js';

/** How one version of a table's contents differs from another. Columns that only one has do not count. */
export interface MeaningDifference {
  /** Why there may be other rows, as a phrase. */
  rows?: string;
  /** The columns that may hold other values, by name in lower case. */
  columns: Map<string, ChangedColumn>;
  /** Each side as far as it differs: the same under any layout, and another after any further edit. */
  before: string;
  after: string;
}

export interface ChangedColumn {
  name: string;
  /** How it was computed and how it is, where that can be shown. */
  edit?: { before: string; after: string };
}

export type SideTables = TableSource & FormerNames;

interface QuerySide {
  query: Query;
  bound: BoundQuery;
  tables: SideTables;
}

/** Nothing where the two are provably the same. */
function compareSides(base: QuerySide, head: QuerySide): MeaningDifference | undefined {
  const [before, after] = [base, head].map(printSide) as [PrintedSide, PrintedSide];
  const pairs = [...new Map([...before.named, ...after.named])].flatMap(([key, [column]]) => {
    const [old, now] = [before, after].map((side) => side.find(key));
    if (!old || !now) return [];
    const [from, to] = [before.prints.print(old), after.prints.print(now)];
    return from.id === to.id ? [] : [{ key, name: column?.written ?? key, old, now, from, to }];
  });
  const isLost = ([id]: [string, Column]): boolean => !after.rest.has(id);
  const lost = [...before.rest].filter(isLost).map(([, column]) => column);
  const gained = [...after.rest].flatMap(([id, column]) => (before.rest.has(id) ? [] : column));
  // No rule can report the removal of columns whose names only a run knows.
  const isRestChanged = lost.some(({ unknown }) => gained.length > 0 || unknown?.pattern);
  const unknown = isRestChanged ? 'columns whose names are not known changed' : undefined;
  const rows = before.rows.id === after.rows.id ? unknown : explainRows(before.rows, after.rows);
  if (rows === undefined && pairs.length === 0) return undefined;
  const columns = pairs.map(({ key, name, from, to }): [string, ChangedColumn] => [
    key,
    {
      name,
      edit: rows ? undefined : explainValues(from, to, (from.written ?? to.written) ? name : undefined),
    },
  ]);
  const [olds, news] = [lost, gained].map((rest) => rest.map(({ value }) => value));
  return {
    rows,
    columns: new Map(columns),
    before: identifySql(
      base.query,
      base.bound,
      [...pairs.map(({ old }) => old), ...(olds ?? [])],
      base.tables,
    ),
    after: identifySql(
      head.query,
      head.bound,
      [...pairs.map(({ now }) => now), ...(news ?? [])],
      head.tables,
    ),
  };
}

interface PrintedSide {
  prints: Fingerprints;
  rows: Rows;
  named: Map<string, Column[]>;
  find: (name: string) => Value | undefined;
  /** The columns that no one name picks out, by their ids. */
  rest: Map<string, Column>;
}

function printSide({ query, bound, tables }: QuerySide): PrintedSide {
  const { rows, columns } = bound;
  const prints =
    (tables.tableKey ?? tables.formerName) ? new Fingerprints(query.warehouse, tables) : bound.prints;
  const named = groupBy(columns.filter(isKnown), ({ name }) => name);
  const rest = columns.filter(({ name = '', unknown }) => unknown || named.get(name)?.length !== 1);
  return {
    prints,
    rows: prints.rows.print(rows),
    named,
    find: (name) => outputValue(named.get(name) ?? rest, name),
    rest: new Map(rest.map((column) => [prints.columnId(column), column])),
  };
}

/** All that differs in any of them. */
export function mergeMeanings(all: (MeaningDifference | undefined)[]): MeaningDifference | undefined {
  const found = all.filter((each) => each !== undefined);
  if (found.length === 0) return undefined;
  return {
    rows: found.find(({ rows }) => rows)?.rows,
    columns: new Map(found.flatMap(({ columns }) => [...columns])),
    before: identify(found.map(({ before }) => before)),
    after: identify(found.map(({ after }) => after)),
  };
}

/** For what is compared whole. */
export function compareWhole(before: unknown, after: unknown, why: string): MeaningDifference | undefined {
  const [old, now] = [identify(before), identify(after)];
  return old === now ? undefined : { rows: why, columns: new Map(), before: old, after: now };
}

/** `bound` is the two over those tables, for a caller that has them already. */
export function compareQueries(
  old: Query,
  now: Query,
  tables: Record<Side, SideTables>,
  bound = [old.bind(tables.base), now.bind(tables.head)],
): MeaningDifference | undefined {
  let [before, after] = bound;
  // Both sides use their tables' columns or neither does, so that their ids can match.
  if (after?.knowsColumns && before?.knowsColumns === false) before = old.bind(tables.base, true);
  if (before?.knowsColumns && after?.knowsColumns === false) after = now.bind(tables.head, true);
  const base = before && { query: old, bound: before, tables: tables.base };
  const head = after && { query: now, bound: after, tables: tables.head };
  const difference = base && head ? withinStack(() => compareSides(base, head), 'unread' as const) : 'unread';
  if (difference !== 'unread') return difference;
  const [from, to] = [old, now].map(({ sql, warehouse }) => plainSql(sql, warehouse.dialect));
  return compareWhole(from, to, 'its SQL changed, and part of it could not be read');
}
