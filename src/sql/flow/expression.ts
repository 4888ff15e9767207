import type { Call, Expression } from '../plan/plan.js';
import { findRanges } from '../ranges.js';
import { anyOf, atPosition, rowOf } from './columns.js';
import { followQuery } from './query.js';
import { resolve, type Scope } from './scope.js';
import { expandStar } from './star.js';
import { field, merge, mergeAll, nest, whole, type Taint } from './taint.js';
import type { Trace } from './trace.js';

export const UNREAD = 'part of its SQL could not be read';

/** Told of the value of each call that has a role; what it returns stands for that value. */
export type Watcher = (role: NonNullable<Call['role']>, taint: Taint) => Taint;

export function follow(expression: Expression, scope: Scope, trace: Trace, watcher?: Watcher): Taint {
  return trace.named(valueOf(expression, scope, trace, watcher));
}

export function followAll(expressions: Expression[], scope: Scope, trace: Trace, watcher?: Watcher): Taint {
  let taint: Taint;
  for (const expression of expressions) taint = merge(taint, follow(expression, scope, trace, watcher));
  return whole(taint);
}

function valueOf(expression: Expression, scope: Scope, trace: Trace, watcher?: Watcher): Taint {
  switch (expression.kind) {
    case 'literal':
      return undefined;
    case 'name':
      return resolve(expression.parts, scope, trace);
    case 'position': {
      const range = expression.table === undefined ? undefined : findRanges([expression.table], scope);
      return atPosition(range?.columns ?? scope.columns, expression.index, trace);
    }
    case 'field':
      return field(follow(expression.of, scope, trace, watcher), expression.name);
    case 'struct': {
      const inner = trace.dialect.structsSkipLambdas ? outsideLambdas(scope) : scope;
      return mergeAll(
        expression.fields.map(([name, value]) => nest(name, follow(value, inner, trace, watcher))),
      );
    }
    case 'lambda': {
      // The list that the parameters range over is another argument of the same call.
      const columns = expression.parameters.map((name) => ({ name }));
      return follow(expression.body, { ranges: [], columns, outer: scope, isLambda: true }, trace, watcher);
    }
    case 'subquery': {
      const { columns, rows, order } = followQuery(expression.query, scope, trace);
      return whole(expression.exists ? rows : mergeAll([rows, order, anyOf(columns)]));
    }
    case 'star':
      return rowOf(expandStar(expression, scope, trace));
    case 'call':
      return valueOfCall(expression, scope, trace, watcher);
    case 'unread':
      trace.lose(UNREAD);
      return undefined;
  }
}

function outsideLambdas(scope: Scope): Scope {
  return scope.isLambda && scope.outer ? outsideLambdas(scope.outer) : scope;
}

function valueOfCall({ args, keeps, role }: Call, scope: Scope, trace: Trace, watcher?: Watcher): Taint {
  let taint = followAll(args, scope, trace, watcher);
  if (keeps) taint = merge(taint, follow(keeps, scope, trace, watcher));
  if (role === 'collector') taint = merge(taint, scope.order);
  return role && watcher ? watcher(role, taint) : taint;
}
