import type { Context } from './context.js';
import { planExpression } from './expression.js';
import type { Expression } from './plan.js';
import { planNamedTable } from './source.js';

// Names in an expression that stand for something other than a column.

/** Values that each use the last one twice would grow without end. */
const MOST_EXPANSIONS = 10_000;

/** What ClickHouse's WITH gives this name. A value may use others, but a name within its own value is a column. */
export function planNamedValue(name: string | undefined, context: Context): Expression | undefined {
  const node = context.values?.get(name ?? '');
  if (node === undefined) return undefined;
  if (++context.expansions.count > MOST_EXPANSIONS) return { kind: 'unread' };
  const values = new Map(context.values).set(name ?? '', undefined);
  return planExpression(node, { ...context, values });
}

/** All the rows and columns of the CTE or the known table that a name means, if it means one. */
export function planTableArgument(node: unknown, context: Context): Expression | undefined {
  const source = planNamedTable(node, context);
  const isKnown = source?.kind === 'cte' || (source?.kind === 'table' && source.table !== undefined);
  return isKnown ? { kind: 'subquery', query: { kind: 'source', source }, exists: false } : undefined;
}
