/** How a warehouse resolves names. Each default is the reading that finds the most dependencies. */
export interface Dialect {
  /** As the parser calls it. */
  name: string;
  /** Where an output's alias can be read before GROUP BY: nowhere, later in the list, in WHERE too, or in FROM too. */
  aliasesReach: 'nowhere' | 'select' | 'where' | 'from';
  /** An alias may be preferred to an input column of the same name, in any clause. */
  aliasesMayWin: boolean;
  /** A table's alias, standing alone, is its whole row. */
  wholeRows: boolean;
  /** If table `t` has no column `x`, then `t.x` may be a field of a column `t`, or belong to an outer `t`. */
  qualifiersFallThrough: boolean;
  /** A subquery in FROM sees the tables before it without LATERAL. */
  impliesLateral: boolean;
  /** A CTE can read itself without RECURSIVE. */
  impliesRecursive: boolean;
  /** `day` in `dateadd(day, …)` is a keyword. */
  bareDateParts: boolean;
  /** `cast(x as …)` is called `x`. */
  castsKeepNames: boolean;
  backslashEscapes: boolean;
}

const GENERIC: Dialect = {
  name: 'generic',
  aliasesReach: 'from',
  aliasesMayWin: true,
  wholeRows: true,
  qualifiersFallThrough: true,
  impliesLateral: true,
  impliesRecursive: true,
  bareDateParts: false,
  castsKeepNames: false,
  backslashEscapes: false,
};

const STANDARD: Dialect = {
  ...GENERIC,
  aliasesReach: 'nowhere',
  aliasesMayWin: false,
  wholeRows: false,
  qualifiersFallThrough: false,
  impliesLateral: false,
  impliesRecursive: false,
};

const BIGQUERY: Dialect = {
  ...STANDARD,
  name: 'bigquery',
  wholeRows: true,
  backslashEscapes: true,
};
const POSTGRES: Dialect = {
  ...STANDARD,
  name: 'postgresql',
  wholeRows: true,
  castsKeepNames: true,
};
const TRINO: Dialect = { ...STANDARD, name: 'trino', qualifiersFallThrough: true };
const TSQL: Dialect = { ...STANDARD, name: 'tsql', impliesRecursive: true, bareDateParts: true };
const MYSQL: Dialect = { ...GENERIC, name: 'mysql', backslashEscapes: true };
const DUCKDB: Dialect = {
  ...GENERIC,
  name: 'duckdb',
  aliasesMayWin: false,
  impliesRecursive: false,
};
const SNOWFLAKE: Dialect = {
  ...STANDARD,
  name: 'snowflake',
  aliasesReach: 'from',
  impliesRecursive: true,
  bareDateParts: true,
  backslashEscapes: true,
};
const REDSHIFT: Dialect = {
  ...STANDARD,
  name: 'redshift',
  aliasesReach: 'where',
  bareDateParts: true,
  castsKeepNames: true,
  backslashEscapes: true,
};
const SPARK: Dialect = {
  ...STANDARD,
  name: 'databricks',
  aliasesReach: 'select',
  qualifiersFallThrough: true,
  bareDateParts: true,
  castsKeepNames: true,
  backslashEscapes: true,
};

const BY_ADAPTER = new Map<string, Dialect>(
  Object.entries({
    snowflake: SNOWFLAKE,
    bigquery: BIGQUERY,
    postgres: POSTGRES,
    alloydb: POSTGRES,
    greenplum: POSTGRES,
    timescaledb: POSTGRES,
    materialize: POSTGRES,
    risingwave: POSTGRES,
    redshift: REDSHIFT,
    databricks: SPARK,
    spark: SPARK,
    glue: SPARK,
    fabricspark: SPARK,
    duckdb: DUCKDB,
    trino: TRINO,
    presto: TRINO,
    athena: TRINO,
    sqlserver: TSQL,
    synapse: TSQL,
    fabric: TSQL,
    mysql: MYSQL,
    mariadb: MYSQL,
    tidb: MYSQL,
    singlestore: MYSQL,
    starrocks: { ...MYSQL, name: 'starrocks' },
    doris: { ...MYSQL, name: 'doris' },
    clickhouse: { ...MYSQL, name: 'clickhouse' },
    hive: { ...MYSQL, name: 'hive' },
    oracle: { ...GENERIC, name: 'oracle' },
    teradata: { ...GENERIC, name: 'teradata' },
    exasol: { ...GENERIC, name: 'exasol' },
    dremio: { ...GENERIC, name: 'dremio' },
    sqlite: { ...GENERIC, name: 'sqlite' },
  }),
);

export function dialectOf(warehouse: string | undefined): Dialect {
  return BY_ADAPTER.get(warehouse?.toLowerCase() ?? '') ?? GENERIC;
}
