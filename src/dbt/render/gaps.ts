import { allowText } from '../../jinja/limits.js';
import { NotKnown, Unknown, type Text } from '../../jinja/values.js';
import { fingerprint } from '../../model/text.js';
import { UNKNOWN_NAME } from '../../sql/query.js';
import { tokenize } from '../../sql/tokens.js';
import type { Dialect } from '../../warehouses/dialect.js';

const GAP = '\0';
const FILLER = 'unknown';

/** SQL in which a string can name a column or a table. */
const STRINGS_ARE_NAMES =
  /\b(?:identifier|columns|query|query_table|table|get|get_path|get_ignore_case|struct_extract|named_struct)\s*\(|pivot\b|\*\s*(?:not\s+)?(?:i?like|glob|similar)\b/i;
const NAME_POSITION = /(?:[\w)\]"`]\[|\.|\b(?:as|from|join)\s)\s*$/i;

/**
 * Turns text with unknown gaps into SQL, if no gap can name a column. One can not inside a comment or a plain string,
 * given that its value does not break out of the quotes that the author put round it.
 */
export function fillGaps(text: Text, dialect: Dialect, isSketch = false): string {
  if (typeof text === 'string') return text;
  const parts = text.form.parts ?? [text];
  const gaps = parts.filter((part) => part instanceof Unknown);
  const sql = parts.map((part) => (part instanceof Unknown ? GAP : part.replaceAll(GAP, ' '))).join('');
  const tokens = tokenize(sql, dialect);
  const words = tokens.filter(({ kind }) => kind === 'word' || kind === 'symbol');
  const stringsAreNames = STRINGS_ARE_NAMES.test(words.map((word) => word.text).join(' '));
  /** What stands before the token, less its comments and the insides of its strings. */
  let code = '';
  let [next, end] = [0, 0];

  const filled = tokens.map(({ kind, text: written, start }) => {
    const space = sql.slice(end, start);
    end = start + written.length;
    code += space;
    const result = written.replaceAll(GAP, () => {
      const gap = gaps[next++] ?? text;
      allowText(sql.length);
      const isValue = kind === 'string' && !written.startsWith('$') && !stringsAreNames;
      if (isSketch && kind !== 'symbol') return UNKNOWN_NAME;
      if (kind === 'comment' || (isValue && !NAME_POSITION.test(code.slice(-200))))
        return `${FILLER}${digitsFor(gap)}`;
      const { substitute } = gap.form;
      if (kind === 'symbol' && substitute?.fits(code, sql.slice(end, end + 1)))
        return substitute.sql + (substitute.isNumber ? digitsFor(gap) : '');
      if (isSketch) return UNKNOWN_NAME;
      throw new NotKnown(gap.origin);
    });
    code += kind === 'comment' ? ' ' : kind === 'string' || kind === 'quoted' ? "''" : written;
    return space + result;
  });
  return filled.join('') + sql.slice(end);
}

/** So that one unknown value in place of another still shows as an edit. */
function digitsFor({ key }: Unknown): string {
  return String(parseInt(fingerprint(key).slice(0, 7), 16));
}
