import { wordSet } from '../../support/maps.js';
import type { Code } from '../respell/code.js';

/** One clause of a query, as positions of tokens. */
export interface Clause {
  /** Such as `select`, `group` or `join`. */
  name: string;
  at: number;
  /** What follows its keywords, less what stands within brackets. */
  body: number[];
  /** The position after its last token. */
  end: number;
}

/** A fault in the tokens, and the position of the one at which it is shown. */
export type Fault = [at: number, message: string];

export const SET_OPERATORS = wordSet('union intersect except minus');
const STARTS = new Set([
  ...SET_OPERATORS,
  ...wordSet(
    'select from join on using where group having qualify window order limit for prewhere start connect',
  ),
]);
const OTHER_FROM = /((is|not) distinct|fill|system_time) from|from (first|last) (over|ignore|respect)/;
const STARTS_WITH_BY = wordSet('group order');

/** Whether a keyword after `as` is the alias, and does not go on with the query. */
export function isAliasAt(code: Code, at: number): boolean {
  const isWhole = code.word(at) !== 'from' || /^(,|\)|from|)$/.test(code.word(at + 1));
  const startsList = /^(select|distinct|all)$/.test(code.word(at - 2));
  return code.word(at - 1) === 'as' && code.isName(at) && isWhole && !startsList;
}

export function touchesNext(code: Code, at: number): boolean {
  return code.tokens[at + 1]?.start === (code.tokens[at]?.start ?? 0) + code.text(at).length;
}

/** The word at a position, unless it is there as a name. */
export function readKeyword(code: Code, at: number): string {
  const [before, after] = [code.word(at - 1), code.word(at + 1)];
  // Not `1. as x`, `then .5` or `from ..t`.
  const isInPath =
    (before === '.' && !/^\d+$/.test(code.word(at - 2))) || (after === '.' && touchesNext(code, at));
  const isName =
    isInPath || /^[:@]$/.test(before) || isAliasAt(code, at) || (after === ':' && code.word(at + 2) !== ':');
  return isName ? '' : code.word(at);
}

function startsClause(code: Code, at: number): boolean {
  if (!STARTS.has(code.word(at))) return false;
  const [word, before] = [readKeyword(code, at), code.word(at - 1)];
  if (STARTS_WITH_BY.has(word)) return code.word(at + 1) === 'by';
  if (word === 'start') return code.word(at + 1) === 'with';
  if (word === 'except') return before !== '*';
  if (word === 'on') return before !== 'distinct' && !code.has(at - 2, 'by name');
  if (word === 'from')
    return !OTHER_FROM.test([-2, -1, 0, 1, 2].map((step) => code.word(at + step)).join(' '));
  return word !== '';
}

/** The clauses of each query and subquery, without parsing them. */
export function listQueries(code: Code): Clause[][] {
  const starts = [...code.tokens.keys()].filter(
    (at) => (at === 0 || code.word(at - 1) === '(') && /^(select|with)$/.test(code.word(at)),
  );
  return starts.flatMap((start) => {
    const clauses: Clause[] = [];
    for (const at of code.level(start)) {
      const last = clauses.at(-1);
      // After a pipe, any clause may follow any other.
      if (code.has(at, '| >') || code.has(at, '- > > select') || code.has(at, '- > > with')) return [];
      if (!last || startsClause(code, at)) clauses.push({ name: code.word(at), at, body: [], end: at + 1 });
      else {
        last.end = at + 1;
        if (!STARTS_WITH_BY.has(last.name) || at > last.at + 1) last.body.push(at);
      }
    }
    return [clauses];
  });
}
