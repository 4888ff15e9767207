import { once } from '../../support/maps.js';
import type { Expression, Key, Select, Sort } from '../plan/plan.js';
import {
  dropColumns,
  isKnown,
  mapValues,
  rowId,
  unknownColumns,
  wholeValue,
  type ResolvedColumn,
} from './columns.js';
import { resolveValues } from './expression.js';
import { resolveFrom } from './from.js';
import { wholeRow, type NameScope } from './names.js';
import {
  asConditions,
  filterRows,
  groupRows,
  rowsAfter,
  type Condition,
  type ResolvedRelation,
  type Rows,
} from './rows.js';
import { Resolution } from './run.js';
import { SelectList } from './select-list.js';
import { identify, idSet, idsOf, tagged, type ResolvedValue } from './value.js';

const MOST_COLUMNS = 5000;

/** Resolves the clauses in the order in which they take effect. */
export function resolveSelect(
  select: Select,
  outer: NameScope | undefined,
  run: Resolution,
): ResolvedRelation {
  const { aliasesReach, aliasesMayWin, groupsByAliases } = run.warehouse.dialect;
  const from = resolveFrom(select.from, outer, run);
  const input: NameScope = {
    ranges: from.ranges,
    columns: from.columns,
    order: from.order,
    outer,
    aliases: undefined,
    aliasesMayWin,
    groups: guarded(() => grouped().id),
    window: guarded(() => beforeWindows().id),
  };
  const items = new SelectList(select.items, input, run);
  const aliased: NameScope = { ...input, aliases: (name) => items.alias(name) };
  // Warehouses differ on whether an alias or a column wins in the later clauses, so both count.
  const late: NameScope = { ...aliased, aliasesMayWin: true };
  const conditions = (clause: Expression[], scope: NameScope): Condition[] =>
    asConditions(resolveValues(clause, scope, run));

  const grouped = once((): Rows => {
    const isEarly = aliasesReach === 'where' || aliasesReach === 'from';
    const rows = filterRows(from.rows, conditions(select.where, isEarly ? aliased : input));
    if (select.groupBy === 'all') return groupRows(rows, items.ungrouped());
    if (select.groupBy.length === 0 && select.having.length === 0 && !items.hasAggregate(select)) return rows;
    const keys = select.groupBy.map((key) => items.keyValue(key, aliased, groupsByAliases === true));
    return select.subtotals
      ? rowsAfter('grouping', [rows], select.subtotals, idsOf(keys))
      : groupRows(rows, keys);
  });
  const beforeWindows = once((): Rows => filterRows(grouped(), conditions(select.having, late)));

  let rows = filterRows(beforeWindows(), conditions(select.qualify, late));
  let columns = dropColumns(items.columns(), select.exclude);
  // A key is null in a subtotal's row, so what is computed from it here is not what an outer query would compute.
  if (select.subtotals) columns = mapValues(columns, (value) => tagged(grouped().id, value));
  const generators = items.generators();
  if (generators.length > 0) rows = rowsAfter('other', [rows], idSet(generators));
  if (select.detail)
    rows = rowsAfter('other', [rows], select.detail, select.detail === 'STRUCT' && rowId(columns));
  if (select.distinct === 'all') {
    if (!columns.every(isKnown)) run.needColumns();
    rows = groupRows(rows, columns.map(wholeValue));
  }
  const origins = rows.factors === from.rows.factors ? from.origins : new Set([...from.origins, rows.id]);
  const keyValue = (key: Key): ResolvedValue => items.keyValue(key, late, true);
  const firstOfEach = select.distinct === 'all' ? [] : select.distinct.map(keyValue);
  const sorted = resolveSort(
    select.sort,
    { rows, columns, origins, order: from.order },
    keyValue,
    run,
    firstOfEach,
  );
  const isOpaque = select.asValue || columns.length > MOST_COLUMNS;
  return { ...sorted, columns: isOpaque ? [unknownColumns(rowId(columns))] : numberDuplicates(columns, run) };
}

/** A clause that needs its own result, as an aggregate in WHERE would, is not valid SQL. */
function guarded(compute: () => string): () => string {
  let isBusy = false;
  return () => {
    if (isBusy) return 'itself';
    isBusy = true;
    const id = compute();
    isBusy = false;
    return id;
  };
}

/** The order of rows matters only to a limit, to DISTINCT ON, and to what collects them later. */
export function resolveSort(
  sort: Sort,
  relation: ResolvedRelation,
  keyValue: (key: Key) => ResolvedValue,
  run: Resolution,
  firstOfEach: ResolvedValue[] = [],
): ResolvedRelation {
  const keys = sort.keys === 'all' ? [wholeRow(relation.columns, run)] : sort.keys.map(keyValue);
  const order = keys.length > 0 ? identify(idsOf(keys), sort.detail) : relation.order;
  if (!sort.limit && firstOfEach.length === 0) return { ...relation, order };
  const limits = (sort.limit ?? []).map(keyValue);
  return {
    ...relation,
    order,
    rows: rowsAfter('limit', [relation.rows], order, idsOf(limits), idSet(firstOfEach), sort.detail),
  };
}

function numberDuplicates(columns: ResolvedColumn[], run: Resolution): ResolvedColumn[] {
  if (!run.warehouse.dialect.numbersDuplicates) return columns;
  if (columns.length > 1 && !columns.every(isKnown)) run.needColumns();
  const taken = new Set<string>();
  return columns.map((column) => {
    if (!isKnown(column) || column.name === undefined) return column;
    let { name } = column;
    for (let copy = 1; taken.has(name); copy++) name = `${column.name}_${copy}`;
    taken.add(name);
    return name === column.name ? column : { name, value: column.value };
  });
}
