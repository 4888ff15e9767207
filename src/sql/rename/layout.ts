import type { SpanEdit } from '../../model/edit.js';
import type { Span } from '../../model/location.js';
import type { Token } from '../tokens.js';

export function tokenSpan({ start, text }: Token): Span {
  return { start, end: start + text.length };
}

export function insertAt(at: number, text: string): SpanEdit {
  return { start: at, end: at, text };
}

/** In capitals if the last SELECT before this offset is. */
export function writeKeyword(word: string, tokens: Token[], offset = Infinity): string {
  const select = tokens.findLast(({ start, text }) => start < offset && text.toLowerCase() === 'select');
  return select?.text === 'SELECT' ? word.toUpperCase() : word;
}

/** The furthest token in one direction, short of a word that ends the search or of the brackets round it. */
export function findEdge(tokens: Token[], index: number, step: 1 | -1, stop?: RegExp): number {
  let [at, depth] = [index, 0];
  for (let next; (next = tokens[at + step]?.text); at += step) {
    depth += step * (Number('(['.includes(next)) - Number(')]'.includes(next)));
    if (depth < 0 || (depth === 0 && stop?.test(next))) break;
  }
  return at;
}
