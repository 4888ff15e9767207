import type { Star } from '../plan/plan.js';
import { follow } from './expression.js';
import { type Scope, findRanges } from './scope.js';
import { type Slot, find, rowOf, without } from './slots.js';
import { type Taint, keepFields, merge, nest } from './taint.js';
import type { Trace } from './trace.js';

export function expandStar(star: Star, scope: Scope, trace: Trace): Slot[] {
  let slots = slotsUnder(star, scope, trace);
  for (const parts of star.except) slots = exclude(slots, parts, scope, trace);
  for (const [name, expression] of star.replace) {
    trace.named(find(slots, name, trace).taint);
    slots = substitute(slots, name, { name, taint: follow(expression, scope, trace) });
  }
  slots = rename(slots, star.rename, trace);

  const { filter } = star;
  if (!filter) return slots;
  const row = rowOf(slots);
  const taint =
    filter === 'unknown'
      ? trace.doubted(row, 'it picks columns by a pattern that is not followed')
      : keepFields(row, (name) => filter.test(name));
  return [{ gap: 'columns', taint }];
}

function slotsUnder({ of }: Star, scope: Scope, trace: Trace): Slot[] {
  if (!of) return scope.slots;
  for (let level: Scope | undefined = scope; level && of.kind === 'name'; level = level.outer) {
    const range = findRanges(of.parts, level);
    if (range?.length === of.parts.length) return range.slots;
  }
  return [{ gap: 'fields', taint: follow(of, scope, trace) }];
}

/** A dotted name is one table's column in DuckDB, and a struct's field in Databricks. */
function exclude(slots: Slot[], parts: string[], scope: Scope, trace: Trace): Slot[] {
  const name = parts.at(-1) ?? '';
  if (parts.length === 1) {
    trace.named(find(slots, name, trace).taint);
    return without(slots, [name]);
  }
  follow({ kind: 'name', parts }, scope, trace);
  const range = findRanges(parts.slice(0, -1), scope);
  const owned = new Set(range?.length === parts.length - 1 ? range.slots : []);
  return slots.flatMap((slot) => (owned.has(slot) ? without([slot], [name]) : slot));
}

/** Puts a column in the place of another, which may be hidden in a gap. */
function substitute(slots: Slot[], old: string, column: { name: string; taint: Taint }): Slot[] {
  if (slots.some((slot) => slot.name === old))
    return slots.map((slot) => (slot.name === old ? column : slot));
  const rest = without(slots, [old]);
  const first = rest.findIndex((slot) => slot.gap);
  const gap = rest[first];
  if (!gap) return [...rest, column];
  return rest.with(first, { gap: gap.gap, taint: merge(gap.taint, nest(column.name, column.taint)) });
}

/** All at once, since two columns may swap names. */
function rename(slots: Slot[], pairs: [string, string][], trace: Trace): Slot[] {
  if (pairs.length === 0) return slots;
  const names = new Map(pairs.map(([from, to]) => [from.split('.').at(-1) ?? from, to]));
  for (const name of names.keys()) trace.named(find(slots, name, trace).taint);
  // With `t.a as b`, another table's `a` keeps its name.
  const isQualified = pairs.some(([from]) => from.includes('.'));
  const row = (taint: Taint): Taint =>
    taint && {
      ...taint,
      paths: taint.paths.map((path) => path.map((name, i) => (i ? name : (names.get(name) ?? name)))),
    };
  if (isQualified) return [{ gap: 'columns', taint: merge(rowOf(slots), row(rowOf(slots))) }];
  return slots.map((slot) => {
    if (slot.gap) return { gap: slot.gap, taint: row(slot.taint) };
    const name = names.get(slot.name ?? '');
    return name === undefined ? slot : { name, taint: slot.taint };
  });
}
