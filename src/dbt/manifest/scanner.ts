/**
 * Checks JSON without building it. Each function takes the offset at which something starts and returns
 * the offset after it, or the complement (`~offset`) of the first byte that is wrong.
 *
 * This is the hottest code in a run. The data must be followed by `PADDING` zero bytes, which are wrong
 * anywhere in JSON, so that no loop needs a bounds check.
 */
export const PADDING = 4;
export const MAX_DEPTH = 256;

const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const BACKSLASH = 0x5c;
const MINUS = 0x2d;
const ZERO = 0x30;

const toSet = (characters: string): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(characters.includes(String.fromCharCode(byte))));
const SHORT_ESCAPES = toSet('"\\/bfnrt');
const HEX_DIGITS = toSet('0123456789abcdefABCDEF');

export class TooDeep extends Error {}

export function skipSpace(data: DataView, at: number): number {
  for (; ; at++) {
    const byte = data.getUint8(at);
    if (byte > 0x20 || (byte !== 0x20 && byte !== 0x0a && byte !== 0x0d && byte !== 0x09)) return at;
  }
}

export function skipString(data: DataView, at: number): number {
  if (data.getUint8(at) !== QUOTE) return ~at;
  at++;
  for (;;) {
    // Four bytes at a time: the lowest bit set in `stops` is in the first quote, backslash or control byte.
    const word = data.getInt32(at, true);
    const quoteOrControl = ((word ^ 0x02020202) - 0x21212121) | 0;
    const backslash = ((word ^ 0x5c5c5c5c) - 0x01010101) | 0;
    const stops = (quoteOrControl | backslash) & ~word & 0x80808080;
    if (stops === 0) {
      at += 4;
      continue;
    }
    at += (31 - Math.clz32(stops & -stops)) >> 3;
    const byte = data.getUint8(at);
    if (byte === QUOTE) return at + 1;
    if (byte !== BACKSLASH) return ~at;
    at = SHORT_ESCAPES[data.getUint8(at + 1)] ? at + 2 : skipUnicodeEscape(data, at + 1);
    if (at < 0) return at;
  }
}

/** Told where the key and the value of each of an object's own members start. */
export type MemberListener = (key: number, value: number) => void;

/** Also takes `NaN`, `Infinity` and `-Infinity`, which Python writes. */
export function skipValue(data: DataView, at: number, onMember?: MemberListener): number {
  /** The byte that closes each open object or list. */
  const closers: number[] = [];
  let depth = 0;
  let closer = 0;
  for (;;) {
    if (closer === CLOSE_OBJECT) {
      const key = at;
      at = skipString(data, at);
      if (at < 0) return at;
      at = skipSpace(data, at);
      if (data.getUint8(at) !== COLON) return ~at;
      at = skipSpace(data, at + 1);
      if (depth === 1) onMember?.(key, at);
    }
    const first = data.getUint8(at);
    if (first === OPEN_OBJECT || first === OPEN_LIST) {
      if (depth === MAX_DEPTH) throw new TooDeep();
      closers[depth++] = closer;
      closer = first === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_LIST;
      at = skipSpace(data, at + 1);
      if (data.getUint8(at) !== closer) continue;
    } else {
      at = first === QUOTE ? skipString(data, at) : skipScalar(data, at, first);
      if (at < 0 || depth === 0) return at;
      at = skipSpace(data, at);
    }
    while (data.getUint8(at) === closer) {
      if (--depth === 0) return at + 1;
      closer = closers[depth] ?? 0;
      at = skipSpace(data, at + 1);
    }
    if (data.getUint8(at) !== COMMA) return ~at;
    at = skipSpace(data, at + 1);
  }
}

function skipUnicodeEscape(data: DataView, at: number): number {
  if (data.getUint8(at) !== 0x75) return ~at;
  for (let digit = at + 1; digit <= at + 4; digit++) if (!HEX_DIGITS[data.getUint8(digit)]) return ~digit;
  return at + 5;
}

function skipScalar(data: DataView, at: number, first: number): number {
  if (first === 0x6e) return skipWord(data, at, 'null');
  if (first === 0x74) return skipWord(data, at, 'true');
  if (first === 0x66) return skipWord(data, at, 'false');
  if (first === 0x4e) return skipWord(data, at, 'NaN');
  if (first === MINUS) at++;
  return data.getUint8(at) === 0x49 ? skipWord(data, at, 'Infinity') : skipUnsigned(data, at);
}

function skipWord(data: DataView, at: number, word: string): number {
  for (let index = 1; index < word.length; index++) {
    if (data.getUint8(at + index) !== word.charCodeAt(index)) return ~(at + index);
  }
  return at + word.length;
}

export function skipUnsigned(data: DataView, at: number): number {
  at = data.getUint8(at) === ZERO ? at + 1 : skipDigits(data, at);
  if (at >= 0 && data.getUint8(at) === 0x2e) at = skipDigits(data, at + 1);
  if (at < 0 || (data.getUint8(at) | 0x20) !== 0x65) return at;
  const sign = data.getUint8(at + 1);
  return skipDigits(data, sign === MINUS || sign === 0x2b ? at + 2 : at + 1);
}

function skipDigits(data: DataView, start: number): number {
  let at = start;
  while (data.getUint8(at) >= ZERO && data.getUint8(at) <= ZERO + 9) at++;
  return at === start ? ~at : at;
}
