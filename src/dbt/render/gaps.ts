import { allowText } from '../../jinja/limits.js';
import { NotKnown, type Text, Unknown } from '../../jinja/values.js';

const GAP = '\0';
const FILLER = 'unknown';

/** Where a backslash escapes a quote, and where double quotes make a string. */
const BACKSLASH = new Set([
  'bigquery',
  'snowflake',
  'redshift',
  'databricks',
  'spark',
  'clickhouse',
  'mysql',
]);
const DOUBLE_QUOTED = new Set(['bigquery', 'databricks', 'spark']);

/** SQL in which a string can name a column or a table. */
const STRINGS_ARE_NAMES =
  /\b(?:identifier|columns|query|query_table|table|get|get_path|get_ignore_case|struct_extract|named_struct)\s*\(|pivot\b|\*\s*(?:not\s+)?(?:i?like|glob|similar)\b/i;
const NAME_POSITION = /(?:[\w)\]"`]\[|\.|\b(?:as|from|join)\s)\s*$/i;

/**
 * Turns text with unknown gaps into SQL, if no gap can name a column. One can not inside a comment or a plain string,
 * given that its value does not break out of the quotes that the author put round it.
 */
export function fillGaps(text: Text, warehouse = ''): string {
  if (typeof text === 'string') return text;
  const parts = text.form.parts ?? [text];
  const gaps = parts.filter((part) => part instanceof Unknown);
  const sql = parts.map((part) => (part instanceof Unknown ? GAP : part.replaceAll(GAP, ' '))).join('');
  const pieces = sql.split(quotedOrComment(warehouse));
  const stringsAreNames = STRINGS_ARE_NAMES.test(pieces.filter((_, index) => index % 2 === 0).join(' '));
  let code = '';
  let next = 0;

  const filled = pieces.map((piece, index) => {
    const isCode = index % 2 === 0;
    const isComment = !isCode && /^[-/#]/.test(piece);
    const isString =
      !isCode && (piece.startsWith("'") || (piece.startsWith('"') && DOUBLE_QUOTED.has(warehouse)));
    const result = piece.replaceAll(GAP, (_, offset: number) => {
      const gap = gaps[next++] ?? text;
      allowText(sql.length);
      if (isComment || (isString && !stringsAreNames && !NAME_POSITION.test(code.slice(-200)))) return FILLER;
      const { standIn } = gap.form;
      if (isCode && standIn?.fits(code + piece.slice(0, offset), piece.slice(offset + 1))) return standIn.sql;
      throw new NotKnown(gap.origin);
    });
    code += isCode ? piece : isComment ? ' ' : "''";
    return result;
  });
  return filled.join('');
}

function quotedOrComment(warehouse: string): RegExp {
  const quoted = (mark: string, escapes: boolean): string =>
    escapes ? String.raw`${mark}[^${mark}\\]*(?:\\[^][^${mark}\\]*)*${mark}` : `${mark}[^${mark}]*${mark}`;
  const forms = [
    String.raw`--[^\n]*|/\*[^]*?(?:\*/|$)`,
    ...(warehouse === 'bigquery'
      ? [String.raw`#[^\n]*|'''[^]*?'''|"""[^]*?"""`]
      : [String.raw`\$\$[^]*?\$\$`]),
    ...(warehouse === 'snowflake' ? [String.raw`//[^\n]*`] : []),
    ...(BACKSLASH.has(warehouse) ? [] : [String.raw`\b[eE]${quoted("'", true)}`]),
    quoted("'", BACKSLASH.has(warehouse)),
    quoted('"', DOUBLE_QUOTED.has(warehouse)),
    quoted('`', false),
  ];
  return new RegExp(`(${forms.join('|')})`);
}
