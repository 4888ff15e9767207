import { fieldsOf, isFields, listOf, type Fields } from '../../support/json.js';
import type { Context } from './context.js';
import { DATE_PARTS, roleOf, startsWithDatePart, takesLambda } from './functions.js';
import type { Expression } from './plan.js';
import { planQuery, QUERY_KINDS } from './query.js';
import { planColumns, planStar, qualifierOf, starOf } from './star.js';
import { bareNameOf, literalOf, nameOf, namesOf, nodeOf, omit, partsOf, unwrap } from './tree.js';

const CONSTANT: Expression = { kind: 'call', args: [] };

export function planExpression(value: unknown, context: Context): Expression {
  const [kind, fields] = unwrap(value);
  const expression = planNode(kind, fields, value, context);
  return expression ?? { kind: 'call', args: planExpressions(value, context) };
}

/** Every expression under a value, whatever lies between. */
export function planExpressions(value: unknown, context: Context): Expression[] {
  const found: Expression[] = [];
  // A loop, since a sum of thousands of terms is a tree of that depth.
  const pending = [value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next !== 'object' || next === null) continue;
    const [kind, fields] = unwrap(next);
    const expression = isIdentifier(next) ? named(partsOf(next)) : planNode(kind, fields, next, context);
    if (!expression) for (const child of Object.values(next)) pending.push(child);
    else if (expression !== CONSTANT) found.push(expression);
  }
  return found.reverse();
}

function isIdentifier(value: unknown): boolean {
  return isFields(value) && typeof value.name === 'string' && 'quoted' in value && !('args' in value);
}

function named(parts: (string | undefined)[]): Expression {
  const known = parts.filter((part) => part !== undefined);
  const position = /^[$#](\d+)$/.exec(known.at(-1) ?? '');
  if (position) return { kind: 'position', index: Number(position[1]) - 1, table: known.at(-2) };
  return known.length > 0 ? { kind: 'name', parts: known } : CONSTANT;
}

/** Nothing for a node that is only a function of what is under it. */
function planNode(kind: string, fields: Fields, node: unknown, context: Context): Expression | undefined {
  if (QUERY_KINDS.has(kind)) return { kind: 'subquery', query: planQuery(node, context), exists: false };
  switch (kind) {
    case 'literal':
    case 'data_type':
      return CONSTANT;
    case 'column':
      return named([...qualifierOf(fields.table, context), nameOf(fields.name)]);
    case 'pseudocolumn':
      return named([nameOf(fields.name)]);
    case 'var':
      return DATE_PARTS.has(nameOf(fields.this) ?? '') ? CONSTANT : named([nameOf(fields.this)]);
    case 'parameter':
      return typeof fields.index === 'number' ? named([`$${fields.index}`]) : named([nameOf(fields.name)]);
    case 'star':
      return planStar(fields, context);
    case 'columns':
      return { kind: 'call', args: [{ ...planColumns(fields.this, context), repeats: !fields.unpack }] };
    case 'paren':
    case 'alias':
    case 'annotated':
      return planExpression(fields.this, context);
    case 'named_argument':
      return planExpression(fields.value, context);
    case 'exists':
      return { kind: 'subquery', query: planQuery(fields.this, context), exists: true };
    case 'dot':
    case 'struct_extract':
      return fieldOf(planExpression(fields.this, context), nameOf(fields.field) ?? '');
    case 'subscript':
      return planSubscript(fields, context);
    case 'json_extract':
    case 'json_extract_scalar':
    case 'json_value':
    case 'json_query':
    case 'j_s_o_n_extract':
      return planJsonPath(fields, context);
    case 'map_func':
      return fields.curly_brace_syntax && !fields.with_map_keyword ? planBraces(fields, context) : undefined;
    case 'lambda':
      return {
        kind: 'call',
        args: [...namesOf(fields.parameters).map((name) => named([name])), planLambda(fields, context)],
      };
    case 'comprehension':
      return planComprehension(fields, context);
    case 'window_function':
      return { kind: 'call', args: [planExpression(fields.this, context), planWindow(fields.over, context)] };
    case 'method_call':
      return planMethod(fields, context);
    case 'function':
    case 'aggregate_function':
      return planFunction(nameOf(fields.name) ?? '', fields, context);
    case 'array_filter':
    case 'array_transform':
    case 'transform_keys':
    case 'transform_values':
      return { kind: 'call', args: planArguments(kind, Object.values(fields), context) };
    case 'raw':
    case 'command':
    case 'apply':
      return { kind: 'unread' };
    default:
      return roleOf(kind) && planFunction(kind, { ...fields, this: undefined, args: [fields.this] }, context);
  }
}

function fieldOf(of: Expression, name: string): Expression {
  if (name === '*') return starOf(of);
  return of.kind === 'name' ? { kind: 'name', parts: [...of.parts, name] } : { kind: 'field', of, name };
}

/** A path does not count arrays, so an element has the fields of its array. */
function planSubscript(fields: Fields, context: Context): Expression {
  const of = planExpression(fields.this, context);
  const key = literalOf(fields.index, 'string');
  if (key !== undefined) return { kind: 'field', of, name: key.toLowerCase() };
  const args = planExpressions(fields.index, context);
  const isElement =
    literalOf(fields.index, 'number') !== undefined || /(offset|ordinal)$/.test(calledName(fields.index));
  return isElement ? { kind: 'call', args, keeps: of } : { kind: 'call', args: [of, ...args] };
}

function calledName(node: unknown): string {
  return nameOf(nodeOf(node, 'function')?.name) ?? '';
}

function planJsonPath(fields: Fields, context: Context): Expression | undefined {
  const path = literalOf(fields.path ?? fields.expression, 'string')?.replace(/^\$\./, '');
  const rest = planExpressions(omit(fields, ['this']), context);
  if (path === undefined || rest.length > 0 || !/^[a-z_]\w*(\.[a-z_]\w*|\[\d+\])*$/i.test(path))
    return undefined;
  const names = path
    .toLowerCase()
    .replace(/\[\d+\]/g, '')
    .split('.');
  return names.reduce(
    (of, name): Expression => ({ kind: 'field', of, name }),
    planExpression(fields.this, context),
  );
}

function planBraces(fields: Fields, context: Context): Expression | undefined {
  const values = listOf(fields.values);
  const names = listOf(fields.keys).map((key) => literalOf(key, 'string') ?? bareNameOf(key));
  return planStruct(names, values, context);
}

function planStruct(
  names: (string | undefined)[],
  values: unknown[],
  context: Context,
): Expression | undefined {
  if (names.length !== values.length || !names.every((name) => name !== undefined)) return undefined;
  return {
    kind: 'struct',
    fields: names.map((name, i) => [name.toLowerCase(), planExpression(values[i], context)]),
  };
}

function fieldNameOf(argument: unknown): string | undefined {
  const [kind, fields] = unwrap(argument);
  if (kind === 'alias') return nameOf(fields.alias);
  return kind === 'named_argument' || kind === 'column' ? nameOf(fields.name) : undefined;
}

function planLambda(fields: Fields, context: Context): Expression {
  return {
    kind: 'lambda',
    parameters: namesOf(fields.parameters),
    body: planExpression(fields.body, context),
  };
}

function planComprehension(fields: Fields, context: Context): Expression {
  const parameters = [fields.expression, fields.position].flatMap((each) => bareNameOf(each) ?? []);
  const body = planExpression([fields.this, fields.condition], context);
  return {
    kind: 'call',
    args: [planExpression(fields.iterator, context), { kind: 'lambda', parameters, body }],
  };
}

export function planWindow(over: unknown, context: Context): Expression {
  const fields = fieldsOf(over);
  const name = nameOf(fields.window_name);
  const args = planExpressions(omit(fields, ['window_name', 'alias']), context);
  if (name !== undefined) args.push(context.windows?.get(name) ?? { kind: 'unread' });
  return { kind: 'call', args };
}

/** `a.f(b)` is `f(a, b)` in DuckDB; elsewhere `a` is usually the function's schema. */
function planMethod(fields: Fields, context: Context): Expression | undefined {
  const isSchema = !context.dialect.impliesLateral && unwrap(fields.this)[0] === 'column';
  const args = [...(isSchema ? [] : [fields.this]), ...listOf(fields.args)];
  const name = nameOf(fields.method) ?? '';
  return { kind: 'call', args: planArguments(name, args, context), role: roleOf(name) };
}

function planArguments(name: string, args: unknown[], context: Context): Expression[] {
  return args.flatMap((argument, index) => {
    const lambda = nodeOf(argument, 'lambda');
    if (lambda && index > 0 && takesLambda(name)) return planLambda(lambda, context);
    const isDatePart =
      index === 0 &&
      context.dialect.bareDateParts &&
      startsWithDatePart(name, args.length) &&
      DATE_PARTS.has(bareNameOf(argument) ?? '');
    return isDatePart ? [] : planExpressions(argument, context);
  });
}

function planFunction(name: string, fields: Fields, context: Context): Expression {
  const args = listOf(fields.args);
  const special = planSpecialFunction(name, args, context);
  if (special) return special;
  if (fields.no_parens) return named([name]);
  const rest = planExpressions(omit(fields, ['args']), context);
  const role = roleOf(name);
  if (
    /^(array_agg|any_value|first|last)$/.test(name) &&
    !fields.distinct &&
    !fields.ignore_nulls &&
    args.length === 1
  ) {
    return { kind: 'call', args: rest, keeps: planExpression(args[0], context), role };
  }
  return { kind: 'call', args: [...planArguments(name, args, context), ...rest], role };
}

function planSpecialFunction(name: string, args: unknown[], context: Context): Expression | undefined {
  switch (name) {
    case 'columns':
      return planColumns(args[0], context);
    case 'identifier': {
      const text = literalOf(args[0], 'string')?.toLowerCase().replace(/["`]/g, '');
      return text === undefined ? { kind: 'unread' } : named(text.split('.'));
    }
    case 'struct':
    case 'struct_pack':
      return planStruct(args.map(fieldNameOf), args, context);
    case 'named_struct': {
      const names = args.filter((_, i) => i % 2 === 0).map((key) => literalOf(key, 'string'));
      const values = args.filter((_, i) => i % 2 === 1);
      return planStruct(names, values, context);
    }
    case 'struct_extract': {
      const field = literalOf(args[1], 'string')?.toLowerCase();
      return field === undefined
        ? undefined
        : { kind: 'field', of: planExpression(args[0], context), name: field };
    }
    default:
      return undefined;
  }
}

/** The expression and all within it, short of subqueries. */
export function* partsWithin(expression: Expression): Generator<Expression> {
  yield expression;
  if (expression.kind === 'field') yield* partsWithin(expression.of);
  if (expression.kind === 'lambda') yield* partsWithin(expression.body);
  if (expression.kind === 'struct') for (const [, field] of expression.fields) yield* partsWithin(field);
  if (expression.kind !== 'call') return;
  if (expression.keeps) yield* partsWithin(expression.keeps);
  for (const argument of expression.args) yield* partsWithin(argument);
}
