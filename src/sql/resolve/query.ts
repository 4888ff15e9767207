import type { Cte, Plan } from '../plan/plan.js';
import { isKnown, renameByPosition, unknownColumns, valueAt, wholeValue } from './columns.js';
import { resolveValue } from './expression.js';
import { resolveSource } from './from.js';
import type { NameScope } from './names.js';
import { newRelation, rowsAfter, type ResolvedRelation, type Rows } from './rows.js';
import { Resolution } from './run.js';
import { resolveSelect, resolveSort } from './select.js';
import { resolveSet } from './set.js';
import { identify, idsOf, untyped } from './value.js';

const MOST_STEPS = 100_000;

export function resolveQuery(plan: Plan, outer: NameScope | undefined, run: Resolution): ResolvedRelation {
  if (++run.steps > MOST_STEPS) throw new RangeError('too many steps');
  switch (plan.kind) {
    case 'select':
      return resolveSelect(plan, outer, run);
    case 'set':
      return resolveSet(plan, outer, run);
    case 'source':
      return resolveSource(plan.source, { ranges: [], columns: [], outer }, run);
    case 'sorted': {
      const relation = resolveQuery(plan.query, outer, run);
      const scope: NameScope = { ranges: [], columns: relation.columns, outer };
      return resolveSort(
        plan.sort,
        relation,
        (key) =>
          typeof key === 'number' ? valueAt(relation.columns, key, run) : resolveValue(key, scope, run),
        run,
      );
    }
    case 'with':
      for (const cte of plan.ctes) run.ctes.set(cte, { scope: outer });
      return resolveQuery(plan.query, outer, run);
  }
}

/** Only when it is read, so a CTE that nothing uses counts for nothing. */
export function resolveCte(cte: Cte, run: Resolution): ResolvedRelation {
  const state = run.ctes.get(cte) ?? {};
  if (state.relation) return state.relation;
  const resolve = (plan: Plan): ResolvedRelation => {
    const { rows, columns, origins, order } = resolveQuery(plan, state.scope, run);
    return { rows, origins, order, columns: renameByPosition(columns, cte.columns, run) };
  };
  state.relation = newRelation(rowsAfter('other', [], 'itself'), [unknownColumns('itself')]);
  if (!cte.readsItself) return (state.relation = resolve(cte.query));

  // Each round reads the last one's rows, so every column may depend on every other.
  const anchor = resolve(cte.query.kind === 'set' ? cte.query.first : cte.query);
  state.relation = withOwnValues(anchor, rowsAfter('other', [anchor.rows], 'itself'));
  const whole = resolve(cte.query);
  const values = whole.columns.map(wholeValue);
  if (!whole.columns.every(isKnown)) run.needColumns();
  return (state.relation = withOwnValues(
    whole,
    rowsAfter('other', [whole.rows], 'recursion', idsOf(values)),
  ));
}

function withOwnValues({ columns }: ResolvedRelation, rows: Rows): ResolvedRelation {
  return newRelation(
    rows,
    columns.map((column, index) =>
      isKnown(column)
        ? { ...column, value: { ...untyped(rows.id, index), isColumn: true } }
        : unknownColumns(identify(rows.id, index)),
    ),
  );
}
