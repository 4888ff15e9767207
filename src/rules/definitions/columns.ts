import { quote } from '../../model/change.js';
import { groupBy } from '../../support/maps.js';
import { identityOf, isKey } from '../../dbt/pairing/constraints.js';
import type { Model } from '../../dbt/versions.js';
import { columnNotice } from '../notice.js';
import type { ColumnDifference, Pair } from '../../dbt/pairing/pair.js';
import { renamedColumns, type Named } from '../renames.js';
import type { Scope } from '../../dbt/pairing/projects.js';
import { withAncestors } from '../../dbt/pairing/declared-columns.js';
import { aboutColumn, EVERYONE_DOWNSTREAM, NOBODY, type DbtRule, type Found } from '../rule.js';

function ofKind(pair: Pair, kind: ColumnDifference['kind']): ColumnDifference[] {
  return pair.differences().filter((difference) => difference.kind === kind);
}

function subject({ path }: ColumnDifference): string {
  return `${path.length > 1 ? 'Field' : 'Column'} ${quote(path.join('.'))}`;
}

const columnRemoved: DbtRule = {
  id: 'column-removed',
  severity: 'breaking',
  summary: 'A column or a nested field is removed or renamed. Unquoted names fold case.',
  example: '`amount` is renamed to `amount_usd`.',
  dbt: 'Reports a column, but also a mere change of case. Silent on a field of `struct(…)`.',
  kept(pair, scope) {
    const removed = ofKind(pair, 'removed');
    if (removed.length === 0) return [];
    const renames = likelyRenames(pair, scope);
    const keyColumns = columnsOfLostKeys(pair, renames);
    return removed.flatMap((column): Found[] => {
      const { passed, caveat } = columnNotice(pair.base, column.key, scope);
      if (passed) return [];
      const newName = renames.get(column.key)?.path.join('.');
      const hint = newName === undefined ? '' : ` (probably renamed to ${quote(newName)})`;
      const wasKey = keyColumns.has(column.key);
      return [
        {
          ...aboutColumn(column),
          ...(wasKey && { reach: EVERYONE_DOWNSTREAM }),
          before: column.before,
          message: `${subject(column)} was removed${hint}${wasKey ? ', and with it the key that says what one row is' : ''}${caveat}.`,
          remedy: 'new-version',
        },
      ];
    });
  },
};

/** By the removed column's key. A field is only matched with its siblings. */
function likelyRenames(pair: Pair, scope: Scope): Map<string, ColumnDifference> {
  const siblings = (kind: 'removed' | 'added', model: Model): Map<string, Candidate[]> =>
    groupBy(
      ofKind(pair, kind).map((difference) => ({
        difference,
        name: difference.path.at(-1) ?? '',
        type: difference.before ?? difference.after,
        description: scope.shapeOf(model).declared.get(difference.key)?.column.description,
      })),
      ({ difference }) => difference.path.slice(0, -1).join('.').toLowerCase(),
    );
  const added = siblings('added', pair.head);
  return new Map(
    [...siblings('removed', pair.base)]
      .flatMap(([parent, removed]) => [...renamedColumns(removed, added.get(parent) ?? [])])
      .map(([old, next]) => [old.difference.key, next.difference]),
  );
}

type Candidate = Named & { difference: ColumnDifference };

/** A key that lives on under the column's new name is not lost. */
function columnsOfLostKeys(pair: Pair, renames: Map<string, ColumnDifference>): Set<string> {
  const { base, head } = pair.guarantees();
  const lost = [...base.values()].filter(isKey).filter(({ columns }) => {
    const renamed = columns.map((column) => renames.get(column.key) ?? column);
    return !['primary_key', 'unique'].some((kind) => head.has(identityOf(kind, renamed)));
  });
  return new Set(lost.flatMap(({ columns }) => columns.flatMap(({ key }) => withAncestors(key))));
}

const columnRetired: DbtRule = {
  id: 'column-retired',
  severity: 'info',
  summary:
    'A column is removed after the `meta.remove_after` that the base announced. If a consumer still depends on it on the head, it is `column-removed` after all.',
  example: '`legacy_flag`, marked `remove_after: 2026-06-01`, is dropped in July.',
  dbt: 'Has no deprecation for columns, and reports a removal.',
  kept: (pair, scope) =>
    ofKind(pair, 'removed').flatMap((column): Found[] => {
      const { passed } = columnNotice(pair.base, column.key, scope);
      if (!passed) return [];
      const how = `${subject(column)} was removed after its announced date, ${passed}`;
      const ifStillRead: Found['ifStillRead'] = {
        rule: columnRemoved.id,
        severity: columnRemoved.severity,
        message: `${how}, but it is still in use.`,
        remedy: { advice: 'Move its remaining readers off it first.' },
      };
      return [{ ...aboutColumn(column), before: column.before, message: `${how}.`, ifStillRead }];
    }),
};

const columnAdded: DbtRule = {
  id: 'column-added',
  severity: 'info',
  summary: 'A column or a nested field is added.',
  example: '`currency` is added.',
  dbt: 'Allows a column, but reports a field added to `struct<…>` as a change of type.',
  kept: (pair) =>
    ofKind(pair, 'added').map((column) => ({
      ...aboutColumn(column),
      reach: NOBODY,
      after: column.after,
      message: `${subject(column)} was added.`,
    })),
};

function retyped(kind: ColumnDifference['kind'], verb: string, consequence = ''): DbtRule['kept'] {
  return (pair, scope) =>
    ofKind(pair, kind).map((column) => {
      const shown = (model: Model, canonical?: string): string =>
        typeShown(scope.shapeOf(model).declared.get(column.key)?.column.type, canonical, kind !== 'changed');
      const [from, to] = [shown(pair.base, column.before), shown(pair.head, column.after)];
      return {
        ...aboutColumn(column, 'data_type'),
        before: column.before,
        after: column.after,
        message: `${subject(column)} ${verb} from ${from} to ${to}${consequence}.`,
        remedy: kind === 'widened' ? undefined : 'new-version',
      };
    });
}

/** As its author wrote it, and with the warehouse's default size where that is the point. */
function typeShown(declared: string | undefined, canonical: string | undefined, withSize: boolean): string {
  if (!canonical) return 'no declared type';
  const written = declared?.trim().replace(/\s+/g, ' ');
  if (written === undefined) return quote(canonical);
  const hasHiddenSize = withSize && /^\w+\([\d,]+\)$/.test(canonical) && !written.includes('(');
  return hasHiddenSize ? `${quote(written)} (that is, ${quote(canonical)})` : quote(written);
}

const typeChanged: DbtRule = {
  id: 'type-changed',
  severity: 'breaking',
  summary: 'A column gets another type on that warehouse. A synonym is no change.',
  example: '`integer` becomes `bigint` on Postgres.',
  dbt: 'Compares the text before the first `(`: it reports `int` to `integer`, and misses the time zone lost from `timestamp(3) with time zone`.',
  kept: retyped('changed', 'changed type'),
};

const typeNarrowed: DbtRule = {
  id: 'type-narrowed',
  severity: 'breaking',
  summary: "A type has less length, scale or integer digits, once the warehouse's defaults are filled in.",
  example: '`number(12,2)` becomes `number` on Snowflake, which has no decimals.',
  dbt: 'Silent: it ignores sizes.',
  kept: retyped('narrowed', 'narrowed', ', so values may be cut or rounded'),
};

const typeWidened: DbtRule = {
  id: 'type-widened',
  severity: 'warning',
  summary: 'A type has more length or precision, and loses none.',
  example: '`varchar(16)` becomes `varchar(64)`.',
  dbt: 'Silent: it ignores sizes.',
  kept: retyped('widened', 'widened'),
};

export const COLUMN_RULES = [
  columnRemoved,
  columnRetired,
  columnAdded,
  typeChanged,
  typeNarrowed,
  typeWidened,
];
