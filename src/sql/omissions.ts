import type { Fields } from '../support/json.js';
import { DATE_PARTS } from './plan/functions.js';
import { isNoise, literalOf } from './plan/tree.js';
import type { Token } from './tokens.js';

/** Words that the grammar uses up, and that a column may be called all the same. */
const KEYWORDS = new Set(
  `all and any array as asc at between bigint bool boolean by bytes case char character cross current decimal
  default desc distinct double else end escape except exclude exists false fetch filter first float following for
  format from full group groups having ignore ilike in include inner int integer interval into is join json jsonb key
  last lateral leading left like limit local map max name natural next no not null nulls number numeric object of
  offset on only or order ordinality outer over partition percent pivot preceding precision qualify range real
  recursive rename replace respect right row rows sample select sets smallint some string struct system table text then
  ties timestamp timestamptz to top trailing true unbounded union unknown unpivot using uuid value values varchar
  variant varying version view when where window with within without zone`.split(/\s+/),
);

const NAMING_KEYS = new Set(['name', 'alias', 'column_aliases', 'this', 'fields', 'collation']);

export interface Omissions {
  /** Names that the text has more often than the tree. */
  names: Set<string>;
  hasLostQuery: boolean;
}

/** The parser skips some things without a word. This compares its tree with the text, to see what. */
export function findOmissions(tokens: Token[], tree: unknown): Omissions {
  const counts = new Map<string, number>();
  const count = (name: string, by: number): void => void counts.set(name, (counts.get(name) ?? 0) + by);
  let selects = 0;

  const code = tokens.filter((token) => token.kind !== 'comment');
  for (const [index, { kind, text }] of code.entries()) {
    const word = text.toLowerCase();
    if (kind === 'quoted') for (const part of word.slice(1, -1).split('.')) count(part, 1);
    if (kind !== 'word' || /^\d/.test(word)) continue;
    if (word === 'select' && code[index - 1]?.text !== '.') selects++;
    if (!KEYWORDS.has(word) && !DATE_PARTS.has(word) && !/^[('"]/.test(code[index + 1]?.text ?? ''))
      count(word, 1);
  }

  const pending = [tree];
  while (pending.length > 0) {
    const node = pending.pop() as Fields;
    if (node.select) selects--;
    for (const name of jsonPathOf(node)) count(name, -1);
    // A function's name is not counted in the text either.
    const holdsNames = !node.args || node.no_parens;
    for (const key in node) {
      const child = node[key];
      if (!child || isNoise(key)) continue;
      if (holdsNames && NAMING_KEYS.has(key)) for (const name of namesIn(child)) count(name, -1);
      if (typeof child === 'object') pending.push(child);
    }
  }
  const names = new Set([...counts].filter(([, left]) => left > 0).map(([name]) => name));
  return { names, hasLostQuery: selects > 0 };
}

/** `v:a.b` keeps its path as text, where a name in brackets is a column. */
function jsonPathOf(node: Fields): string[] {
  const path = node.variant_extract ? literalOf(node.expression, 'string') : undefined;
  return path === undefined ? [] : namesIn(path.replace(/\[[^\]]*\]/g, ''));
}

function namesIn(value: unknown): string[] {
  if (typeof value === 'string') return value.toLowerCase().split('.');
  return Array.isArray(value) ? value.flatMap(namesIn) : [];
}
