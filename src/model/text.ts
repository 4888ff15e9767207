import { hash } from 'node:crypto';
import { quote } from './change.js';

/** Stands for a long text in a finding's identity. */
export function fingerprint(text: string): string {
  return hash('sha256', text).slice(0, 16);
}

/** "`a`, `b` and `c`". */
export function quoteAll(names: string[]): string {
  const quoted = names.map(quote);
  return quoted.length < 2 ? quoted.join('') : `${quoted.slice(0, -1).join(', ')} and ${quoted.at(-1) ?? ''}`;
}

/** A value from YAML, as its author would recognise it. */
export function asWritten(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value ?? null);
}

/** Words for people, which wrapping and the way that accents are stored do not change. */
export function prose(text: string): string {
  return text.normalize().replace(/\s+/g, ' ').trim();
}

export function shorten(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}
