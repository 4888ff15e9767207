import { cached } from '../../support/maps.js';
import type { Join } from '../plan/plan.js';
import { callValue } from './calls.js';
import {
  columnsCalled,
  dropColumns,
  isKnown,
  mapValue,
  type KnownColumn,
  type ResolvedColumn,
} from './columns.js';
import { resolveValues } from './expression.js';
import type { JoinedRelation } from './from.js';
import { findValue, wholeRow, type NameScope } from './names.js';
import { asConditions, filterRows, rowsAfter, rowsOf, type Condition, type Rows } from './rows.js';
import { Resolution } from './run.js';
import { identify, idSet, idsOf, tagged, untyped, type ResolvedValue } from './value.js';

interface JoinContext {
  outer?: NameScope;
  /** Whether the right side reads the left side's columns. */
  isLateral: boolean;
}

export function joinRelations(
  first: JoinedRelation,
  second: JoinedRelation,
  join: Join,
  { outer, isLateral }: JoinContext,
  run: Resolution,
): JoinedRelation {
  const isPlain = ['inner', 'left', 'right'].includes(join.type);
  const needsTag = isLateral || [...second.origins].some((origin) => first.origins.has(origin));
  const tag = identify(
    'second',
    isLateral ? first.rows.id : idsOf(first.rows.factors).sort(),
    second.rows.id,
  );
  const [left, right] = [first, needsTag ? asSecondCopy(second, tag) : second];

  const using = usingNames(left, right, join, run);
  const keys = using.map((name) =>
    [left, right].map(({ columns }) => findValue(columns, name, run) ?? untyped('missing', name)),
  );
  const scope: NameScope = {
    ranges: [...left.ranges, ...right.ranges],
    columns: [...left.columns, ...right.columns],
    outer,
  };
  const isUnsure = join.using === 'natural' && !scope.columns.every(isKnown);
  const conditions = asConditions(
    [
      ...resolveValues(join.on, scope, run),
      ...keys.map((pair) => callValue({ kind: 'call', name: 'eq', args: [] }, pair, run)),
      ...(isUnsure ? [wholeRow(scope.columns, run)] : []),
    ],
    true,
  );
  const rows = joinRows(left.rows, right.rows, join.type, conditions, isPlain);
  if (join.filtersOnly) return { ...left, rows };

  const padded = (side: JoinedRelation, isOptional: boolean): JoinedRelation =>
    isOptional
      ? changeValues(side, (value) => (value.isColumn ? value : tagged(`outer ${rows.id}`, value)))
      : side;
  const [before, after] = [
    padded(left, !isPlain || join.type === 'right'),
    padded(right, !isPlain || join.type === 'left'),
  ];
  const shared = using.map((name): KnownColumn => {
    const pair = [before, after].map(
      ({ columns }) => findValue(columns, name, run) ?? untyped('missing', name),
    );
    const value = isPlain ? pair[Number(join.type === 'right')] : undefined;
    const [{ written } = { written: undefined }] = columnsCalled(before.columns, name).known;
    return {
      name,
      written,
      value: value ?? callValue({ kind: 'call', name: 'coalesce', args: [] }, pair, run),
    };
  });
  const inPlace =
    run.warehouse.dialect.usingKeepsOrder &&
    using.every((name) => columnsCalled(before.columns, name).known.length > 0);
  if (run.warehouse.dialect.usingKeepsOrder === true && !inPlace) run.needColumns();
  const leading = inPlace
    ? before.columns.map(
        (column) => shared.find(({ name }) => isKnown(column) && name === column.name) ?? column,
      )
    : [...shared, ...dropColumns(before.columns, using)];
  return {
    rows,
    columns: [...leading, ...dropColumns(after.columns, using)],
    ranges: [...before.ranges, ...after.ranges],
    origins: new Set([...left.origins, ...right.origins]),
    order: (left.order ?? right.order) && identify(left.order, right.order),
  };
}

/** An inner join is a filter on every pair of rows. The kept side's filters apply as well after an outer join as before it. */
function joinRows(left: Rows, right: Rows, type: string, conditions: Condition[], isPlain: boolean): Rows {
  if (type === 'inner')
    return rowsOf(
      [...left.factors, ...right.factors],
      [...left.conditions, ...right.conditions, ...conditions],
    );
  if (!isPlain) return rowsAfter('join', [left, right], type, idsOf(conditions));
  const [kept, optional] = type === 'left' ? [left, right] : [right, left];
  return filterRows(
    rowsAfter('join', [rowsOf(kept.factors, []), optional], idSet(conditions)),
    kept.conditions,
  );
}

/** Tells the columns of a table from those of its other copy. */
function asSecondCopy(relation: JoinedRelation, tag: string): JoinedRelation {
  const rows = rowsAfter('other', [relation.rows], tag);
  return {
    ...changeValues(relation, (value) => tagged(tag, value, value.isColumn === true)),
    rows,
  };
}

function changeValues(
  relation: JoinedRelation,
  change: (value: ResolvedValue) => ResolvedValue,
): JoinedRelation {
  // A range's columns stay the same objects as the relation's, by which `* exclude (t.a)` finds them.
  const changed = cached((column: ResolvedColumn) => mapValue(column, change));
  const ranges = relation.ranges.map((range) => ({
    ...range,
    columns: range.columns.map(changed),
    element: range.element && change(range.element),
  }));
  return { ...relation, ranges, columns: relation.columns.map(changed) };
}

function usingNames(left: JoinedRelation, right: JoinedRelation, { using }: Join, run: Resolution): string[] {
  if (using !== 'natural') return using;
  if (![...left.columns, ...right.columns].every(isKnown)) run.needColumns();
  return left.columns
    .filter(isKnown)
    .flatMap(({ name = '' }) => (columnsCalled(right.columns, name).known.length > 0 ? name : []));
}
