import type { FromSource, Item, Join } from '../plan/plan.js';
import { findRanges, type NamedRange } from '../ranges.js';
import {
  anyOf,
  find,
  hasGap,
  inUnknownOrder,
  renamed,
  rowOf,
  without,
  type OutputColumn,
  type Relation,
} from './columns.js';
import { follow, followAll } from './expression.js';
import { followPivot, followUnpivot } from './pivot.js';
import { followCte, followQuery } from './query.js';
import type { Scope } from './scope.js';
import { isWhole, merge, mergeAll, whole, type Taint } from './taint.js';
import type { Trace } from './trace.js';

/** A relation, with the names by which its parts can be reached. */
export interface Joined extends Relation {
  ranges: NamedRange<OutputColumn>[];
}

/** `items` are the outputs whose aliases can be read in FROM. */
export function followFrom(
  joins: Join[],
  outer: Scope | undefined,
  trace: Trace,
  items: Item[] = [],
): { scope: Scope; rows: Taint } {
  let left: Joined = { ranges: [], columns: [] };
  const scopeOf = ({ ranges, columns }: Joined): Scope =>
    withAliases({ ranges, columns, outer }, items, trace);
  for (const [index, join] of joins.entries()) {
    const right = followSource(join.source, scopeOf(left), trace);
    left = index === 0 ? right : combine(left, right, join, trace);
    const visible = join.filtersOnly
      ? { ...left, ranges: [...left.ranges, ...right.ranges], columns: [...left.columns, ...right.columns] }
      : left;
    left = {
      ...left,
      rows: merge(left.rows, trace.use(followAll(join.on, scopeOf(visible), trace), 'joined')),
    };
    for (const pivot of join.pivots) left = followSource(pivot, scopeOf(left), trace, left);
  }
  return { scope: { ranges: left.ranges, columns: left.columns, order: left.order, outer }, rows: left.rows };
}

/** Lets any output be read by its alias, wherever it stands in the list. */
export function withAliases(scope: Scope, items: Item[], trace: Trace): Scope {
  if (items.length === 0 || scope.columns.length === 0) return scope;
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
  const names = join.using === 'natural' ? commonNames(left.columns, right.columns) : join.using;
  const keys = names.map((name) => ({
    name,
    taint: merge(find(left.columns, name, trace).taint, find(right.columns, name, trace).taint),
  }));
  const isUnsure = join.using === 'natural' && (hasGap(left.columns) || hasGap(right.columns));
  const unsure = isUnsure
    ? merge(mayMatch(left.columns, right.columns, trace), mayMatch(right.columns, left.columns, trace))
    : undefined;
  const rows = mergeAll([left.rows, right.rows, trace.use(merge(anyOf(keys), unsure), 'joined')]);
  if (join.filtersOnly) return { ...left, rows };

  const leading = trace.dialect.usingKeepsOrder ? left.columns : [...keys, ...without(left.columns, names)];
  const columns = [...leading, ...without(right.columns, names)];
  return {
    ranges: [...left.ranges, ...right.ranges],
    columns: isUnsure ? inUnknownOrder(columns) : columns,
    rows,
    order: merge(left.order, right.order),
  };
}

/** The names that are known to be among these columns. */
function knownNames(columns: OutputColumn[]): string[] {
  return columns.flatMap(({ name, gap, taint }) =>
    gap ? (taint?.paths.flatMap((path) => path.slice(0, 1)) ?? []) : (name ?? []),
  );
}

function commonNames(left: OutputColumn[], right: OutputColumn[]): string[] {
  const others = new Set(knownNames(right));
  return [...new Set(knownNames(left))].filter((name) => others.has(name));
}

function mayMatch(columns: OutputColumn[], others: OutputColumn[], trace: Trace): Taint {
  const row = rowOf(columns);
  if (!hasGap(others) && !isWhole(row)) return undefined;
  return trace.doubted(row, 'it has a natural join with a table whose columns are not known');
}

/** `before` holds what stands to its left, and `joined` the same as a pivot's input. */
export function followSource(source: FromSource, before: Scope, trace: Trace, joined?: Joined): Joined {
  const relation = renamed(followOrigin(source, before, trace, joined), source.columns, trace);
  for (const [name] of rowOf(relation.columns)?.paths ?? []) if (name) trace.names.add(name);
  const qualifiers = source.kind === 'table' ? source.parts.slice(0, -1) : [];
  const name =
    source.alias ?? (source.kind === 'pivot' || source.kind === 'unpivot' ? source.input?.alias : undefined);
  const inner = source.kind === 'joins' && name === undefined ? (relation as Joined).ranges : [];
  return {
    ...relation,
    ranges: name === undefined ? inner : [{ name, qualifiers, columns: relation.columns }],
  };
}

function followOrigin(source: FromSource, before: Scope, trace: Trace, joined?: Joined): Relation | Joined {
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
      return { ranges: scope.ranges, columns: scope.columns, order: scope.order, rows };
    }
    case 'function':
      return followFunction(source, before, trace);
    case 'pivot':
    case 'unpivot': {
      const input = source.input
        ? followSource(source.input, before, trace)
        : (joined ?? { ranges: [], columns: [] });
      const scope = { ranges: input.ranges, columns: input.columns, outer: before.outer };
      const result =
        source.kind === 'pivot' ? followPivot(source, scope, trace) : followUnpivot(source, scope, trace);
      return { columns: result.columns, rows: merge(input.rows, result.rows) };
    }
    case 'opaque': {
      const input = followSource(source.input, before, trace);
      const args = followAll(source.args, { ...input, outer: before }, trace);
      const any = trace.doubted(
        whole(anyOf(input.columns)),
        'it reshapes a table in a way that is not followed',
      );
      const rows = mergeAll([input.rows, trace.use(merge(args, any), 'filtered')]);
      return { columns: [{ gap: 'columns' }], rows };
    }
  }
}

function followTable(
  { parts, table }: FromSource & { kind: 'table' },
  before: Scope,
  trace: Trace,
): Relation {
  const canUnnest = parts.length > 1 && trace.dialect.unnestsPaths;
  if (!canUnnest) return { columns: trace.tableColumns(table) };
  const [first = ''] = parts;
  let level: Scope | undefined = before;
  while (level && !findRanges([first], level)) level = level.outer;
  // Where it is no known table, it may also start with a struct column.
  const array = level || !table ? follow({ kind: 'name', parts }, before, trace) : undefined;
  if (!level && (!array || array.doubt)) return { columns: trace.tableColumns(table) };
  const elements = elementsOf(array, trace);
  return {
    ...elements,
    columns: table ? [...elements.columns, ...trace.tableColumns(table)] : elements.columns,
  };
}

/** The fields of an array's elements do not decide how many there are. */
function elementsOf(array: Taint, trace: Trace): Relation {
  return {
    columns: [{ gap: 'fields', taint: array }],
    rows: isWhole(array) ? trace.use(array, 'joined') : undefined,
  };
}

function followFunction(source: FromSource & { kind: 'function' }, before: Scope, trace: Trace): Relation {
  const [first] = source.args;
  const gives = source.unnests && trace.dialect.unnestGives;
  if (first && gives === 'fields') {
    const { columns, rows } = elementsOf(follow(first, before, trace), trace);
    return { columns: source.offset === undefined ? columns : [...columns, { name: source.offset }], rows };
  }
  if (first && gives === 'element' && source.columns.length === 1) {
    const array = follow(first, before, trace);
    return { columns: [{ taint: array }], rows: elementsOf(array, trace).rows };
  }
  // Whatever decides the rows reaches every column, so the columns need no taint of their own.
  const rows = trace.use(followAll(source.args, before, trace), 'joined');
  return { columns: [...source.columns.map(() => ({})), { gap: 'fields' }], rows };
}
