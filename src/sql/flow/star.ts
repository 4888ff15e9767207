import type { Star } from '../plan/plan.js';
import { findRanges } from '../ranges.js';
import { find, rowOf, without, type OutputColumn } from './columns.js';
import { follow } from './expression.js';
import type { Scope } from './scope.js';
import { keepFields, merge, nest, type Taint } from './taint.js';
import type { Trace } from './trace.js';

export function expandStar(star: Star, scope: Scope, trace: Trace): OutputColumn[] {
  let columns = without(columnsUnder(star, scope, trace), star.skipped ?? []);
  for (const parts of star.except) columns = exclude(columns, parts, scope, trace);
  for (const [name, expression] of star.replace) {
    trace.named(find(columns, name, trace).taint);
    columns = substitute(columns, name, { name, taint: follow(expression, scope, trace) });
  }
  columns = rename(columns, star.rename, trace);

  const { filter } = star;
  if (!filter) return columns;
  const row = rowOf(columns);
  const taint =
    filter === 'unknown'
      ? trace.doubted(row, 'it picks columns by a pattern that is not followed')
      : keepFields(row, (name) => filter.test(name));
  return [{ gap: 'columns', taint }];
}

function columnsUnder({ of }: Star, scope: Scope, trace: Trace): OutputColumn[] {
  if (!of) return scope.columns;
  for (let level: Scope | undefined = scope; level && of.kind === 'name'; level = level.outer) {
    const range = findRanges(of.parts, level);
    if (range?.length === of.parts.length) return range.columns;
  }
  const isUnresolved =
    of.kind === 'name' &&
    !of.parts.some((part) => findRanges([part], scope) || find(scope.columns, part, trace).exists === 'yes');
  const taint = follow(of, scope, trace);
  if (!isUnresolved) return [{ gap: 'columns', taint }];
  // It may be the name of a table that the parser misread.
  const doubt = 'it is not known which table a `*` belongs to';
  return [{ gap: 'fields', taint: taint ?? trace.doubted(rowOf(scope.columns), doubt) }];
}

/** A dotted name is one table's column in DuckDB, and a struct's field in Databricks. */
function exclude(columns: OutputColumn[], parts: string[], scope: Scope, trace: Trace): OutputColumn[] {
  const name = parts.at(-1) ?? '';
  if (parts.length === 1) {
    trace.named(find(columns, name, trace).taint);
    return without(columns, [name]);
  }
  follow({ kind: 'name', parts }, scope, trace);
  const range = findRanges(parts.slice(0, -1), scope);
  const owned = new Set(range?.length === parts.length - 1 ? range.columns : []);
  return columns.flatMap((column) => (owned.has(column) ? without([column], [name]) : column));
}

/** Puts a column in the place of another, which may be hidden in a gap. */
function substitute(
  columns: OutputColumn[],
  old: string,
  added: { name: string; taint: Taint },
): OutputColumn[] {
  if (columns.some((column) => column.name === old))
    return columns.map((column) => (column.name === old ? added : column));
  const rest = without(columns, [old]);
  const first = rest.findIndex((column) => column.gap);
  const gap = rest[first];
  if (!gap) return [...rest, added];
  return rest.with(first, { gap: gap.gap, taint: merge(gap.taint, nest(added.name, added.taint)) });
}

/** All at once, since two columns may swap names. */
function rename(columns: OutputColumn[], pairs: [string, string][], trace: Trace): OutputColumn[] {
  if (pairs.length === 0) return columns;
  const names = new Map(pairs.map(([from, to]) => [from.split('.').at(-1) ?? from, to]));
  for (const name of names.keys()) trace.named(find(columns, name, trace).taint);
  // With `t.a as b`, another table's `a` keeps its name.
  const isQualified = pairs.some(([from]) => from.includes('.'));
  const row = (taint: Taint): Taint =>
    taint && {
      ...taint,
      paths: taint.paths.map((path) => path.map((name, i) => (i ? name : (names.get(name) ?? name)))),
    };
  if (isQualified) return [{ gap: 'columns', taint: merge(rowOf(columns), row(rowOf(columns))) }];
  return columns.map((column) => {
    if (column.gap) return { gap: column.gap, taint: row(column.taint) };
    const name = names.get(column.name ?? '');
    return name === undefined ? column : { name, taint: column.taint };
  });
}
