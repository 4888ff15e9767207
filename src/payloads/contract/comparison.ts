import { hasLostDigits } from './value-keywords.js';

export const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:z|([+-]\d\d):?(\d\d)?)?)?$/i;

/** As in SQL, a comparison with a null is neither true nor false. */
export type Truth = boolean | undefined;

export const COMPARISONS = new Map<string, (order: number) => boolean>([
  ['=', (order) => order === 0],
  ['==', (order) => order === 0],
  ['!=', (order) => order !== 0],
  ['<>', (order) => order !== 0],
  ['<', (order) => order < 0],
  ['<=', (order) => order <= 0],
  ['>', (order) => order > 0],
  ['>=', (order) => order >= 0],
]);

export function compare(left: unknown, holds: (order: number) => boolean, right: unknown): Truth {
  if (left === undefined || left === null || right === undefined || right === null) return undefined;
  // Two large integers that were rounded to one number may have been in either order.
  return left === right && hasLostDigits(left) ? undefined : holds(orderValues(left, right));
}

/** NaN where the two have no order. */
function orderValues(left: unknown, right: unknown): number {
  if (typeof left === 'number' || typeof right === 'number') return asNumber(left) - asNumber(right);
  if (left === right) return 0;
  if (typeof left === 'boolean' || typeof right === 'boolean')
    return String(left).toLowerCase() === String(right).toLowerCase() ? 0 : NaN;
  if (typeof left !== 'string' || typeof right !== 'string') return NaN;
  const interval = left[4] === '-' ? readInstant(left) - readInstant(right) : NaN;
  if (!Number.isNaN(interval)) return interval;
  return left < right ? -1 : 1;
}

function asNumber(value: unknown): number {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && NUMBER.test(value) ? Number(value) : NaN;
}

/** Milliseconds since 1970, or NaN. A time with no zone is taken as UTC, whatever the machine's zone is. */
export function readInstant(text: string): number {
  const [, day, time = '00:00', hours = '+00', minutes = '00'] = ISO_DATE.exec(text) ?? [];
  return day === undefined ? NaN : Date.parse(`${day}T${time}${hours}:${minutes}`);
}
