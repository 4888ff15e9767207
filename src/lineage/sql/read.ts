import type { SqlParser } from './parser.js';
import type { Query, TableLookup, Unreadable } from './query.js';

export function readQuery(
  sql: string,
  warehouse: string | undefined,
  _lookup: TableLookup,
  parser: SqlParser,
): Query | Unreadable {
  const parsed = parser.parse(sql, warehouse ?? 'generic');
  return 'reason' in parsed ? parsed : { reason: 'its columns are not resolved yet' };
}
