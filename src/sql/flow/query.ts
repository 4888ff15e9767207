import type { Cte, Plan, SetBranch, SetOperation } from '../plan/plan.js';
import {
  anyOf,
  find,
  hasGap,
  renamed,
  rowOf,
  UNKNOWN_POSITION,
  type OutputColumn,
  type Relation,
} from './columns.js';
import { followAll } from './expression.js';
import { followSource } from './from.js';
import type { Scope } from './scope.js';
import { followSelect, followSort } from './select.js';
import { merge, mergeAll, whole, type Taint } from './taint.js';
import type { Trace } from './trace.js';

const MOST_STEPS = 100_000;
const TOO_COMPLEX = 'its SQL is too complex to follow';

export function followQuery(plan: Plan, outer: Scope | undefined, trace: Trace): Relation {
  if (++trace.steps > MOST_STEPS) return giveUp(trace);
  switch (plan.kind) {
    case 'select':
      return followSelect(plan, outer, trace);
    case 'set':
      return followSet(plan, outer, trace);
    case 'source':
      return followSource(plan.source, { ranges: [], columns: [], outer }, trace);
    case 'sorted': {
      const relation = followQuery(plan.query, outer, trace);
      return followSort(plan.sort, relation, outputScope(relation, outer), trace);
    }
    case 'with':
      for (const cte of plan.ctes) trace.ctes.set(cte, { scope: outer });
      // A column that is named in a CTE that nothing reads still has to exist.
      for (const cte of plan.ctes) followCte(cte, trace);
      return followQuery(plan.query, outer, trace);
  }
}

/** After a union, DuckDB sorts by the names of any of its branches. */
function outputScope({ columns }: Relation, outer: Scope | undefined): Scope {
  return { ranges: [], columns: [...columns, { taint: whole(anyOf(columns)) }], outer };
}

function giveUp(trace: Trace): Relation {
  trace.lose(TOO_COMPLEX);
  return { columns: [{ gap: 'columns' }] };
}

export function followCte(cte: Cte, trace: Trace): Relation {
  const state = trace.ctes.get(cte);
  if (state?.relation) return state.relation;
  if (!state || (state.started && !cte.readsItself)) return giveUp(trace);
  // The first reading of a recursive CTE has no rows yet.
  if (state.started) return { columns: [{ gap: 'columns' }] };
  state.started = true;

  const once = (): Relation => renamed(followQuery(cte.query, state.scope, trace), cte.columns, trace);
  state.relation = once();
  for (let before = ''; cte.readsItself && trace.steps <= MOST_STEPS;) {
    const now = JSON.stringify(state.relation);
    if (now === before) break;
    before = now;
    state.relation = widen(state.relation, once());
  }
  return state.relation;
}

/** Taints only grow from one round of a recursion to the next, so that it ends. */
function widen(before: Relation, after: Relation): Relation {
  return {
    columns: after.columns.map((column, index) => ({
      ...column,
      taint: merge(before.columns[index]?.taint, column.taint),
    })),
    rows: merge(before.rows, after.rows),
  };
}

function followSet({ first, rest }: SetOperation, outer: Scope | undefined, trace: Trace): Relation {
  let { columns, rows, order } = followQuery(first, outer, trace);
  for (const branch of rest) {
    const right = followQuery(branch.query, outer, trace);
    const compared = branch.keepsAll
      ? undefined
      : trace.use(merge(anyOf(columns), anyOf(right.columns)), 'grouped');
    columns =
      branch.match === 'position'
        ? byPosition(columns, right.columns, trace)
        : byName(columns, right.columns, branch, trace);
    followAll(branch.on, { ranges: [], columns }, trace);
    rows = mergeAll([rows, right.rows, compared]);
    order = merge(order, right.order);
  }
  return { columns, rows, order };
}

/** The fields of a struct may be matched by position too, so only the left side's keep their names. */
function overlay(left: OutputColumn, right: Taint): OutputColumn {
  const isSame = JSON.stringify(left.taint?.paths) === JSON.stringify(right?.paths);
  return right && !isSame ? { name: left.name, gap: left.gap, taint: merge(left.taint, whole(right)) } : left;
}

function byPosition(left: OutputColumn[], right: OutputColumn[], trace: Trace): OutputColumn[] {
  // With a column more or less on one side, the two no longer fit.
  trace.unioned = mergeAll([trace.unioned, anyOf(left), anyOf(right)]);
  const linesUp = (a?: OutputColumn, b?: OutputColumn): boolean =>
    !!a && !!b && (a === b || (!a.gap && !b.gap));
  const shorter = Math.min(left.length, right.length);
  let start = 0;
  while (start < shorter && linesUp(left[start], right[start])) start++;
  let end = 0;
  while (end < shorter - start && linesUp(left.at(-1 - end), right.at(-1 - end))) end++;

  const unplaced = trace.doubted(whole(anyOf(right.slice(start, right.length - end))), UNKNOWN_POSITION);
  // Sides of different lengths do not fit as they are known: nothing can be said of any position.
  if (unplaced && start + end === left.length)
    return left.map((column) => overlay(column, whole(anyOf(right))));
  return left.map((column, index) => {
    if (index < start) return overlay(column, right[index]?.taint);
    return overlay(column, index < left.length - end ? unplaced : right.at(index - left.length)?.taint);
  });
}

function byName(
  left: OutputColumn[],
  right: OutputColumn[],
  { match }: SetBranch,
  trace: Trace,
): OutputColumn[] {
  const both = [...left, ...right];
  if (match === 'same-names' || match === 'some-names') trace.use(anyOf(both), 'named');
  if (match === 'some-names' || hasGap(both) || both.some((column) => column.name === undefined)) {
    return [{ gap: 'columns', taint: rowOf(both) }];
  }
  const names = new Set(both.flatMap((column) => column.name ?? []));
  return [...names].map((name) => ({ name, taint: find(both, name, trace).taint }));
}
