import type { Token } from '../../sql/tokens.js';
import { toMap, wordSet } from '../../support/maps.js';

/** A statement of any kind, as queries that read the same columns. */
export interface Rewritten {
  queries: string[];
  /** The part of it that no query stands for. */
  rest: string;
  /** The rest can use only the columns that it names. */
  isUpkeep?: boolean;
}

/** A token, with how deep in brackets and CASEs it stands. */
export interface Word extends Token {
  word: string;
  depth: number;
}

/** They use no column, even one that they name. */
const READS_NO_COLUMNS = wordSet('analyse analyze comment deny desc describe grant revoke show use vacuum');
/** They keep a table in order, and use only the columns that they name. */
const UPKEEP = wordSet(
  'alter cache cluster drop fsck lock msck optimize refresh reindex reorg repair restore truncate uncache undrop unlock',
);
const CREATES_UPKEEP = /^create (\w+ ){0,3}(index|statistics|stream) /i;
/** What makes a table like another, whatever its columns. */
const COPIES =
  /^create (?:\w+ ){0,4}?(?:if not exists )?[^\s(]+ (?:\( ?|shallow |deep )?(?:clone|copy|like) ([^\s(),]+)/i;
const CLOSERS = toMap({ '(': ')', '[': ']', case: 'end' });
const VERBS = ['select', 'insert', 'update', 'delete', 'merge'];

export function isHousekeeping(first: Word | undefined): boolean {
  return first !== undefined && (READS_NO_COLUMNS.has(first.word) || UPKEEP.has(first.word));
}

/** `tokens` hold no comments. */
export function rewriteAsQueries(tokens: Token[]): Rewritten {
  const words = withDepths(tokens);
  const first = words[0]?.word ?? '';
  if (READS_NO_COLUMNS.has(first)) {
    // The `select` of a grant is a privilege.
    const body = /^(grant|revoke|deny)$/.test(first) ? cutAt(words, 'to', 'from')[1].slice(1) : words;
    return { ...queriesWithin(body), rest: '' };
  }
  const opening = joinTokens(words.slice(0, 40));
  if (UPKEEP.has(first) || CREATES_UPKEEP.test(opening)) return { ...queriesWithin(words), isUpkeep: true };
  const [, copied] = (!words.some(({ word }) => word === 'select') && COPIES.exec(opening)) || [];
  if (copied) return { queries: [`select 1 from ${copied}`], rest: '' };
  const [before, from] = cutAt(words, ...VERBS);
  const verb = from[0]?.word ?? 'select';
  if (verb === 'select' || (verb === 'insert' && first !== 'with')) return queriesWithin(words);
  const body = from.slice(1);
  const rewrite = { update: fromUpdate, delete: fromDelete, merge: fromMerge }[verb];
  const { queries, rest } = rewrite ? { queries: rewrite(body), rest: '' } : queriesWithin(body);
  if (first === 'with') return { queries: queries.map((query) => `${joinTokens(before)} ${query}`), rest };
  // What stands before it may be the condition of a script's IF.
  const condition = queriesWithin(before);
  return { queries: [...condition.queries, ...queries], rest: condition.rest };
}

export function withDepths(tokens: Token[]): Word[] {
  const open: string[] = [];
  return tokens.map(({ kind, text, start }) => {
    const word = text.toLowerCase();
    if (word === open.at(-1)) open.pop();
    const { length: depth } = open;
    const closer = CLOSERS.get(word);
    if (closer) open.push(closer);
    return { kind, text, start, word, depth };
  });
}

/** Tokens that touched still do, as in `<=` and `my-project`. */
export function joinTokens(tokens: Token[]): string {
  return tokens
    .map(({ text, start }, index) => {
      const last = tokens[index - 1];
      return last && last.start + last.text.length < start ? ` ${text}` : text;
    })
    .join('');
}

/** Splits before the first of these words that stands outside all brackets. */
function cutAt(words: Word[], ...wanted: string[]): [Word[], Word[]] {
  const index = words.findIndex(({ word, depth }) => depth === 0 && wanted.includes(word));
  return index < 0 ? [words, []] : [words.slice(0, index), words.slice(index)];
}

/** The same, without the word itself. */
function around(words: Word[], wanted: string): [Word[], Word[]] {
  const [before, after] = cutAt(words, wanted);
  return [before, after.slice(1)];
}

function splitAt(words: Word[], separator: string): Word[][] {
  const parts: Word[][] = [[]];
  for (const each of words) {
    if (each.depth === 0 && each.word === separator) parts.push([]);
    else parts.at(-1)?.push(each);
  }
  return parts;
}

/** Each outermost query, as in `create table … as`, `insert`, `copy into` or a script's `if`. */
function queriesWithin(all: Word[]): Rewritten {
  const words = /^with no schema binding$/i.test(joinTokens(all.slice(-4))) ? all.slice(0, -4) : all;
  const queries: string[] = [];
  const rest: Word[] = [];
  for (let index = 0, start = words[0]; start; start = words[index]) {
    const { depth } = start;
    const isQuery = startsQuery(words, index);
    let end = index + 1;
    while (isQuery && (words[end]?.depth ?? -1) >= depth) end++;
    if (isQuery) queries.push(joinTokens(words.slice(index, end)));
    else rest.push(start);
    index = end;
  }
  return { queries, rest: joinTokens(rest) };
}

export function startsQuery(words: Word[], index: number): boolean {
  const [first, second, third = ''] = words.slice(index, index + 3).map(({ word }) => word);
  if (first === 'select' || (index === 0 && (first === '(' || first === 'from'))) return true;
  return first === 'with' && second !== '(' && (second === 'recursive' || third === 'as' || third === '(');
}

function select(items: Word[][], tables: Word[][], ending = ''): string {
  const list = (parts: Word[][]): string =>
    parts
      .filter((part) => part.length > 0)
      .map(joinTokens)
      .join(', ');
  return `select ${list(items) || '1'} from ${list(tables)} ${ending}`;
}

/** The columns on the left of `a = x, b = y` belong to the table that is written, whatever else is read. */
function assignments(words: Word[]): { written: Word[][]; values: Word[][] } {
  const pairs = splitAt(words, ',').map((each) => around(each, '='));
  return { written: pairs.map(([left]) => left), values: pairs.map(([, right]) => right) };
}

function fromUpdate(words: Word[]): string[] {
  const [body, returned] = around(words, 'returning');
  const [head, where] = cutAt(body, 'where');
  const [table, change] = around(head, 'set');
  const [list, others] = around(change, 'from');
  const { written, values } = assignments(list);
  return [select([...values, returned], [table, others], joinTokens(where)), select(written, [table])];
}

function fromDelete(words: Word[]): string[] {
  const [body, returned] = around(words, 'returning');
  const [head, where] = cutAt(body, 'where');
  const [bare, afterFrom] = around(head, 'from');
  return [select([returned], around(afterFrom.length > 0 ? afterFrom : bare, 'using'), joinTokens(where))];
}

function fromMerge(words: Word[]): string[] {
  const [head = [], ...clauses] = splitAt(words[0]?.word === 'into' ? words.slice(1) : words, 'when');
  const [table, joined] = around(head, 'using');
  const parts = clauses.map((clause) => {
    const [condition, action] = around(clause, 'then');
    const { written, values } = mergeAction(action);
    return { written, values: [around(condition, 'and')[1], ...values] };
  });
  // `update set *`, `insert *` and `insert row` take every column.
  const takesAll = clauses.some((clause) => /\b(set|insert) ?(\*|row\b|all\b)/i.test(joinTokens(clause)));
  return [
    select(
      parts.flatMap(({ values }) => values),
      [table],
      `join ${joinTokens(joined)}`,
    ),
    select(
      parts.flatMap(({ written }) => written),
      [table],
    ),
    ...(takesAll ? [`select * from ${joinTokens(table)} join ${joinTokens(joined)}`] : []),
  ];
}

function mergeAction([verb, ...words]: Word[]): ReturnType<typeof assignments> {
  if (verb?.word === 'update') return assignments(around(words, 'set')[1]);
  const inBrackets = (list: Word[]): Word[][] => [list[0]?.word === '(' ? list.slice(1, -1) : []];
  const [columns, values] = around(words, 'values');
  return { written: inBrackets(columns), values: inBrackets(values) };
}
