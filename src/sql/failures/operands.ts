import { quote } from '../../model/change.js';
import { wordSet } from '../../support/maps.js';
import type { Dialect } from '../../warehouses/dialect.js';
import { DATE_PARTS } from '../plan/functions.js';
import { UNKNOWN_NAME } from '../query.js';
import type { Code } from '../respell/code.js';
import { isAliasAt, readKeyword, touchesNext, type Clause, type Fault } from './clauses.js';
import { PLAIN_CALLS } from './words.js';

/** Each word that may stand right before or after a value, in one warehouse or another. */
const BESIDE_VALUES = wordSet(`
  all and anti any apply array as asc asof asymmetric at between binary bit both by case char character cluster collate
  connect connect_by_root contained contains cross cube current default desc distinct distinctrow distribute div double
  else end escape except exclude exists fetch fill filter first following for format from full glob global grouping
  ignore ilike in inner interpolate interval into is isnull json keep last lateral leading left like local match member
  mod national natural new next normalized not notnull nulls of offset only or operator option outer approximate list keys unique over overlaps percent
  pivot placing positional preceding precision prewhere prior range regexp rename replace respect right rlike rollup row
  rows sample select semi sets settings signed similar some sort sounds start step struct symmetric table tablesample
  then ties to top totals trailing uescape unpivot unsigned value variadic varying when with within without xor zone
  group order using limit having where lambda paste`);

const NEEDS_OPERAND = /^([=<>+/|-]|and|or|when|then|else|between)$/;
const IS_NO_OPERAND = /^(,|\)|as|and|or|then|else|from|where|)$/;
const LISTS = wordSet('select group order');
const CONDITIONS = wordSet('where having qualify on');
const OF_VALUES = /^(sum|count|min|max|avg|if|where|having|on|select|by|when|then|else|[^\w"`)\]])$/;

/** The lists of values in a clause: its own, and those in brackets that can hold nothing else. */
export function listValueLists(code: Code, clause: Clause): Clause[] {
  if (!LISTS.has(clause.name) && !CONDITIONS.has(clause.name)) return [];
  const lists = [clause];
  for (const { body } of lists)
    for (const at of body) {
      if (code.word(at) !== '(') continue;
      const [before, end] = [code.word(at - 1), code.partner(at)];
      const holdsValues = OF_VALUES.test(before) || (PLAIN_CALLS.has(before) && !/cast|over/.test(before));
      if (!end || !holdsValues || before === ':') continue;
      if (!/^(select|with|from|values|table|pivot|unpivot|\()$/.test(code.word(at + 1)))
        lists.push({ name: '(', at, body: [...code.level(at + 1)], end });
    }
  // The commas and names in `struct<a int, b int>` belong to the type.
  return lists.filter(
    ({ body }) =>
      !body.some((at) => code.word(at + 1) === '<' && /^(array|struct|map|range)$/.test(code.word(at))),
  );
}

function isPlainName(code: Code, at: number): boolean {
  const word = readKeyword(code, at);
  return code.isName(at) && !BESIDE_VALUES.has(word) && !DATE_PARTS.has(word);
}

function isText(code: Code, at: number): boolean {
  return code.tokens[at]?.kind === 'string';
}

/** Two values with nothing between them, or an operator with no value after it. */
export function findOddOperand(code: Code, list: Clause, { keywordAliases }: Dialect): Fault | undefined {
  const words = list.body.map((at) => code.word(at));
  // These take bare operands, and what only a run knows may be any text.
  if (
    words.some(
      (word) => word.includes(UNKNOWN_NAME) || /^(lambda|into|apply|operator|format|settings|by)$/.test(word),
    )
  )
    return undefined;
  // So do `top 5`, `distinct on (a)` and `with differential_privacy`, before the first item.
  const start = words.slice(0, 2).some((word) => /^(top|on|with)$/.test(word)) ? words.indexOf(',') : 0;
  for (const at of start < 0 ? [] : list.body.slice(start)) {
    const word = readKeyword(code, at);
    const isLeftOpen = IS_NO_OPERAND.test(code.word(at + 1)) && code.word(at + 2) !== '.';
    if (NEEDS_OPERAND.test(word) && isLeftOpen && !code.has(at - 1, '( + )'))
      return [at, `No value follows ${quote(word)}.`];
    if (
      word === 'as' &&
      /^(,|\)|from)$/.test(code.word(at + 1)) &&
      !keywordAliases &&
      !isAliasAt(code, at + 1)
    )
      return [at, 'No name follows `as`.'];
    if (word === ',' && /^(where|having)$/.test(list.name))
      return [at, `No comma can stand in ${quote(list.name)}.`];
    const fault = at + 1 < list.end ? findMissingSeparator(code, at, list) : undefined;
    if (fault) return fault;
  }
  return undefined;
}

/** A call may be followed by a second list of arguments, but no other bracket. */
function closesOperand(code: Code, at: number): boolean {
  const opener = code.word(at) === ')' ? code.partner(at) : undefined;
  return opener !== undefined && /^(where|having|and|or|,|select)$/.test(code.word(opener - 1));
}

function findMissingSeparator(code: Code, at: number, { name, end }: Clause): Fault | undefined {
  const next = at + 1;
  const endsValue = isPlainName(code, at) || isText(code, at) || /^(\)|\]|end)$/.test(code.word(at));
  // As in `x'1f'`, or a string with three quotes.
  if (!endsValue || touchesNext(code, at)) return undefined;
  const isAlias =
    name === 'select' && code.word(at - 1) === 'as' && !/^(select|distinct|all)$/.test(code.word(at - 2));
  if (isAlias && code.word(next) === 'as') return [next, 'This item has an alias already.'];
  // `date '2024-01-31'` and `interval 1 day` are one value each.
  const startsValue =
    isPlainName(code, next) ||
    /^(case|cast)$/.test(code.word(next)) ||
    (isAlias && (isText(code, next) || DATE_PARTS.has(code.word(next)) || /^[(*-]$/.test(code.word(next)))) ||
    (code.word(next) === '(' && closesOperand(code, at));
  const mayBeAlias = name === 'select' && !isAlias;
  if (!startsValue || (mayBeAlias && (next + 1 === end || code.word(next + 1) === ','))) return undefined;
  // In `a b c`, the second is the alias of the first.
  const place = mayBeAlias && isPlainName(code, next) && isPlainName(code, next + 1) ? next + 1 : next;
  const missing = isAlias ? 'A comma' : `${CONDITIONS.has(name) ? 'An `and`' : 'A comma'} or an operator`;
  return [place, `${missing} is missing before ${quote(code.text(place))}.`];
}

/** What may come last in a `case`, before each of its words. */
const BEFORE_IN_CASE: Record<string, RegExp | undefined> = {
  when: /case|then/,
  then: /when/,
  else: /then/,
  end: /then|else/,
};

export function findOddCase(code: Code, { body }: Clause): Fault | undefined {
  const open: { at: number; last: string }[] = [];
  const unclosed = (): Fault | undefined => open[0] && [open[0].at, 'A `case` has no `end`.'];
  for (const at of body) {
    const [word, inner] = [readKeyword(code, at), open.at(-1)];
    if (word.includes(UNKNOWN_NAME)) return undefined;
    if (word === 'case' && !IS_NO_OPERAND.test(code.word(at + 1))) open.push({ at, last: word });
    if (!inner && word === 'then' && body.some((each) => code.word(each) === 'when'))
      return [at, 'This `then` is in no `case`.'];
    if (!inner) continue;
    if (word === ',')
      return BEFORE_IN_CASE[code.word(at + 1)] ? [at, 'No comma can stand within a `case`.'] : unclosed();
    const before = BEFORE_IN_CASE[word];
    // Some warehouses let a column be called `end`.
    if (!before || (word === 'end' && NEEDS_OPERAND.test(code.word(at - 1)))) continue;
    if (!before.test(inner.last))
      return [at, `${quote(word)} cannot follow ${quote(inner.last)} in a ${quote('case')}.`];
    inner.last = word;
    if (word === 'end') open.pop();
  }
  return body.some((at) => code.word(at) === 'when') ? unclosed() : undefined;
}
