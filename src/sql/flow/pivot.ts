import { partsWithin } from '../plan/expression.js';
import type { Expression, Pivot, Unpivot } from '../plan/plan.js';
import { follow, followAll } from './expression.js';
import { type Scope, findRanges } from './scope.js';
import { type Relation, type Slot, anyOf, shuffled, without } from './slots.js';
import { merge, mergeAll } from './taint.js';
import type { Trace } from './trace.js';

/** The input's columns that these expressions use up. */
function namesIn(expressions: Expression[], scope: Scope): string[] {
  return expressions
    .flatMap((expression) => [...partsWithin(expression)])
    .flatMap((part) => {
      if (part.kind !== 'name') return [];
      const isColumn =
        part.parts.length === 1 || findRanges(part.parts, scope)?.length === part.parts.length - 1;
      return isColumn ? part.parts.slice(-1) : [];
    });
}

export function followPivot(
  { aggregates, on, groupBy, outputs }: Pivot,
  scope: Scope,
  trace: Trace,
): Relation {
  const headings = followAll(on, scope, trace);
  const cells = aggregates.map((aggregate) => merge(headings, followAll([aggregate], scope, trace)));
  const groups: Slot[] = groupBy
    ? groupBy.map((key) => ({ name: namesIn([key], scope)[0], taint: follow(key, scope, trace) }))
    : without(scope.slots, namesIn([...aggregates, ...on], scope));
  const pivoted: Slot[] = outputs?.map(({ name, aggregate }) => ({ name, taint: cells[aggregate] })) ?? [
    { gap: 'columns', taint: mergeAll([headings, ...cells]) },
  ];
  return { slots: [...groups, ...pivoted], rows: trace.use(anyOf(groups), 'grouped') };
}

export function followUnpivot(
  { groups, label, values, keepsNulls }: Unpivot,
  scope: Scope,
  trace: Trace,
): Relation {
  const linesUp = groups.every((group) => group.length === values.length);
  const cells = values.map((name, index) => ({
    name,
    taint: followAll(
      linesUp ? groups.flatMap((group) => group.slice(index, index + 1)) : groups.flat(),
      scope,
      trace,
    ),
  }));
  const isListed = groups.flat().every((expression) => expression.kind === 'name');
  const rest = without(scope.slots, namesIn(groups.flat(), scope));
  const added = trace.dialect.name === 'bigquery' ? [...cells, { name: label }] : [{ name: label }, ...cells];
  // A column that a pattern picks is a row of its own, null or not.
  const rows = keepsNulls && isListed ? undefined : trace.use(anyOf(cells), 'filtered');
  return { slots: [...(isListed ? rest : shuffled(rest)), ...added], rows };
}
