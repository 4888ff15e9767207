import { groupBy, mapOf } from '../support/maps.js';
import { asNumber, derive, isTrue, toItems } from './convert.js';
import { fail, spend } from './limits.js';
import { item } from './members.js';
import { calculate, COMPARISONS, isSequence, order, slice } from './operators.js';
import { capitalize, join, percentFormat, STRING_METHODS } from './strings.js';
import { concatenate, joined, repr, toText } from './text.js';
import { Args, Dict, known, TemplateObject, tupleOf, Unknown, type Value } from './values.js';

type FilterFunction = (value: Value, args: Args) => Value;

const TESTS = mapOf<(value: Value, other: Value) => boolean>({
  defined: (value) => value !== undefined,
  undefined: (value) => value === undefined,
  none: (value) => value === null,
  true: (value) => value === true,
  false: (value) => value === false,
  boolean: (value) => typeof value === 'boolean',
  string: (value) => typeof value === 'string',
  number: (value) => typeof value === 'number' || typeof value === 'boolean',
  integer: (value) => Number.isInteger(value),
  float: (value) => typeof value === 'number' && !Number.isInteger(value),
  mapping: isMapping,
  iterable: (value) => isSequence(value) || isMapping(value) || value === undefined,
  sequence: (value) => isSequence(value) || isMapping(value) || value === undefined,
  callable: (value) => typeof value === 'function',
  odd: (value) => asNumber(value) % 2 !== 0,
  even: (value) => asNumber(value) % 2 === 0,
  divisibleby: (value, other) => asNumber(value) % asNumber(other) === 0,
  sameas: (value, other) => value === known(other),
  lower: (value) => toText(value) === toText(value).toLowerCase(),
  upper: (value) => toText(value) === toText(value).toUpperCase(),
});
const TEST_ALIASES = mapOf({
  ...{ eq: '==', equalto: '==', ne: '!=' },
  ...{ lt: '<', lessthan: '<', le: '<=', gt: '>', greaterthan: '>', ge: '>=' },
});

const FILTERS = mapOf<FilterFunction>({
  default: withDefault,
  d: withDefault,
  string: (value) => concatenate([value]),
  lower: stringMethod('lower'),
  upper: stringMethod('upper'),
  capitalize: stringMethod('capitalize'),
  replace: stringMethod('replace'),
  trim: stringMethod('strip'),
  title: (value) => toText(value).replace(/[^-\s({[<]+/g, capitalize),
  indent,
  format: (value, args) =>
    percentFormat(toText(value), args.named.size > 0 ? new Dict(args.named) : tupleOf(args.positional)),
  tojson: (value) => toJson(value),
  int: (value, args) => toNumber(value, args, Math.trunc),
  float: (value, args) => toNumber(value, args, Number),
  abs: (value) => Math.abs(asNumber(value)),
  round,
  length: (value) => (Array.isArray(value) ? value : toItems(value)).length,
  count: (value) => toItems(value).length,
  list: toItems,
  first: (value) => toItems(value)[0],
  last: (value) => toItems(value).at(-1),
  reverse: (value) => slice(value, [null, null, -1]),
  join: (value, args) => join(pluck(value, args.get(1, 'attribute')), args.get(0, 'd')),
  sum: (value, args) =>
    pluck(value, args.get(0, 'attribute')).reduce(
      (sum, next) => calculate('+', sum, next),
      args.get(1, 'start', 0),
    ),
  sort: (value, args) => sorted(value, sortKey(args.from(1)), args.get(0, 'reverse')),
  min: (value, args) => sorted(value, sortKey(args), false)[0],
  max: (value, args) => sorted(value, sortKey(args), true)[0],
  unique: (value, args) => groups(value, sortKey(args)).map(([first]) => first),
  groupby,
  batch,
  items: (value) => pairs(value),
  dictsort: (value, args) => {
    const by = args.get(1, 'by') === 'value' ? 1 : 0;
    return sorted(
      pairs(value),
      sortKey(new Args([args.get(0, 'case_sensitive'), by])),
      args.get(2, 'reverse'),
    );
  },
  attr: (value, args) => item(value, args.get(0)),
  map,
  select: (value, args) => select(value, undefined, args, true),
  reject: (value, args) => select(value, undefined, args, false),
  selectattr: (value, args) => select(value, args.get(0), args.from(1), true),
  rejectattr: (value, args) => select(value, args.get(0), args.from(1), false),
});

/** dbt's `as_…` filters act only in YAML files. */
const UNCHANGED = new Set(['safe', 'as_text', 'as_bool', 'as_number', 'as_native']);

/** A number cannot name a column after an operator, as it could after `group by` or inside a name. */
const NUMBER = {
  sql: '1',
  isNumber: true,
  fits: (before: string, after: string) =>
    /(?:[-+*/%=<>]|\b(?:limit|interval|offset)\s)\s*$/i.test(before.slice(-200)) && !/^[\w.]/.test(after),
};

export function applyFilter(name: string, value: Value, args: Args): Value {
  if (UNCHANGED.has(name)) return value;
  // The known parts of the text are worth more than its layout.
  const onlyLayout = name === 'indent' || (name === 'trim' && args.all().length === 0);
  if (onlyLayout && value instanceof Unknown && (value.form.parts ?? value.form.substitute)) return value;
  const filter = FILTERS.get(name) ?? fail(`the filter ${name} is not supported`);
  const result = derive(name, [value, args.all()], () => filter(value, args));
  const isNumber = result instanceof Unknown && (name === 'int' || name === 'float');
  return isNumber ? new Unknown(result.origin, result.key, { substitute: NUMBER }) : result;
}

export function applyTest(name: string, value: Value, other: Value): boolean | Unknown {
  const test = COMPARISONS.get(TEST_ALIASES.get(name) ?? name) ?? TESTS.get(name);
  if (!test) fail(`the test ${name} is not supported`);
  return derive(name, [value, other], () => test(known(value), other));
}

/** dbt's relations pass for mappings, and packages check that they do. */
function isMapping(value: Value): boolean {
  return value instanceof Dict || (value instanceof TemplateObject && value.name === 'relation');
}

function stringMethod(name: string): FilterFunction {
  return (value, args) => STRING_METHODS.get(name)?.(toText(value), args);
}

function withDefault(value: Value, args: Args): Value {
  const missing = known(value) === undefined || (isTrue(args.get(1, 'boolean')) && !isTrue(value));
  return missing ? args.get(0, 'default_value', '') : value;
}

function indent(value: Value, args: Args): Value {
  const width = args.get(0, 'width', 4);
  const margin = toText(typeof width === 'string' ? width : calculate('*', ' ', width));
  const first = isTrue(args.get(1, 'first')) ? margin : '';
  return first + joined(toText(value).split(/\n(?=.)/), String, `\n${margin}`);
}

function toNumber(value: Value, args: Args, convert: (value: number) => number): Value {
  const given = typeof known(value) === 'boolean' ? Number(value) : Number(toText(value).trim() || NaN);
  return Number.isFinite(given) ? convert(given) : args.get(0, 'default', 0);
}

function round(value: Value, args: Args): number {
  const scale = 10 ** asNumber(args.get(0, 'precision', 0));
  const scaled = asNumber(value) * scale;
  const method = toText(args.get(1, 'method'));
  if (method === 'ceil' || method === 'floor') return Math[method](scaled) / scale;
  // Python rounds a half to the even side.
  return (Math.abs(scaled % 1) === 0.5 ? 2 * Math.round(scaled / 2) : Math.round(scaled)) / scale;
}

export function toJson(value: Value): string {
  if (Array.isArray(value)) return `[${joined(value, toJson)}]`;
  if (value instanceof Dict) {
    return `{${joined(value.entries(), ([key, inner]) => `${toJson(toText(key))}: ${toJson(inner)}`)}}`;
  }
  return JSON.stringify(
    typeof value === 'string' || value instanceof TemplateObject ? toText(value) : (known(value) ?? null),
  );
}

function pairs(value: Value): Value[] {
  return toItems(value).map((key) => tupleOf([key, item(value, key)]));
}

/** The item at a dotted path, or with no path the value itself. */
function at(value: Value, path: Value): Value {
  if (path === undefined || path === null) return value;
  const steps = toText(path).split('.');
  return steps.reduce<Value>((inner, step) => item(inner, /^\d+$/.test(step) ? Number(step) : step), value);
}

function pluck(list: Value, path: Value): Value[] {
  return toItems(list).map((entry) => at(entry, path));
}

function sortKey(args: Args): (value: Value) => Value {
  return (value) => {
    const key = at(value, args.get(1, 'attribute'));
    return typeof key === 'string' && !isTrue(args.get(0, 'case_sensitive'))
      ? toText(key).toLowerCase()
      : key;
  };
}

function sorted(list: Value, key: (value: Value) => Value, reverse: Value): Value[] {
  const direction = isTrue(reverse) ? -1 : 1;
  return toItems(list).sort((left, right) => direction * order(key(left), key(right)));
}

function groups(list: Value, key: (value: Value) => Value): Value[][] {
  return [...groupBy(toItems(list), (entry) => repr(key(entry))).values()];
}

function groupby(list: Value, args: Args): Value[] {
  const path = args.get(0, 'attribute');
  const key = sortKey(new Args([args.get(2, 'case_sensitive'), path]));
  return groups(sorted(list, key, false), key).map((group) => tupleOf([at(group[0], path), group]));
}

function batch(list: Value, args: Args): Value[] {
  const items = toItems(list);
  const size = Math.max(1, asNumber(args.get(0, 'linecount')));
  const filler = args.get(1, 'fill_with') ?? null;
  spend(size);
  while (filler !== null && items.length % size >= 1) items.push(filler);
  return Array.from({ length: Math.ceil(items.length / size) }, (_, row) =>
    items.slice(row * size, (row + 1) * size),
  );
}

function map(list: Value, args: Args): Value[] {
  if (args.positional.length > 0) {
    return toItems(list).map((entry) => applyFilter(toText(args.get(0)), entry, args.from(1)));
  }
  const values = pluck(list, args.named.get('attribute'));
  return values.map((value) => (value === undefined ? args.named.get('default') : value));
}

function select(list: Value, path: Value, args: Args, wanted: boolean): Value[] {
  const passes = (value: Value): Value =>
    args.positional.length === 0 ? value : applyTest(toText(args.get(0)), value, args.get(1));
  return toItems(list).filter((entry) => isTrue(passes(at(entry, path))) === wanted);
}
