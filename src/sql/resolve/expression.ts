import { once, wordSet } from '../../support/maps.js';
import { operandsIn } from '../plan/parts.js';
import type { Call, Expression } from '../plan/plan.js';
import { findRanges } from '../ranges.js';
import { callValue } from './calls.js';
import { isKnown, mapValues, valueAt, wholeValue } from './columns.js';
import { depthOf, fieldValue, findValue, resolveName, wholeRow, type NameScope } from './names.js';
import { resolveQuery } from './query.js';
import type { ResolvedRelation } from './rows.js';
import { Resolution } from './run.js';
import { resolveStar } from './star.js';
import { literalType } from './types.js';
import { identify, idsOf, NO_TYPE, tagged, untyped, writtenAs, type ResolvedValue } from './value.js';

export function resolveValue(expression: Expression, scope: NameScope, run: Resolution): ResolvedValue {
  if (expression.kind === 'name') {
    const value = resolveName(expression.parts, scope, run);
    return value.written ? value : writtenAs(expression, value);
  }
  const value = computeValue(expression, scope, run);
  value.written = expression;
  return value;
}

export function resolveValues(expressions: Expression[], scope: NameScope, run: Resolution): ResolvedValue[] {
  return expressions.map((expression) => resolveValue(expression, scope, run));
}

function computeValue(
  expression: Exclude<Expression, { kind: 'name' }>,
  scope: NameScope,
  run: Resolution,
): ResolvedValue {
  switch (expression.kind) {
    case 'literal': {
      const { type, value } = expression;
      return { id: identify(type, value), type: () => literalType(type, value, run.warehouse) };
    }
    case 'position': {
      const range = expression.table === undefined ? undefined : findRanges([expression.table], scope);
      return { ...valueAt(range?.columns ?? scope.columns, expression.index, run) };
    }
    case 'field':
      return fieldValue(
        resolveValue(expression.of, scope, run),
        expression.name,
        expression.detail ?? '',
        run,
      );
    case 'struct': {
      const inputs = resolveValues(
        expression.fields.map(([, value]) => value),
        scope,
        run,
      );
      return {
        id: identify(
          'struct',
          expression.fields.map(([name]) => name),
          idsOf(inputs),
        ),
        type: () => ({ family: 'struct' }),
        inputs,
      };
    }
    case 'lambda': {
      const depth = depthOf(scope);
      const columns = expression.parameters.map((name, index) => ({
        name,
        value: untyped('parameter', depth, index),
      }));
      // A column of a parameter's name may win, and its value must then count too.
      const hidden = run.warehouse.dialect.structsSkipLambdas
        ? expression.parameters.flatMap((name) => findValue(scope.columns, name, run) ?? [])
        : [];
      const body = resolveValue(
        expression.body,
        { ...scope, ranges: [], columns, aliases: undefined, outer: scope, onRead: undefined },
        run,
      );
      return { ...untyped('lambda', columns.length, body.id, idsOf(hidden)), inputs: [body] };
    }
    case 'subquery':
      return subqueryValue(resolveQuery(expression.query, scope, run), expression.exists, run);
    case 'star':
      return wholeRow(resolveStar(expression, scope, run), run);
    case 'call':
      return resolveCall(expression, scope, run);
    case 'unread':
      run.hasUnreadPart = true;
      return untyped('unread');
  }
}

function subqueryValue(
  { rows, columns, order }: ResolvedRelation,
  exists: boolean,
  run: Resolution,
): ResolvedValue {
  if (exists)
    return { id: identify('exists', rows.id), type: () => literalType('boolean', '', run.warehouse) };
  const values = columns.map(wholeValue);
  const [only, other] = values;
  if (!columns.every(isKnown)) run.needColumns();
  return {
    id: identify('subquery', rows.id, idsOf(values), order),
    type: only && !other ? only.type : NO_TYPE,
  };
}

function resolveCall(call: Call, scope: NameScope, run: Resolution, isWindow = false): ResolvedValue {
  // `current_date` may be a column's name too, but only in quotes.
  const operands = call.detail === 'bare' ? [] : operandsIn(call);
  const args = operands.map((arg, index) => {
    const isWindowed = call.name === 'over' && index === 0 && arg.kind === 'call';
    return isWindowed || (isWindow && index === 0 && arg.kind === 'call' && WINDOW_WRAPPERS.has(call.name))
      ? resolveCall(arg, scope, run, true)
      : resolveValue(arg, scope, run);
  });
  const over = rowsUnder(call, scope, isWindow);
  const value = callValue(call, args, run, over);
  const [{ fields } = value, ...others] = args;
  if (!call.keeps || !fields) return value;
  // `array_agg(row order by x limit 1)[offset(0)]` picks each of the row's columns in the same way.
  const kept = (column: ResolvedValue): ResolvedValue =>
    tagged('kept', callValue(call, [column, ...others], run, over));
  return { ...value, fields: once(() => mapValues(fields(), kept)) };
}

/** What an aggregate or a window function ranges over. Nothing for any other call. */
function rowsUnder(call: Call, scope: NameScope, isWindow: boolean): unknown {
  if (call.name === 'over') return [scope.window?.(), scope.order];
  if (!isAggregate(call)) return undefined;
  return isWindow ? 'window' : [scope.groups?.(), call.role === 'collector' ? scope.order : undefined];
}

/** These may stand between a function and its OVER. */
const WINDOW_WRAPPERS = wordSet('within_group filter ignore_nulls respect_nulls');

function isAggregate({ role }: Call): boolean {
  return role === 'aggregate' || role === 'collector';
}

/** Whether it holds an aggregate of its own query's groups. `isAggregatedAlias` answers for a bare name. */
export function isAggregated(
  expression: Expression,
  isAggregatedAlias: (name: string) => boolean,
  isWindow = false,
): boolean {
  if (expression.kind === 'name')
    return expression.parts.length === 1 && isAggregatedAlias(expression.parts[0] ?? '');
  const isCall = expression.kind === 'call';
  if (isCall && isAggregate(expression) && !isWindow) return true;
  const opensWindow =
    isCall && (expression.name === 'over' || (isWindow && WINDOW_WRAPPERS.has(expression.name)));
  return operandsIn(expression).some((operand, index) =>
    isAggregated(operand, isAggregatedAlias, opensWindow && index === 0),
  );
}
