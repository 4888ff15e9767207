import type { Dialect } from '../warehouses/dialect.js';

export interface Token {
  kind: 'comment' | 'string' | 'quoted' | 'word' | 'symbol';
  text: string;
  start: number;
}

const KINDS = ['comment', 'string', 'quoted', 'word', 'symbol'] as const;

function tokenPattern(dialect: Dialect): RegExp {
  const escaped = (mark: string): string => String.raw`${mark}(?:[^${mark}\\]|\\[^]|${mark}${mark})*${mark}`;
  const plain = (mark: string): string => `${mark}(?:[^${mark}]|${mark}${mark})*${mark}`;
  const comments = [String.raw`--.*|/\*[^]*?(?:\*/|$)`, dialect.lineComment && `${dialect.lineComment}.*`];
  const strings = [
    dialect.otherStrings,
    dialect.doubleQuotedStrings && `[rb]?${escaped('"')}`,
    dialect.backslashEscapes ? `[rb]?${escaped("'")}` : `e${escaped("'")}|${plain("'")}`,
    String.raw`\$\$[^]*?\$\$`,
  ];
  const quoted = [plain('"'), plain('`'), dialect.bracketNames && String.raw`\[(?:[^\]]|\]\])*\]`];
  const groups = [comments, strings, quoted, [String.raw`[\w$\u0080-\uffff]+`], [String.raw`\S`]];
  return new RegExp(groups.map((group) => `(${group.filter(Boolean).join('|')})`).join('|'), 'gi');
}

/** Enough of a lexer to tell names from text and comments, apart from the parser's. */
export function tokenize(sql: string, dialect: Dialect): Token[] {
  const [pattern, tokens] = [tokenPattern(dialect), [] as Token[]];
  for (let token; (token = nextToken(pattern, sql));) tokens.push(token);
  return tokens;
}

function nextToken(pattern: RegExp, sql: string): Token | undefined {
  const match = pattern.exec(sql);
  if (!match) return undefined;
  return { kind: KINDS[match.indexOf(match[0], 1) - 1] ?? 'symbol', text: match[0], start: match.index };
}

/** Whether two texts differ only in comments and layout. It stops at the first difference. */
export function hasSameTokens(one: string, other: string, dialect: Dialect): boolean {
  const [inOne, inOther] = [tokenPattern(dialect), tokenPattern(dialect)];
  const next = (pattern: RegExp, sql: string): string | undefined => {
    let token = nextToken(pattern, sql);
    while (token?.kind === 'comment') token = nextToken(pattern, sql);
    return token?.text;
  };
  for (let text; (text = next(inOne, one)) === next(inOther, other);) if (text === undefined) return true;
  return false;
}

/** The same text under any comments, layout and case of keywords and names. */
export function plainSql(sql: string, dialect: Dialect): string {
  const code = tokenize(sql, dialect).filter(({ kind }) => kind !== 'comment');
  return code.map(({ kind, text }) => (kind === 'word' ? text.toLowerCase() : text)).join(' ');
}

/** Spark's hints are written as comments, and fail on a column that is missing. */
export function wordsInHints(sql: string, dialect: Dialect): Set<string> {
  const tokens = sql.includes('/*+') ? tokenize(sql.toLowerCase(), dialect) : [];
  return new Set(
    tokens.flatMap(({ text }) => (text.startsWith('/*+') && text.match(/\w+\b(?!\s*\()/g)) || []),
  );
}
