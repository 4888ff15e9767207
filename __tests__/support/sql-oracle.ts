import { DuckDBInstance } from '@duckdb/node-api';
import { type Column, FIELDS, Random, TABLES, type Table } from './sql-generator.js';

/** A column of a base table, or a field of one. */
export interface Target {
  table: string;
  path: string[];
}

export type Rows = Record<string, unknown>[] | undefined;

export const TARGETS: Target[] = TABLES.flatMap(({ name: table, columns }) =>
  columns.flatMap(({ name, type }) =>
    [[name], ...(type === 'struct' ? FIELDS.map((field) => [name, field]) : [])].map((path) => ({
      table,
      path,
    })),
  ),
);

export type Damage = 'dropped' | 'shuffled' | 'nulled';

// The last rows repeat the first until they are damaged, so that DISTINCT and GROUP BY have work to do.
const ROW_COUNT = 14;
const DISTINCT_ROWS = 10;

const VERSIONS = ['intact', 'shuffled', 'nulled'] as const;

export const mentions = (sql: string, name: string) => new RegExp(`\\b${name}\\b`).test(sql);

function valueOf(key: string, type: Column['type'], row: number, version: (typeof VERSIONS)[number]): string {
  const number = (salt: number) => {
    const seed = [...`${key} ${version} ${version === 'intact' ? row % DISTINCT_ROWS : row} ${salt}`];
    const value = new Random(seed.reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, 0)).below(
      11,
    );
    return value === 10 || (version === 'nulled' && row % 4 > 0) ? 'null::int' : String(value % 5);
  };
  return type === 'list' ? `[${number(1)}, ${number(2)}][1:coalesce(${number(0)}, 0)]` : number(0);
}

/** One table that holds every version of every column and field. */
function createVersions({ name: table, columns }: Table): string {
  const cells = columns
    .flatMap(({ name, type }) =>
      (type === 'struct' ? FIELDS.map((field) => `${name}_${field}`) : [name]).map((key) => ({ key, type })),
    )
    .flatMap((cell) => VERSIONS.map((version) => ({ ...cell, version })));
  const rows = Array.from(
    { length: ROW_COUNT },
    (_, row) => `(${cells.map(({ key, type, version }) => valueOf(table + key, type, row, version))})`,
  );
  const names = cells.map(({ key, version }) => `${key}_${version}`);
  return `create table ${table}_versions as from (values ${rows}) v(${names})`;
}

function defineTable({ name: table, columns }: Table, targets: Target[], damage?: Damage): string {
  const isHit = (path: string[]) =>
    targets.some((target) => target.table === table && target.path.every((name, i) => name === path[i]));
  const isKept = (path: string[]) => damage !== 'dropped' || !isHit(path);
  const cell = (path: string[]) => [...path, isHit(path) ? damage : 'intact'].join('_');
  const items = columns
    .filter(({ name }) => isKept([name]))
    .map(({ name, type }) => {
      const fields = FIELDS.filter((field) => isKept([name, field])).map(
        (field) => `'${field}': ${cell([name, field])}`,
      );
      return `${type === 'struct' ? `{${fields}}` : cell([name])} as ${name}`;
    });
  return `${table} as not materialized (select ${items} from ${table}_versions)`;
}

/** Real DuckDB, which runs a query on the base tables with any of their columns damaged. */
export async function openOracle() {
  const instance = await DuckDBInstance.create(':memory:', {
    threads: '1',
    autoinstall_known_extensions: 'false',
  });
  const connection = await instance.connect();
  await connection.run(TABLES.map(createVersions).join(';'));
  return {
    /** Nothing where DuckDB refuses the query. */
    async run(sql: string, targets: Target[] = [], damage?: Damage): Promise<Rows> {
      const tables = TABLES.filter(({ name }) => mentions(sql, name)).map((table) =>
        defineTable(table, targets, damage),
      );
      const result = await connection.runAndReadAll(`with ${tables} from (${sql})`).catch(() => undefined);
      return result?.getRowObjectsJson();
    },
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

/** The rows in no order, with these columns and fields blanked. */
export function fingerprint(result: Rows, blanked: string[][] = []): string | undefined {
  const hidden = new Set(blanked.map((path) => path.join('.')));
  const text = (value: unknown, path: string[]): string => {
    if (Array.isArray(value)) return `[${value.map((each) => text(each, path))}]`;
    if (typeof value !== 'object' || value === null) return String(value);
    const entries = Object.entries(value).map(([key, each]) => [[...path, key.toLowerCase()], each] as const);
    return `{${entries.flatMap(([inner, each]) => (hidden.has(inner.join('.')) ? [] : `${inner}=${text(each, inner)}`))}}`;
  };
  return result
    ?.map((row) => text(row, []))
    .sort()
    .join('\n');
}
