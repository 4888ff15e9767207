// Written by `npm run bundle`, from the files in known/.
export * from './known/bigquery.js';
export * from './known/clickhouse.js';
export * from './known/duckdb.js';
export * from './known/postgres.js';
export * from './known/snowflake.js';
export * from './known/spark.js';
export * from './known/sqlserver.js';
export * from './known/trino.js';
