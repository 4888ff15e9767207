import { flatMap } from '../support/lists.js';
import type { ColumnPath } from './change.js';
import type { TableName } from './dataset.js';
import type { Span } from './location.js';

const WORD = /[\p{L}\p{N}_]/u;
export const WORDS = /[\p{L}\p{N}_]+/gu;

export function unquoted(name: string): string {
  return name.replace(/["`[\]]/g, '');
}

/** A name with neither its case nor its quotes. */
export function folded(name: string): string {
  return unquoted(name).toLowerCase();
}

/** A dotted name's folded parts. */
export function splitParts(name: string | TableName): string[] {
  const parts = typeof name === 'string' ? [name] : [name.database, name.schema, name.name];
  return flatMap(parts, (part) => (part ? folded(part.trim()).split('.') : []));
}

/** Whether two names agree in every part that both give. */
export function sameTable(one: string[], other: string[]): boolean {
  const shared = Math.min(one.length, other.length);
  return shared > 0 && one.slice(-shared).join('.') === other.slice(-shared).join('.');
}

/** Whether a column as people write it is the changed one, holds it, or is a field of it. */
export function overlaps(written: string, column: ColumnPath): boolean {
  const [one, other] = [splitParts(written), column.flatMap(splitParts)];
  return one.every((part, index) => part === '*' || part === (other[index] ?? part));
}

/** Whether a name stands in a text as a word of its own. */
export function mentions(text: string, name: string): boolean {
  // A pattern with Unicode classes takes about a millisecond to compile, so there is none for each name.
  const [lower, wanted] = [text.toLowerCase(), name.toLowerCase()];
  for (let at = lower.indexOf(wanted); at >= 0 && at < lower.length; at = lower.indexOf(wanted, at + 1)) {
    if (!WORD.test(lower.charAt(at - 1) + lower.charAt(at + wanted.length))) return true;
  }
  return false;
}

/** `mentions` for one text and many names. */
export function indexWords(text: string): (name: string) => boolean {
  let words: Set<string> | undefined;
  return (name) =>
    /^\w+$/.test(name)
      ? (words ??= new Set(text.toLowerCase().match(WORDS))).has(name.toLowerCase())
      : mentions(text, name);
}

/** Each place where `mentions` finds it. */
export function findMentions(text: string, name: string): Span[] {
  return Array.from(text.matchAll(new RegExp(escapeRegExp(name), 'gi')), ({ index }) => ({
    start: index,
    end: index + name.length,
  })).filter(({ start, end }) => !WORD.test(text.charAt(start - 1) + text.charAt(end)));
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}
