import { canonical } from '../../schemas/common/keywords.js';
import type { DocumentPart } from '../../schemas/common/document-part.js';
import { COUNTS } from '../../schemas/json-schema/keywords.js';
import { asList, type Fields } from '../../support/json.js';
import { wordSet } from '../../support/maps.js';
import { addRule, type RecordSchema, type ValueRule } from './record-schema.js';

const BOUNDS = [
  ['minimum', 'exclusiveMinimum'],
  ['maximum', 'exclusiveMaximum'],
] as const;
const TEXT_FORMATS = wordSet(`
  date time date-time iso-time iso-date-time duration uri uri-reference uri-template email hostname
  ipv4 ipv6 regex uuid json-pointer relative-json-pointer byte`);
const FORMATS_OF_ANY_VALUE = wordSet('float double f32 f64 password binary');

/** The keywords that limit one value. JSON Schema and the `logicalTypeOptions` of ODCS share them. */
export const VALUE_KEYWORDS = new Set([
  ...BOUNDS.flat(),
  ...COUNTS,
  ...wordSet('multipleOf uniqueItems pattern format enum const'),
]);

export function translateValueKeywords(at: DocumentPart, target: RecordSchema, path: string[] = []): Fields {
  const schema: Fields = {};
  const skip = (key: string, reason: string): void =>
    target.skip(at.at(key), `${key}: ${at.text(key) ?? canonical(at.get(key))}`, reason, path);
  const number = (key: string): number | undefined => {
    const value = Number(at.text(key));
    if (Number.isFinite(value)) return value;
    if (at.has(key) && typeof at.get(key) !== 'boolean') skip(key, 'it is not a number');
    return undefined;
  };
  for (const key of COUNTS) schema[key] = number(key);
  for (const [inclusive, exclusive] of BOUNDS) {
    // Draft 4 and ODCS 3.0 write `exclusiveMinimum: true` beside `minimum`.
    if (at.get(exclusive) === true) schema[exclusive] = number(inclusive);
    else Object.assign(schema, { [inclusive]: number(inclusive), [exclusive]: number(exclusive) });
  }
  if (asList(at.get('enum')).length > 0) schema.enum = at.get('enum');
  else if (Array.isArray(at.get('enum'))) schema.allOf = [false];
  if (at.has('const')) schema.const = at.get('const');
  for (const key of [...BOUNDS.flat(), 'enum', 'const'])
    if ([at.get(key)].flat().some(hasLostDigits)) skip(key, 'only its first 15 digits are compared');

  const [factor, pattern, format] = [number('multipleOf'), at.text('pattern'), at.text('format')];
  if (factor) addRule(schema, multipleRule(factor));
  if (at.get('uniqueItems') === true) addRule(schema, UNIQUE_ITEMS);
  if (pattern !== undefined && compilePattern(pattern)) schema.pattern = pattern;
  else if (pattern !== undefined) skip('pattern', 'it is not an ECMAScript regular expression');
  if (format === undefined || FORMATS_OF_ANY_VALUE.has(format)) return schema;
  const [, sign, bits] = /^(u?int|u|i)(8|16|32|64|128)$/.exec(format) ?? [];
  if (sign && bits) addRule(schema, integerRange(Number(bits), !sign.startsWith('u')));
  else if (TEXT_FORMATS.has(format)) schema.format = format;
  else skip('format', 'this format is not known');
  return schema;
}

/** Many patterns have escapes such as `\-`, which Unicode mode refuses. */
export function compilePattern(pattern: string): RegExp | undefined {
  for (const flags of ['u', '']) {
    try {
      return new RegExp(pattern, flags);
    } catch {
      continue;
    }
  }
  return undefined;
}

export function hasLostDigits(value: unknown): value is number {
  return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/** The integers in a record's text that were rounded to this number. */
function findExactIntegers(value: number, text: string): Set<bigint> {
  return new Set((text.match(/-?\d{16,}/g) ?? []).filter((digits) => Number(digits) === value).map(BigInt));
}

export function integerRange(bits: number, isSigned: boolean): ValueRule {
  const count = 2n ** BigInt(bits);
  const [least, most] = isSigned ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
  const [low, high] = [Number(least), Number(most)];
  return {
    message: `does not fit in ${isSigned ? 'a signed' : 'an unsigned'} ${bits}-bit integer`,
    holds(value, { text }) {
      if (typeof value !== 'number' || (value > low && value < high)) return true;
      const exact = hasLostDigits(value) ? [...findExactIntegers(value, text)] : [];
      return (exact.length > 0 ? exact : [value]).every((each) => each >= least && each <= most);
    },
  };
}

/** Past 15 digits the largest value that fits is rounded up to the limit, so the limit itself must pass. */
export function decimalSize(precision: number, scale: number, type: string): ValueRule {
  const limit = Number(`1e${precision - scale}`);
  return {
    message: `is too large for ${type}`,
    holds(value) {
      const size = Math.abs(Number(value));
      return !(precision > 15 ? size > limit : size >= limit);
    },
  };
}

/** Binary fractions are inexact, so 19.99 / 0.01 is only very near to a whole number. */
function multipleRule(factor: number): ValueRule {
  return {
    message: `is not a multiple of ${factor}`,
    holds(value) {
      if (typeof value !== 'number') return true;
      if (value % factor === 0) return true;
      if (Number.isInteger(factor)) return hasLostDigits(value);
      const times = value / factor;
      return Math.abs(times - Math.round(times)) <= Math.abs(times) * 2 * Number.EPSILON;
    },
  };
}

const UNIQUE_ITEMS: ValueRule = {
  message: 'holds the same item twice',
  holds(value, { text }) {
    const counts = new Map<string, number>();
    return asList(value).every((item) => {
      const key = canonical(item);
      const count = (counts.get(key) ?? 0) + 1;
      counts.set(key, count);
      return count === 1 || (hasLostDigits(item) && count <= findExactIntegers(item, text).size);
    });
  },
};
