import type { Pivot, Unpivot } from '../plan/plan.js';
import { namesIn } from '../ranges.js';
import { anyOf, inUnknownOrder, without, type OutputColumn, type Relation } from './columns.js';
import { follow, followAll } from './expression.js';
import type { Scope } from './scope.js';
import { merge, mergeAll } from './taint.js';
import type { Trace } from './trace.js';

export function followPivot(
  { aggregates, on, groupBy, outputs }: Pivot,
  scope: Scope,
  trace: Trace,
): Relation {
  const headings = followAll(on, scope, trace);
  const cells = aggregates.map((aggregate) => merge(headings, followAll([aggregate], scope, trace)));
  const groups: OutputColumn[] = groupBy
    ? groupBy.map((key) => ({ name: namesIn([key], scope)[0], taint: follow(key, scope, trace) }))
    : without(scope.columns, namesIn([...aggregates, ...on], scope));
  const pivoted: OutputColumn[] = outputs?.map(({ name, aggregate }) => ({
    name,
    taint: cells[aggregate],
  })) ?? [{ gap: 'columns', taint: mergeAll([headings, ...cells]) }];
  return { columns: [...groups, ...pivoted], rows: trace.use(anyOf(groups), 'grouped') };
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
  const rest = without(scope.columns, namesIn(groups.flat(), scope));
  const added = trace.dialect.unpivotLabelLast ? [...cells, { name: label }] : [{ name: label }, ...cells];
  // A column that a pattern picks is a row of its own, null or not.
  const rows = keepsNulls && isListed ? undefined : trace.use(anyOf(cells), 'filtered');
  return { columns: [...(isListed ? rest : inUnknownOrder(rest)), ...added], rows };
}
