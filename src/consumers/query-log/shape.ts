import { createHash } from 'node:crypto';
import type { Dialect } from '../../warehouses/dialect.js';
import type { TableNames } from '../sql/table-names.js';

/**
 * Gives the same key to queries that differ only in their values and comments. It runs on every row, so it is
 * one pass that stops only at those.
 */
export function shapeFinder(dialect: Dialect, tables: TableNames): (sql: string) => string {
  const string = dialect.backslashEscapes ? String.raw`'[^'\\]*(?:\\[^][^'\\]*)*'` : `'[^']*'`;
  const comment = String.raw`--.*|/\*[^]*?\*/${dialect.lineComment ? `|${dialect.lineComment}.*` : ''}`;
  const number = String.raw`\b\d+(?:\s*,\s*\d+)*\b`;
  const pattern = new RegExp(
    `"[^"]*"|\`[^\`]*\`|${string}(?:\\s*,\\s*${string})*|${comment}|(?<!\\$)${number}`,
    'g',
  );
  const mask = (part: string): string => {
    const isName = part.startsWith('`') || (part.startsWith('"') && !dialect.doubleQuotedStrings);
    if (isName || (/^['"]/.test(part) && tables.areIn(part))) return part;
    return /^['"\d]/.test(part) ? '?' : ' ';
  };
  return (sql) => createHash('sha1').update(sql.replace(pattern, mask)).digest('base64');
}
