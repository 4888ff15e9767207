import { fieldsOf, listOf, textOf, type Fields } from '../../support/json.js';
import type { Context } from './context.js';
import { DATE_PARTS, roleOf, startsWithDatePart, takesLambda } from './functions.js';
import { isIdentifier, outline } from './outline.js';
import type { Call, Expression } from './plan.js';
import { planQuery, QUERY_KINDS } from './query.js';
import { planColumns, planStar, qualifierOf, starOf } from './star.js';
import {
  bareNameOf,
  literalOf,
  nameOf,
  namesOf,
  nodeOf,
  omit,
  partsOf,
  unwrap,
  writtenName,
} from './tree.js';
import { spellType } from './type.js';

/** Operators of which a chain is one call, since a sum of thousands of terms is a tree of that depth. */
const CHAINED = new Set(['add', 'sub', 'mul', 'and', 'or', 'concat']);
const NULL: Expression = { kind: 'literal', type: 'null', value: 'null' };

export function planExpression(value: unknown, context: Context): Expression {
  const [kind, fields] = unwrap(value);
  if (kind === '') return callOver('list', value, context);
  return planNode(kind, fields, value, context) ?? callOver(kind, fields, context);
}

/** A call that takes each expression under a value, and has all the rest as its detail. */
export function callOver(name: string, value: unknown, context: Context): Call {
  const args: Expression[] = [];
  const detail = outline(value, (node) => {
    args.push(isIdentifier(node) ? named(partsOf(node)) : planExpression(node, context));
    return '?';
  });
  return { kind: 'call', name, args, detail };
}

/** Every expression under a value, whatever lies between. */
export function planExpressions(value: unknown, context: Context): Expression[] {
  return callOver('list', value, context).args;
}

function keyword(value: string): Expression {
  return { kind: 'literal', type: 'keyword', value };
}

function named(parts: (string | undefined)[]): Expression {
  const known = parts.filter((part) => part !== undefined);
  const position = /^[$#](\d+)$/.exec(known.at(-1) ?? '');
  if (position) return { kind: 'position', index: Number(position[1]) - 1, table: known.at(-2) };
  return known.length > 0 ? { kind: 'name', parts: known } : NULL;
}

/** Nothing for a node that is only a function of what is under it. */
function planNode(kind: string, fields: Fields, node: unknown, context: Context): Expression | undefined {
  if (QUERY_KINDS.has(kind)) return { kind: 'subquery', query: planQuery(node, context), exists: false };
  if (CHAINED.has(kind) && fields.left) return planChain(kind, fields, context);
  switch (kind) {
    case 'literal':
      return {
        kind: 'literal',
        type: textOf(fields.literal_type) ?? '',
        value: typeof fields.value === 'string' ? fields.value : JSON.stringify(fields.value),
      };
    case 'boolean':
      return { kind: 'literal', type: kind, value: String(fields.value) };
    case 'null':
      return NULL;
    case 'data_type':
      return keyword(JSON.stringify(fields));
    case 'cast':
    case 'try_cast':
    case 'safe_cast': {
      const type = spellType(fields.to);
      return { ...callOver(kind, type === undefined ? fields : { ...fields, to: null }, context), type };
    }
    case 'column':
      return named([...qualifierOf(fields.table, context), nameOf(fields.name)]);
    case 'pseudocolumn':
      return named([nameOf(fields.name)]);
    case 'var':
      return DATE_PARTS.has(nameOf(fields.this) ?? '')
        ? keyword(nameOf(fields.this) ?? '')
        : named([nameOf(fields.this)]);
    case 'parameter':
      return typeof fields.index === 'number' ? named([`$${fields.index}`]) : named([nameOf(fields.name)]);
    case 'star':
      return planStar(fields, context);
    case 'columns':
      return {
        kind: 'call',
        name: kind,
        args: [{ ...planColumns(fields.this, context), repeats: !fields.unpack }],
      };
    case 'paren':
    case 'annotated':
      return planExpression(fields.this, context);
    case 'alias':
    case 'named_argument':
      return {
        kind: 'call',
        name: 'named',
        args: [],
        keeps: planExpression(fields.this ?? fields.value, context),
        detail: fieldNameOf(node),
      };
    case 'exists':
      return { kind: 'subquery', query: planQuery(fields.this, context), exists: true };
    case 'dot':
    case 'struct_extract':
      return fieldOf(planExpression(fields.this, context), writtenName(fields.field) ?? '');
    case 'subscript':
      return planSubscript(fields, context);
    case 'json_extract':
    case 'json_extract_scalar':
    case 'json_value':
    case 'json_query':
    case 'j_s_o_n_extract':
      return planJsonPath(kind, fields, context);
    case 'map_func':
      return fields.curly_brace_syntax && !fields.with_map_keyword ? planBraces(fields, context) : undefined;
    case 'lambda':
      return {
        kind: 'call',
        name: kind,
        args: [...namesOf(fields.parameters).map((name) => named([name])), planLambda(fields, context)],
      };
    case 'comprehension':
      return planComprehension(fields, context);
    case 'window_function':
      return {
        kind: 'call',
        name: 'over',
        args: [
          planExpression(fields.this, context),
          planWindow(fields.over, context),
          ...planExpressions(fields.keep, context),
        ],
        detail: fields.keep ? outline(fields.keep) : undefined,
      };
    case 'method_call':
      return planMethod(fields, context);
    case 'function':
    case 'aggregate_function': {
      const name = nameOf(fields.name) ?? '';
      return planFunction(
        name,
        { ...fields, name: null },
        context,
        roleOf(name) ?? (kind === 'function' ? undefined : 'aggregate'),
      );
    }
    case 'array_filter':
    case 'array_transform':
    case 'transform_keys':
    case 'transform_values':
      return { kind: 'call', name: kind, args: planArguments(kind, Object.values(fields), context) };
    case 'raw':
    case 'command':
    case 'apply':
      return { kind: 'unread' };
    default: {
      // The parser gives each aggregate that it knows a place for FILTER.
      const role = roleOf(kind) ?? ('filter' in fields ? 'aggregate' : undefined);
      return role && planFunction(kind, { ...fields, this: null, args: [fields.this] }, context, role);
    }
  }
}

function planChain(name: string, last: Fields, context: Context): Expression {
  const operands = [last.right];
  let { left } = last;
  for (let link; (link = nodeOf(left, name))?.left; left = link.left) operands.push(link.right);
  return {
    kind: 'call',
    name,
    args: [left, ...operands.reverse()].map((operand) => planExpression(operand, context)),
  };
}

function fieldOf(of: Expression, written: string): Expression {
  const name = written.toLowerCase();
  if (name === '*') return starOf(of);
  return of.kind === 'name'
    ? { kind: 'name', parts: [...of.parts, name] }
    : { kind: 'field', of, name, detail: written };
}

/** A path does not count arrays, so an element has the fields of its array. */
function planSubscript(fields: Fields, context: Context): Expression {
  const of = planExpression(fields.this, context);
  const key = literalOf(fields.index, 'string');
  if (key !== undefined) return { kind: 'field', of, name: key.toLowerCase(), detail: `[${key}]` };
  const args = planExpressions(fields.index, context);
  const isElement =
    literalOf(fields.index, 'number') !== undefined || /(offset|ordinal)$/.test(calledName(fields.index));
  return isElement
    ? { kind: 'call', name: 'element', args, keeps: of }
    : { kind: 'call', name: 'subscript', args: [of, ...args] };
}

function calledName(node: unknown): string {
  return nameOf(nodeOf(node, 'function')?.name) ?? '';
}

function planJsonPath(kind: string, fields: Fields, context: Context): Expression | undefined {
  const path = literalOf(fields.path ?? fields.expression, 'string')?.replace(/^\$\./, '');
  const rest = planExpressions(omit(fields, ['this']), context);
  if (
    path === undefined ||
    rest.some((it) => it.kind !== 'literal') ||
    !/^[a-z_]\w*(\.[a-z_]\w*|\[\d+\])*$/i.test(path)
  )
    return undefined;
  const names = path
    .toLowerCase()
    .replace(/\[\d+\]/g, '')
    .split('.');
  const detail = JSON.stringify([kind, rest, outline(fields)]);
  return names.reduce(
    (of, name): Expression => ({ kind: 'field', of, name, detail }),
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
    fields: names.map((name, i) => [name.toLowerCase(), planExpression(withoutName(values[i]), context)]),
  };
}

export function withoutName(node: unknown): unknown {
  return nodeOf(node, 'alias')?.this ?? nodeOf(node, 'named_argument')?.value ?? node;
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
    name: 'comprehension',
    args: [planExpression(fields.iterator, context), { kind: 'lambda', parameters, body }],
  };
}

export function planWindow(over: unknown, context: Context): Expression {
  const fields = fieldsOf(over);
  const name = nameOf(fields.window_name);
  const own = callOver('window', { ...fields, window_name: null, alias: null }, context);
  if (name === undefined) return own;
  const base = context.windows?.get(name) ?? { kind: 'unread' };
  return own.detail === '{}' ? base : { ...own, args: [...own.args, base] };
}

/** `a.f(b)` is `f(a, b)` in DuckDB; elsewhere `a` is usually the function's schema. */
function planMethod(fields: Fields, context: Context): Expression | undefined {
  const isSchema = !context.dialect.impliesLateral && unwrap(fields.this)[0] === 'column';
  const args = [...(isSchema ? [] : [fields.this]), ...listOf(fields.args)];
  const name = nameOf(fields.method) ?? '';
  return {
    kind: 'call',
    name: `.${name}`,
    args: planArguments(name, args, context),
    role: roleOf(name),
    detail: isSchema ? schemaOf(fields.this) : undefined,
  };
}

function schemaOf(column: unknown): string {
  const { table, name } = unwrap(column)[1];
  return [...partsOf(table), nameOf(name)].join('.');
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
    return isDatePart ? keyword(bareNameOf(argument) ?? '') : planExpressions(argument, context);
  });
}

function planFunction(name: string, fields: Fields, context: Context, role: Call['role']): Expression {
  const args = listOf(fields.args);
  const special = planSpecialFunction(name, args, context);
  if (special) return special;
  if (fields.no_parens) return { kind: 'call', name, args: [], keeps: named([name]), detail: 'bare' };
  const rest = callOver(name, { ...fields, args: null }, context);
  if (
    /^(array_agg|any_value|first|last)$/.test(name) &&
    !fields.distinct &&
    !fields.ignore_nulls &&
    args.length === 1
  ) {
    return { ...rest, keeps: planExpression(args[0], context), role };
  }
  return { ...rest, args: [...planArguments(name, args, context), ...rest.args], role };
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
        : { kind: 'field', of: planExpression(args[0], context), name: field, detail: field };
    }
    default:
      return undefined;
  }
}
