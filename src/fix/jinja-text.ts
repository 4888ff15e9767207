import type { Span } from '../model/location.js';
import { tokenize, type Token } from '../sql/tokens.js';
import type { Dialect } from '../warehouses/dialect.js';

/** Unlike `JINJA_TAG`, it takes comments too, and does not end at a `}}` in a string. */
const TAG = /\{#[^]*?#\}|\{[{%](?:"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|[^"'])*?[%}]\}/g;
const IN_TAG = /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|(\w*)\s*\(|\)/g;

/** A string in a Jinja tag, with its quotes. */
export interface JinjaString extends Span {
  /** The calls that it stands in, outermost first. */
  calls: string[];
}

export function listJinjaStrings(code: string): JinjaString[] {
  return [...code.matchAll(TAG)].flatMap((tag) => {
    const calls: string[] = [];
    const parts = tag[0].startsWith('{#') ? [] : [...tag[0].matchAll(IN_TAG)];
    return parts.flatMap(({ 0: text, 1: call, index }): JinjaString | [] => {
      if (call !== undefined) calls.push(call);
      else if (text === ')') calls.pop();
      else return { start: tag.index + index, end: tag.index + index + text.length, calls: [...calls] };
      return [];
    });
  });
}

/** Text as it must be written inside that string. */
export function escapeInString(text: string, code: string, { start }: Span): string {
  return text.replaceAll(code.charAt(start), '\\$&');
}

/** The SQL tokens of a template, with no comments. Each tag is one word. */
export function tokenizeTemplate(code: string, dialect: Dialect): Token[] {
  const masked = code.replace(TAG, ({ length, 1: kind }) =>
    kind === '#' ? ' '.repeat(length) : kind === '%' ? ` ${'_'.repeat(length - 2)} ` : '_'.repeat(length),
  );
  return tokenize(masked, dialect).filter(({ kind }) => kind !== 'comment');
}
