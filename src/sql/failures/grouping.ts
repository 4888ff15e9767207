import { quote } from '../../model/change.js';
import { columnSpan, type BoundSelect, type CallValue, type Reference, type Value } from '../bind/bound.js';
import { isAggregate, listOperands, listParts } from '../bind/expression.js';
import { findRoot } from '../bind/values.js';
import type { Fingerprints } from '../fingerprint/values.js';
import { printExpression } from '../meaning/print.js';
import { findByWords, findFirstSpan, type CheckedQuery, type Mistake } from './mistake.js';
import { CALLS_WITH_WORDS, mayBeWord, PLAIN_CALLS } from './words.js';

/** These stand round an aggregate, and are no second one. */
const WRAPPERS = /^(within_group|filter|ignore_nulls|respect_nulls|named|list)$/;

/** A function in a schema, or of a name that only some warehouses give to an aggregate, may be the user's own. */
const MAY_BE_PLAIN = /^(\.|(list|first|last|arbitrary|median|percentile|uniq\w*|hash_agg)$)/;

/** By a function's name and its number of arguments. With any, `rank` may be an aggregate. */
const NEEDS_OVER = /^((row_number|rank|dense_rank) 0|(lag|lead|n_?tile) \d)$/;

/** Aggregates where none can stand, and columns that are neither grouped nor aggregated. */
export function checkGrouping(checked: CheckedQuery): Mistake[] {
  const { bound } = checked;
  const { prints } = bound;
  const inSelects = bound.selects.flatMap((select) => {
    if (bound.unchecked.has(select)) return [];
    const misplaced = [...findMisplaced(select, checked), ...findBadPositions(select)];
    return misplaced.length > 0
      ? misplaced
      : [...findUngrouped(select, prints, checked), ...findUnselected(select, prints, checked)];
  });
  return [...inSelects, ...findInJoins(checked)];
}

function findInJoins({ bound }: CheckedQuery): Mistake[] {
  const joins = bound.steps.filter((step) => step.kind === 'join' && !bound.unchecked.has(step));
  return listParts(joins.flatMap(({ values }) => values))
    .filter((part) => isOwnAggregate(part) || isWindow(part))
    .map((call) => {
      const text = printExpression(call.written);
      return mistake(`on ${text}`, [call], `${quote(text)} cannot stand in a join's condition.`);
    });
}

function isWindow(value: Value): value is CallValue {
  return value.kind === 'call' && value.written.name === 'over';
}

function mistake(subject: string, values: Value[], message: string): Mistake {
  return { kind: 'grouping', subject, span: findFirstSpan(values), message };
}

/** Whether it may belong to an outer query. An aggregate of such columns alone is that query's. */
function mayBeOuter(value: Value): boolean {
  if (value.kind !== 'reference') return value.kind === 'subquery';
  const targets = value.target.kind === 'either' ? value.target.values : [value.target];
  return targets.some(
    (target) => target.kind === 'passed' && /^(outer query|doubt)$/.test(target.through.kind),
  );
}

function isOwnAggregate(value: Value): value is CallValue {
  return (
    value.kind === 'call' &&
    isAggregate(value) &&
    !MAY_BE_PLAIN.test(value.written.name) &&
    !listParts(value.args).some(mayBeOuter)
  );
}

function findMisplaced(
  { plan, stages, where, keys, having, late, columns, computed: items }: BoundSelect,
  { query }: CheckedQuery,
): Mistake[] {
  const open = (value: Value): Value =>
    value.kind === 'passed'
      ? open(value.value)
      : value.kind === 'reference' && items.has(value.target)
        ? value.target
        : value;
  const find = (
    values: Value[],
    clause: string,
    advice: string,
    isWrong: (value: Value) => value is CallValue,
  ): Mistake[] =>
    values.flatMap((value) => {
      const call = listParts(listParts([value]).map(open))
        .filter(isWrong)
        .find((each) => each.stages === stages);
      if (!call) return [];
      const text = printExpression(call.written);
      const span =
        (listParts([value]).includes(call) ? findFirstSpan([call]) : undefined) ??
        findFirstSpan([value]) ??
        findByWords(value, query) ??
        columns.find((column) => column.value === open(value))?.span;
      return {
        ...mistake(`${clause} ${text}`, [], `${quote(text)} cannot stand in ${quote(clause)}. ${advice}`),
        span,
      };
    });
  const listed = plan.groupBy === 'all' ? [] : keys;
  const outers = listParts([...items, ...having, ...late]).filter(isOwnAggregate);
  const calls = listParts([...items, ...where, ...having, ...late]).filter((part) => part.kind === 'call');
  const withoutOver = calls
    .filter(
      ({ written, isWindowed }) => !isWindowed && NEEDS_OVER.test(`${written.name} ${written.args.length}`),
    )
    .map((call) => {
      const text = printExpression(call.written);
      const span =
        findFirstSpan([call]) ??
        findByWords(call, query) ??
        columns.find(({ value }) => listParts([value]).includes(call))?.span;
      return { ...mistake(text, [], `${quote(text)} needs an ${quote('over')}.`), span };
    });
  const nested = outers.flatMap((outer) => {
    const takesNone = query.warehouse.dialect.refuses?.nestedAggregates && !WRAPPERS.test(outer.written.name);
    const inner = listParts(outer.args).find((part) => isWindow(part) || (takesNone && isOwnAggregate(part)));
    if (!inner) return [];
    const text = printExpression(outer.written);
    const problem = isWindow(inner)
      ? 'a window function inside an aggregate'
      : 'one aggregate inside another';
    const span = findFirstSpan([inner]) ?? findByWords(outer, query);
    return { ...mistake(text, [], `${quote(text)} has ${problem}.`), span };
  });
  return [
    ...withoutOver,
    ...find(where, 'where', 'A condition on an aggregate belongs in `having`.', isOwnAggregate),
    ...find(listed, 'group by', 'It is an aggregate.', isOwnAggregate),
    ...find(where, 'where', 'A window function is computed after it.', isWindow),
    ...find(listed, 'group by', 'A window function is computed after it.', isWindow),
    ...find(having, 'having', 'A window function is computed after it.', isWindow),
    ...nested,
  ];
}

function findBadPositions({ plan, columns }: BoundSelect): Mistake[] {
  if (columns.some(({ unknown }) => unknown) || plan.subtotals) return [];
  return Object.entries({ 'group by': plan.groupBy, 'order by': plan.sort.keys }).flatMap(
    ([clause, keys]) => {
      const key =
        keys === 'all' ? undefined : keys.find((each) => typeof each === 'number' && each >= columns.length);
      if (typeof key !== 'number' || !Number.isInteger(key)) return [];
      const message = `${quote(`${clause} ${key + 1}`)} is past the end of the select list, which has ${columns.length}.`;
      return { kind: 'grouping', subject: clause, span: columns.at(-1)?.span, message };
    },
  );
}

/** The ids of a value and of each struct that holds it. */
function listHolders(value: Value, prints: Fingerprints): string[] {
  const inner = value.kind === 'reference' ? value.target : value.kind === 'field' ? value.of : undefined;
  return [prints.print(value).id, ...(inner ? listHolders(inner, prints) : [])];
}

function findUngrouped(select: BoundSelect, prints: Fingerprints, checked: CheckedQuery): Mistake[] {
  const { plan, keys, columns, having, late, sortKeys, computed } = select;
  const { dialect } = checked.query.warehouse;
  const ignored = dialect.sortsOneRowFreely && keys.length === 0 ? sortKeys : [];
  const values = [
    ...columns.flatMap(({ value, unknown }) => (unknown ? [] : value)),
    ...having,
    ...late.filter((value) => !ignored.includes(value)),
  ];
  if (
    plan.groupBy === 'all' ||
    (keys.length === 0 &&
      !listParts([...computed, ...having, ...late]).some(
        (it) => isOwnAggregate(it) && it.stages === select.stages,
      ))
  )
    return [];
  const meant = keys.flatMap((key) => {
    const root = findRoot(key);
    return root.kind === 'either' ? [key, ...root.values] : key;
  });
  // A whole row, or a key that is not known, may cover any column.
  if (meant.some((key) => /^(row|opaque)$/.test(findRoot(key).kind))) return [];
  const grouped = new Set(meant.map((key) => prints.print(key).id));
  const open = (value: Value): Value =>
    value.kind === 'reference' && computed.has(value.target)
      ? value.target
      : value.kind === 'passed' && value.through.kind === 'position'
        ? value.value
        : value;
  const inKeys = new Set(
    listParts(meant.map(open))
      .filter(({ kind }) => kind === 'reference')
      .map((it) => prints.print(it).id),
  );
  const tableKeys = new Set(
    meant
      .map(findRoot)
      .flatMap((root) => (root.kind === 'column' && checked.mayHaveKey(root.table) ? root.table : [])),
  );

  // `any_value(t).*` is aggregated.
  const isPlainStar = plan.items.every(
    ({ expression: star }) =>
      star.kind !== 'star' ||
      (star.replace.length + star.rename.length === 0 && (star.of?.kind ?? 'name') === 'name'),
  );
  if (!isPlainStar) return [];
  const starred = new Set(columns.flatMap(({ value }) => (computed.has(value) ? [] : value)));
  const find = (value: Value, isWithin: boolean): Value[] => {
    if (value.kind === 'literal' || listHolders(value, prints).some((id) => grouped.has(id))) return [];
    const isStarred = starred.has(value);
    if (value.kind === 'call' && !isStarred) {
      // Any other function may be an aggregate of the user's own.
      const { name } = value.written;
      const isPlain = value.isWindowed || PLAIN_CALLS.has(name) || CALLS_WITH_WORDS.has(name);
      return isPlain && !isAggregate(value)
        ? value.args.flatMap((arg) => find(arg, name !== 'over' && name !== 'window'))
        : [];
    }
    if (value.kind !== 'reference' && !isStarred)
      return value.kind === 'field' ? listOperands(value).flatMap((it) => find(it, true)) : [];
    if (
      !isStarred &&
      value.kind === 'reference' &&
      (value.binding !== 'column' ||
        computed.has(value.target) ||
        mayBeOuter(value) ||
        mayBeWord(value, dialect))
    )
      return [];
    const root = findRoot(value);
    if (
      root.kind === 'row' ||
      (dialect.groupsByPrimaryKey && root.kind === 'column' && tableKeys.has(root.table))
    )
      return [];
    // The warehouse may know two spellings of a key's expression to be one.
    return isWithin && inKeys.has(prints.print(value).id) ? [] : [value];
  };
  return values
    .flatMap((value) => find(value, false))
    .map((value) => {
      const name =
        value.kind === 'reference' && !starred.has(value)
          ? value.written.parts.join('.')
          : (columns.find((it) => it.value === value)?.name ?? '');
      const advice =
        keys.length > 0
          ? 'Add it to `group by`, or aggregate it.'
          : 'The query has an aggregate and no `group by`.';
      return mistake(
        name.split('.').at(-1) ?? '',
        starred.has(value) ? keys : [value],
        `${quote(name)} is neither grouped nor aggregated. ${advice}`,
      );
    });
}

/** After DISTINCT, only what is selected is left to sort by. */
function findUnselected(
  { plan, columns, sortKeys }: BoundSelect,
  prints: Fingerprints,
  { query }: CheckedQuery,
): Mistake[] {
  if (
    plan.distinct !== 'all' ||
    !query.warehouse.dialect.refuses?.sortingDistinct ||
    columns.some(({ unknown }) => unknown)
  )
    return [];
  const selected = new Set(columns.map(({ value }) => prints.print(value).id));
  return sortKeys
    .filter(
      (key): key is Reference =>
        key.kind === 'reference' && key.binding === 'column' && !selected.has(prints.print(key).id),
    )
    .map((key) => {
      const name = key.written.parts.join('.');
      return {
        kind: 'grouping',
        subject: `distinct ${name}`,
        span: columnSpan(key),
        message: `${quote(name)} is not selected, so ${quote('select distinct')} cannot be sorted by it.`,
      };
    });
}
