import { LIKE_MARK } from './plan/star.js';
import type { Token } from './tokens.js';

interface Edit {
  /** How many tokens it replaces. */
  length: number;
  text: string;
}

/** The same query without comments, and without the forms that the parser refuses but can be told another way. */
export function respell(tokens: Token[]): string {
  const code = tokens.filter((token) => token.kind !== 'comment');
  let result = '';
  let end = 0;
  for (let index = 0; index < code.length;) {
    const token = code[index];
    if (!token) break;
    const { length, text } = starLike(code, index) ?? { length: 1, text: token.text };
    result += (token.start > end ? ' ' : '') + text;
    index += length;
    const last = code[index - 1] ?? token;
    end = last.start + last.text.length;
  }
  return result;
}

function starLike(code: Token[], index: number): Edit | undefined {
  const [star, operator, pattern] = code.slice(index, index + 3);
  if (
    star?.text !== '*' ||
    !/^i?like$/i.test(operator?.text ?? '') ||
    !/^'[^'"]*'$/.test(pattern?.text ?? '')
  ) {
    return undefined;
  }
  return { length: 3, text: `* exclude ("${LIKE_MARK}${pattern?.text.slice(1, -1)}")` };
}
