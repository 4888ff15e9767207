import type { Dialect } from './dialect.js';

export interface Token {
  kind: 'comment' | 'string' | 'quoted' | 'word' | 'symbol';
  text: string;
  start: number;
}

const KINDS = ['comment', 'string', 'quoted', 'word', 'symbol'] as const;

function patternOf({ name, backslashEscapes }: Dialect): RegExp {
  const escaped = (mark: string): string => String.raw`${mark}(?:[^${mark}\\]|\\[^]|${mark}${mark})*${mark}`;
  const plain = (mark: string): string => `${mark}(?:[^${mark}]|${mark}${mark})*${mark}`;
  const doubleQuotesText = name === 'bigquery' || name === 'databricks';
  const comments = [
    String.raw`--.*|/\*[^]*?(?:\*/|$)`,
    name === 'bigquery' && '#.*',
    name === 'snowflake' && '//.*',
  ];
  const strings = [
    name === 'bigquery' && `r?'''[^]*?'''|r?"""[^]*?"""`,
    name === 'databricks' && `r'[^']*'|r"[^"]*"`,
    doubleQuotesText && `[rb]?${escaped('"')}`,
    backslashEscapes ? `[rb]?${escaped("'")}` : `e${escaped("'")}|${plain("'")}`,
    String.raw`\$\$[^]*?\$\$`,
  ];
  const quoted = [plain('"'), plain('`'), name === 'tsql' && String.raw`\[[^\]]*\]`];
  const groups = [comments, strings, quoted, [String.raw`[\w$\u0080-\uffff]+`], [String.raw`\S`]];
  return new RegExp(groups.map((group) => `(${group.filter(Boolean).join('|')})`).join('|'), 'gi');
}

/** Enough of a lexer to tell names from text and comments, apart from the parser's. */
export function tokenize(sql: string, dialect: Dialect): Token[] {
  return Array.from(sql.matchAll(patternOf(dialect)), (match) => ({
    kind: KINDS[match.indexOf(match[0], 1) - 1] ?? 'symbol',
    text: match[0],
    start: match.index,
  }));
}
