import { CAUTIOUS, type Dialect } from './dialect.js';
import { postgres } from './known/postgres.js';
import { spark } from './known/spark.js';
import { trino } from './known/trino.js';
import { decimal, unlimited, type Sizing } from './types/sizes.js';
import type { Warehouse } from './warehouse.js';

/** Defaults differ from one warehouse to the next, so only written sizes can be compared. */
const onlyIfWritten =
  (sizing: Sizing): Sizing =>
  (written) =>
    written.length === 0 ? { sizes: [] } : sizing(written);

/** For an adapter that has no file in known/. */
export const UNKNOWN_WAREHOUSE: Warehouse = {
  name: '',
  folds: 'lower',
  unenforced: [],
  dialect: CAUTIOUS,
  types: [
    ['integer, int'],
    ['decimal, dec, numeric', onlyIfWritten(decimal(0, 0))],
    ['varchar, character varying, char varying', onlyIfWritten(unlimited)],
    ['char, character', onlyIfWritten(unlimited)],
    ['nvarchar', onlyIfWritten(unlimited)],
    ['varbinary', onlyIfWritten(unlimited)],
  ],
};

const TSQL: Dialect = {
  name: 'tsql',
  bracketNames: true,
  aliasesReach: 'nowhere',
  assignsAliases: true,
  plusJoinsText: true,
  impliesRecursive: true,
  bareDateParts: true,
};
const MYSQL = { ...CAUTIOUS, backslashEscapes: true, backtickNames: true };

const speaking = (names: string, dialect: (name: string) => Dialect, parentAdapter?: string): Warehouse[] =>
  names.split(' ').map((name) => ({ ...UNKNOWN_WAREHOUSE, name, parentAdapter, dialect: dialect(name) }));

/** Adapters of which only the SQL is known. A file in known/ takes the place of its entry here. */
export const OTHER_WAREHOUSES = [
  ...speaking('alloydb timescaledb materialize', () => postgres.dialect, 'postgres'),
  ...speaking('greenplum risingwave', () => postgres.dialect),
  ...speaking('glue fabricspark', () => spark.dialect),
  ...speaking('presto', () => trino.dialect),
  ...speaking('fabric', () => TSQL),
  ...speaking('sqlserver synapse', () => TSQL, 'fabric'),
  ...speaking('mysql mariadb tidb singlestore', () => ({ ...MYSQL, name: 'mysql' })),
  ...speaking('starrocks doris clickhouse hive', (name) => ({ ...MYSQL, name })),
  ...speaking('oracle teradata exasol dremio sqlite', (name) => ({ ...CAUTIOUS, name })),
];
