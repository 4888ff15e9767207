import { UNKNOWN_NAME } from '../../sql/query.js';
import type { Token } from '../../sql/tokens.js';
import { wordSet } from '../../support/maps.js';

const BEFORE_VALUE = wordSet('= < > like ilike in between limit offset interval');
const BEFORE_TABLE = wordSet('from join');
const BEFORE_COLUMN = wordSet('select where on or when then else having qualify by');
/** How many tokens back a placeholder's part in the query is looked for. */
const MOST_TOKENS = 40;

/** Whether a template's placeholder stands where a column may, and not for a value, a table or an alias. */
export function hasUnknownColumn(tokens: Token[]): boolean {
  return tokens.some(
    ({ kind, text }, index) =>
      kind !== 'string' &&
      text.includes(UNKNOWN_NAME) &&
      tokens[index + 1]?.text !== '.' &&
      mayBeColumn(tokens.slice(Math.max(0, index - MOST_TOKENS), index).map((it) => it.text.toLowerCase())),
  );
}

function mayBeColumn(before: string[]): boolean {
  if (before.at(-1) === 'as') return false;
  let isAfterAnd = false;
  for (const word of before.toReversed()) {
    if (BEFORE_VALUE.has(word)) return isAfterAnd ? word !== 'between' : before.at(-1) === '.';
    // After a table's name it may be a whole clause.
    if (BEFORE_TABLE.has(word)) return isAfterAnd || !/^(from|join|[.,(-])$/.test(before.at(-1) ?? '');
    if (BEFORE_COLUMN.has(word) || (word === 'and' && isAfterAnd)) return true;
    isAfterAnd ||= word === 'and';
  }
  return true;
}
