import type { Side } from '../../model/change.js';
import { groupBy } from '../../support/maps.js';
import { outputValue } from '../outputs.js';
import type { Query } from '../query.js';
import { columnsCalled, isKnown, type ResolvedColumn } from '../resolve/columns.js';
import type { ResolvedRelation } from '../resolve/rows.js';
import type { TableSource } from '../resolve/run.js';
import { identify } from '../resolve/value.js';
import { explainRows, explainValues } from './explain.js';

/** How one version of a table's contents differs from another. Columns that only one has do not count. */
export interface MeaningDifference {
  /** Why there may be other rows, as a phrase. */
  rows?: string;
  /** The columns that may hold other values, by name in lower case. */
  columns: Map<string, ChangedColumn>;
  /** Each side as far as it differs: the same under any spelling, and another after any further edit. */
  before: string;
  after: string;
}

export interface ChangedColumn {
  name: string;
  /** How it was computed and how it is, where that can be shown. */
  edit?: { before: string; after: string };
}

/** Nothing where the two are provably the same. */
export function compareRelations(
  before: ResolvedRelation,
  after: ResolvedRelation,
): MeaningDifference | undefined {
  const named = [...after.columns, ...before.columns].filter(isKnown);
  const pairs = [...groupBy(named, ({ name }) => name)].flatMap(([key, [column]]) => {
    const [old, now] = [before, after].map(({ columns }) => outputValue(columns, key));
    return old && now && old.id !== now.id ? [{ key, name: column?.written ?? key, old, now }] : [];
  });
  const [oldRest, newRest] = [before, after].map(({ columns }) => unnamedIds(columns));
  const isRestChanged =
    oldRest?.some((id) => !newRest?.includes(id)) === true &&
    newRest?.some((id) => !oldRest.includes(id)) === true;
  // No rule can report the removal of columns whose names only a run knows.
  const hasLostUnnamed = before.columns.some(
    (column) => !isKnown(column) && column.pattern && !newRest?.includes(column.id),
  );
  const unknown = isRestChanged || hasLostUnnamed ? 'columns whose names are not known changed' : undefined;
  const rows = before.rows.id === after.rows.id ? unknown : explainRows(before.rows, after.rows);
  if (rows === undefined && pairs.length === 0) return undefined;
  const sorted = pairs.toSorted((a, b) => (a.key < b.key ? -1 : 1));
  return {
    rows,
    columns: new Map(
      pairs.map(({ key, name, old, now }) => [
        key,
        {
          name,
          edit: rows ? undefined : explainValues(old, now, (old.written ?? now.written) ? name : undefined),
        },
      ]),
    ),
    before: identify(
      before.rows.id,
      sorted.map(({ key, old }) => [key, old.id]),
      oldRest,
    ),
    after: identify(
      after.rows.id,
      sorted.map(({ key, now }) => [key, now.id]),
      newRest,
    ),
  };
}

/** Of the columns that no one name picks out. */
function unnamedIds(columns: ResolvedColumn[]): string[] {
  return columns.flatMap((column) => {
    if (!isKnown(column)) return column.id;
    return column.name === undefined || columnsCalled(columns, column.name).known.length > 1
      ? identify(column.name, column.value.id)
      : [];
  });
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

/** `resolved` is the two over those tables, for a caller that has them already. */
export function compareQueries(
  old: Query,
  now: Query,
  tables: Record<Side, TableSource>,
  resolved = [old.resolve(tables.base), now.resolve(tables.head)],
): MeaningDifference | undefined {
  let [before, after] = resolved;
  // Both sides use their tables' columns or neither does, so that their ids can match.
  if (after?.knowsColumns && before?.knowsColumns === false) before = old.resolve(tables.base, true);
  if (before?.knowsColumns && after?.knowsColumns === false) after = now.resolve(tables.head, true);
  return before && after
    ? compareRelations(before, after)
    : compareWhole(old.text(), now.text(), 'its SQL changed, and part of it could not be read');
}
