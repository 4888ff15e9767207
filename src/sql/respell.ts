import { LIKE_MARK } from './plan/star.js';
import type { Token } from './tokens.js';

interface Respelling {
  /** How many tokens it replaces. */
  length: number;
  text: string;
}

/** The same query without comments, and with the forms that the parser refuses put in a way that it takes. */
export function respell(tokens: Token[]): string {
  const code = tokens.filter((token) => token.kind !== 'comment');
  const texts = code.map((token) => token.text);
  let result = '';
  let end = 0;
  let index = 0;
  for (let token = code[0]; token; token = code[index]) {
    const edit = trailingComma(texts, index) ??
      starLike(texts, index) ??
      typedColumns(texts, index) ?? { length: 1, text: token.text };
    result += (token.start > end ? ' ' : '') + edit.text;
    index += edit.length;
    const last = code[index - 1] ?? token;
    end = last.start + last.text.length;
  }
  return result;
}

/** `(select a, )`, which BigQuery, Snowflake and DuckDB allow. */
function trailingComma(texts: string[], index: number): Respelling | undefined {
  return texts[index] === ',' && texts[index + 1] === ')' ? { length: 1, text: '' } : undefined;
}

/** `* ilike '%id'` */
function starLike(texts: string[], index: number): Respelling | undefined {
  const [star, operator = '', pattern = ''] = texts.slice(index, index + 3);
  if (star !== '*' || !/^i?like$/i.test(operator) || !/^'[^'"]*'$/.test(pattern)) return undefined;
  return { length: 3, text: `* exclude ("${LIKE_MARK}${pattern.slice(1, -1)}")` };
}

/** Postgres's `json_to_record(…) as x(a int, b text)`, without the types. */
function typedColumns(texts: string[], index: number): Respelling | undefined {
  if (texts[index] !== '(') return undefined;
  const before = texts.slice(Math.max(0, index - 3), index).join(' ');
  const after = texts.slice(index + 1, index + 3).join(' ');
  if (!/^\) as \w+$/i.test(before) || !/^(\w+|".*") [a-z]\w*$/i.test(after)) return undefined;
  const { length, heads } = groupAt(texts, index);
  // In `cast(f(x) as struct(a int))` the list is a type.
  return /\b(struct|row|union|object|map)$/i.test(before)
    ? undefined
    : { length, text: `(${heads.join(', ')})` };
}

/** The bracketed list that opens at `start`: its length, and the first token of each item. */
function groupAt(texts: string[], start: number): { length: number; heads: string[] } {
  const heads: string[] = [];
  let depth = 0;
  let index = start;
  do {
    const text = texts[index++];
    depth += Number(text === '(') - Number(text === ')');
    if (depth === 1 && (text === '(' || text === ',')) heads.push(texts[index] ?? '');
  } while (depth > 0 && index < texts.length);
  return { length: index - start, heads };
}
