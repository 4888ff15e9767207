import { toMap } from '../support/maps.js';
import { asNumber, derive, toItems } from './convert.js';
import { calculatedForm, withForm } from './forms.js';
import { allowText, fail, nested, spend } from './limits.js';
import { percentFormat } from './strings.js';
import { concatenate, repr, toText } from './text.js';
import {
  Dict,
  float,
  isFloat,
  isNumeric,
  known,
  TemplateObject,
  toTuple,
  Unknown,
  type Value,
} from './values.js';

const ARITHMETIC = toMap<(left: number, right: number) => number>({
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '//': (left, right) => Math.floor(left / right),
  '%': (left, right) => left - right * Math.floor(left / right),
  '**': (left, right) => left ** right,
});

export const COMPARISONS = toMap<(left: Value, right: Value) => boolean>({
  '==': equals,
  '!=': (left, right) => !equals(left, right),
  '<': (left, right) => order(left, right) < 0,
  '<=': (left, right) => order(left, right) <= 0,
  '>': (left, right) => order(left, right) > 0,
  '>=': (left, right) => order(left, right) >= 0,
  in: (item, container) => contains(container, item),
});

export function calculate(operator: string, left: Value, right: Value): Value {
  if (operator === '~' || (operator === '+' && (isText(left) || isText(right))))
    return concatenate([left, right]);
  const calculated = derive(operator, [left, right], () => {
    if (operator === '%' && typeof left === 'string') return percentFormat(left, right);
    if (operator === '+' && Array.isArray(left)) return like(left, [...toItems(left), ...toItems(right)]);
    if (operator === '-' && Array.isArray(left)) return setOperation(operator, left, right);
    if (operator === '*' && isSequence(left)) return repeat(left, asNumber(right));
    if (operator === '*' && isSequence(right)) return repeat(right, asNumber(left));
    const result = ARITHMETIC.get(operator)?.(asNumber(left), asNumber(right));
    if (result === undefined || !Number.isFinite(result)) fail('a calculation has no result');
    return operator === '/' || isFloat(left) || isFloat(right) ? float(result) : result;
  });
  return withForm(calculated, calculatedForm(operator, [left, right]));
}

export function setOperation(operator: '|' | '&' | '-', left: Value[], right: Value): Value {
  return derive(operator, [left, right], () => {
    const toSet = (items: Value[]): Dict => new Dict(items.map((item) => [item, null]));
    if (operator === '|') return toItems(toSet([...toItems(left), ...toItems(right)]));
    const others = toSet(toItems(right));
    return toItems(left).filter((item) => others.has(item) === (operator === '&'));
  });
}

function isText(value: Value): boolean {
  return typeof value === 'string' || (value instanceof Unknown && value.form.parts !== undefined);
}

export function isSequence(value: Value): value is string | Value[] {
  return typeof value === 'string' || Array.isArray(value);
}

/** The items as a string, a tuple or a list: whichever the original is. */
export function like(original: Value, items: Value[]): Value {
  if (typeof original === 'string') return concatenate(items);
  return Object.isFrozen(original) ? toTuple(items) : items;
}

function repeat(sequence: string | Value[], count: number): Value {
  const times = sequence.length === 0 ? 0 : Math.max(0, count);
  if (typeof sequence === 'string') {
    allowText(sequence.length * times);
    return sequence.repeat(times);
  }
  spend(sequence.length * times);
  return like(sequence, Array.from({ length: times }, () => sequence).flat());
}

export function equals(left: Value, right: Value): boolean {
  if (typeof left === 'string' && typeof right === 'string') return toText(left) === toText(right);
  if (isNumeric(known(left)) && isNumeric(known(right))) return asNumber(left) === asNumber(right);
  if (left instanceof Dict && right instanceof Dict) {
    const same = ([key, value]: [Value, Value]): boolean => right.has(key) && equals(value, right.get(key));
    return left.size === right.size && left.entries().every(same);
  }
  if (Array.isArray(left) && Array.isArray(right)) {
    const isAlike = left.length === right.length && Object.isFrozen(left) === Object.isFrozen(right);
    return isAlike && nested(() => toItems(left).every((each, index) => equals(each, right[index])));
  }
  return repr(left) === repr(right);
}

export function order(left: Value, right: Value): number {
  spend(1);
  [left, right].forEach(known);
  if (typeof left === 'string' && typeof right === 'string') {
    return toText(left) < toText(right) ? -1 : Number(left !== right);
  }
  if (!Array.isArray(left) || !Array.isArray(right)) return asNumber(left) - asNumber(right);
  const differs = left.findIndex((item, index) => index < right.length && !equals(item, right[index]));
  return differs < 0 ? left.length - right.length : order(left[differs], right[differs]);
}

function contains(container: Value, item: Value): boolean {
  if (typeof container === 'string') return toText(container).includes(toText(item));
  if (container instanceof Dict) return container.has(item);
  if (container instanceof TemplateObject && (container.traits.isMapping ?? !container.traits.items))
    return known(container.member(toText(item))) !== undefined;
  return toItems(container).some((other) => equals(other, item));
}

export function slice(sequence: Value, [start, stop, stride]: Value[]): Value {
  const items = toItems(sequence);
  const step = asNumber(stride ?? 1) || fail('a slice has a step of zero');
  // A backward slice is a forward one of the reversed items, in which index i is -1 - i.
  const bound = (value: Value): number | undefined => {
    if (value === undefined || value === null) return undefined;
    return step > 0 ? asNumber(value) : -1 - asNumber(value);
  };
  const range = (step > 0 ? items : items.reverse()).slice(bound(start), bound(stop));
  return like(
    sequence,
    range.filter((_, index) => index % step === 0),
  );
}
