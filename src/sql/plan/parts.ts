import type { Expression } from './plan.js';

/** The expressions that it is computed from, short of subqueries. */
export function operandsIn(expression: Expression): Expression[] {
  switch (expression.kind) {
    case 'field':
      return [expression.of];
    case 'star':
      return expression.of && expression.of.kind !== 'name' ? [expression.of] : [];
    case 'lambda':
      return [expression.body];
    case 'struct':
      return expression.fields.map(([, field]) => field);
    case 'call':
      return expression.keeps ? [expression.keeps, ...expression.args] : expression.args;
    default:
      return [];
  }
}

/** The expressions and all within them, short of subqueries. */
export function partsWithin(expressions: Expression[]): Expression[] {
  const parts = [...expressions];
  for (const part of parts) for (const operand of operandsIn(part)) parts.push(operand);
  return parts;
}
