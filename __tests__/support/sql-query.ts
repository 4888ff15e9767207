import type { Query } from '../../src/sql/query.js';
import { readQuery } from '../../src/sql/read.js';
import { openSqlParser } from '../../src/sql/parser/open.js';

const parser = openSqlParser();

type Columns = Record<string, string[]>;

/** Every table is known by its own name; only those in `columns` have known columns. */
export function tryRead(warehouse: string | undefined, sql: string, columns: Columns = {}) {
  const known = new Map(Object.entries(columns));
  const lookup = ({ name }: { name: string }) => ({ id: name.toLowerCase(), columns: () => known.get(name) });
  return readQuery(
    sql,
    warehouse,
    (name) => (/^(orders|customers)$/i.test(name.name) ? lookup(name) : undefined),
    parser,
  );
}

export function read(warehouse: string | undefined, sql: string, columns: Columns = {}): Query {
  const query = tryRead(warehouse, sql, columns);
  if ('reason' in query) throw new Error(`${query.reason}: ${sql}`);
  return query;
}

/** What a column of `orders` reaches: "none", "unknown", "rows", "named", or the outputs. */
export function reachOf(query: Query, column: string, table = 'orders'): string {
  const dependence = query.dependenceOn(table, column.split('.'));
  if (dependence.kind !== 'used') return dependence.kind;
  if (dependence.decidesRows) return 'rows';
  return dependence.outputs.map((path) => path.join('.')).join(' ') || 'named';
}
