import type { Item, Join, Source } from '../plan/plan.js';
import { follow, followAll } from './expression.js';
import { followPivot, followUnpivot } from './pivot.js';
import { followCte, followQuery } from './query.js';
import { type Range, type Scope, findRanges } from './scope.js';
import { type Relation, type Slot, anyOf, find, hasGap, renamed, rowOf, shuffled, without } from './slots.js';
import { type Taint, isWhole, merge, mergeAll, whole } from './taint.js';
import type { Trace } from './trace.js';

/** A relation, with the names by which its parts can be reached. */
export interface Joined extends Relation {
  ranges: Range[];
}

/** `items` are the outputs whose aliases can be read in FROM. */
export function followFrom(
  joins: Join[],
  outer: Scope | undefined,
  trace: Trace,
  items: Item[] = [],
): { scope: Scope; rows: Taint } {
  let left: Joined = { ranges: [], slots: [] };
  const scopeOf = ({ ranges, slots }: Joined): Scope => withAliases({ ranges, slots, outer }, items, trace);
  for (const [index, join] of joins.entries()) {
    const right = followSource(join.source, scopeOf(left), trace);
    left = index === 0 ? right : combine(left, right, join, trace);
    const visible = join.filtersOnly
      ? { ...left, ranges: [...left.ranges, ...right.ranges], slots: [...left.slots, ...right.slots] }
      : left;
    left = {
      ...left,
      rows: merge(left.rows, trace.use(followAll(join.on, scopeOf(visible), trace), 'joined')),
    };
    for (const pivot of join.pivots) left = followSource(pivot, scopeOf(left), trace, left);
  }
  return { scope: { ranges: left.ranges, slots: left.slots, order: left.order, outer }, rows: left.rows };
}

/** Lets any output be read by its alias, wherever it stands in the list. */
export function withAliases(scope: Scope, items: Item[], trace: Trace): Scope {
  if (items.length === 0 || scope.slots.length === 0) return scope;
  const values = new Map<string, { taint: Taint } | undefined>();
  const aliases = (name: string): { taint: Taint } | undefined => {
    if (values.has(name)) return values.get(name);
    values.set(name, undefined);
    const item = items.find((each) => each.name === name);
    values.set(name, item && { taint: follow(item.expression, aliased, trace) });
    return values.get(name);
  };
  const aliased: Scope = { ...scope, aliases };
  return aliased;
}

function combine(left: Joined, right: Joined, join: Join, trace: Trace): Joined {
  const names = join.using === 'natural' ? commonNames(left.slots, right.slots) : join.using;
  const keys = names.map((name) => ({
    name,
    taint: merge(find(left.slots, name, trace).taint, find(right.slots, name, trace).taint),
  }));
  const isUnsure = join.using === 'natural' && (hasGap(left.slots) || hasGap(right.slots));
  const unsure = isUnsure
    ? merge(mayMatch(left.slots, right.slots, trace), mayMatch(right.slots, left.slots, trace))
    : undefined;
  const rows = mergeAll([left.rows, right.rows, trace.use(merge(anyOf(keys), unsure), 'joined')]);
  if (join.filtersOnly) return { ...left, rows };

  // DuckDB leaves a shared column in its place; the standard puts it first.
  const leading = trace.dialect.name === 'duckdb' ? left.slots : [...keys, ...without(left.slots, names)];
  const slots = [...leading, ...without(right.slots, names)];
  return {
    ranges: [...left.ranges, ...right.ranges],
    slots: isUnsure ? shuffled(slots) : slots,
    rows,
    order: merge(left.order, right.order),
  };
}

/** The names that are known to be among these columns. */
function knownNames(slots: Slot[]): string[] {
  return slots.flatMap(({ name, gap, taint }) =>
    gap ? (taint?.paths.flatMap((path) => path.slice(0, 1)) ?? []) : (name ?? []),
  );
}

function commonNames(left: Slot[], right: Slot[]): string[] {
  const others = new Set(knownNames(right));
  return [...new Set(knownNames(left))].filter((name) => others.has(name));
}

function mayMatch(slots: Slot[], others: Slot[], trace: Trace): Taint {
  const row = rowOf(slots);
  if (!hasGap(others) && !isWhole(row)) return undefined;
  return trace.doubted(row, 'it has a natural join with a table whose columns are not known');
}

/** `before` holds what stands to its left, and `joined` the same as a pivot's input. */
export function followSource(source: Source, before: Scope, trace: Trace, joined?: Joined): Joined {
  const relation = renamed(followOrigin(source, before, trace, joined), source.columns, trace);
  const qualifiers = source.kind === 'table' ? source.parts.slice(0, -1) : [];
  const name =
    source.alias ?? (source.kind === 'pivot' || source.kind === 'unpivot' ? source.input?.alias : undefined);
  const inner = source.kind === 'joins' && name === undefined ? (relation as Joined).ranges : [];
  return { ...relation, ranges: name === undefined ? inner : [{ name, qualifiers, slots: relation.slots }] };
}

function followOrigin(source: Source, before: Scope, trace: Trace, joined?: Joined): Relation | Joined {
  switch (source.kind) {
    case 'table':
      return followTable(source, before, trace);
    case 'cte':
      return followCte(source.cte, trace);
    case 'query': {
      const isLateral = source.lateral || trace.dialect.impliesLateral;
      return followQuery(source.query, isLateral ? { ...before, aliases: undefined } : before.outer, trace);
    }
    case 'joins': {
      const { scope, rows } = followFrom(source.joins, before, trace);
      return { ranges: scope.ranges, slots: scope.slots, order: scope.order, rows };
    }
    case 'function':
      return followFunction(source, before, trace);
    case 'pivot':
    case 'unpivot': {
      const input = source.input
        ? followSource(source.input, before, trace)
        : (joined ?? { ranges: [], slots: [] });
      const scope = { ranges: input.ranges, slots: input.slots, outer: before.outer };
      const result =
        source.kind === 'pivot' ? followPivot(source, scope, trace) : followUnpivot(source, scope, trace);
      return { slots: result.slots, rows: merge(input.rows, result.rows) };
    }
    case 'opaque': {
      const input = followSource(source.input, before, trace);
      const args = followAll(source.args, { ...input, outer: before }, trace);
      const any = trace.doubted(
        whole(anyOf(input.slots)),
        'it reshapes a table in a way that is not followed',
      );
      const rows = mergeAll([input.rows, trace.use(merge(args, any), 'filtered')]);
      return { slots: [{ gap: 'columns' }], rows };
    }
  }
}

/** In BigQuery and Redshift, `from t, t.items` unnests a column. */
function followTable({ parts, table }: Source & { kind: 'table' }, before: Scope, trace: Trace): Relation {
  const canUnnest = parts.length > 1 && /^(bigquery|redshift|generic)$/.test(trace.dialect.name);
  if (!canUnnest) return { slots: trace.slotsOf(table) };
  const [first = ''] = parts;
  let level: Scope | undefined = before;
  while (level && !findRanges([first], level)) level = level.outer;
  // Where it is no known table, it may also start with a struct column.
  const array = level || !table ? follow({ kind: 'name', parts }, before, trace) : undefined;
  if (!level && (!array || array.doubt)) return { slots: trace.slotsOf(table) };
  const elements = elementsOf(array, trace);
  return { ...elements, slots: table ? [...elements.slots, ...trace.slotsOf(table)] : elements.slots };
}

/** The fields of an array's elements do not decide how many there are. */
function elementsOf(array: Taint, trace: Trace): Relation {
  return {
    slots: [{ gap: 'fields', taint: array }],
    rows: isWhole(array) ? trace.use(array, 'joined') : undefined,
  };
}

function followFunction(source: Source & { kind: 'function' }, before: Scope, trace: Trace): Relation {
  const [first] = source.args;
  const dialect = trace.dialect.name;
  if (source.unnests && first && dialect === 'bigquery') {
    const { slots, rows } = elementsOf(follow(first, before, trace), trace);
    return { slots: source.offset === undefined ? slots : [...slots, { name: source.offset }], rows };
  }
  if (
    source.unnests &&
    first &&
    source.columns.length === 1 &&
    (dialect === 'duckdb' || dialect === 'databricks')
  ) {
    const array = follow(first, before, trace);
    return { slots: [{ taint: array }], rows: elementsOf(array, trace).rows };
  }
  // Whatever decides the rows reaches every column, so the columns need no taint of their own.
  const rows = trace.use(followAll(source.args, before, trace), 'joined');
  return { slots: [...source.columns.map(() => ({})), { gap: 'fields' }], rows };
}
