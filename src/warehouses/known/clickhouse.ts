import { asFields } from '../../support/json.js';
import { CAUTIOUS } from '../dialect.js';
import { DBT_STORED, KEYED_STRATEGIES, MERGE } from '../stored.js';
import { decimal, sized, sizeIgnored, type Sizing } from '../types/sizes.js';
import { ALL_BUT_NOT_NULL, NO_HOST, NO_LOGIN, type Warehouse } from '../warehouse.js';

/** `Decimal64(2)` takes only a scale: its name fixes the precision. */
const withDigits =
  (precision: number): Sizing =>
  (written) =>
    written.length === 1 ? decimal(0, 0)([precision, ...written]) : undefined;

export const clickhouse: Warehouse = {
  name: 'clickhouse',
  placeholderTarget: { host: NO_HOST, ...NO_LOGIN },
  folds: 'never',
  wrappedTypes: true,
  unenforced: ALL_BUT_NOT_NULL.filter((kind) => kind !== 'check'),
  checkedMaterializations: ['distributed_table', 'distributed_incremental', 'materialized_view'],
  dialect: {
    starRenames: 'except',
    ...CAUTIOUS,
    name: 'clickhouse',
    lineComment: '#[ !]',
    backslashEscapes: true,
    backtickNames: true,
    aliasesAnywhere: true,
    qualifiesOutputs: true,
    refuses: { nestedAggregates: true },
    // Its virtual columns, two numbers, and the column of a query with no FROM.
    pseudoColumns: /^(_.*|inf|nan|dummy)$/,
  },
  typeLabels: { STRING: 'String', TIMESTAMP: 'DateTime', FLOAT: 'Float32', INTEGER: 'Int32' },
  types: [
    ['int8, tinyint, int1, byte'],
    ['int16, smallint'],
    ['int32, int, integer, mediumint'],
    ['int64, bigint'],
    ['int128'],
    ['int256'],
    ['uint8, tinyint unsigned'],
    ['uint16, smallint unsigned'],
    ['uint32, int unsigned, integer unsigned'],
    ['uint64, bigint unsigned'],
    ['uint128'],
    ['uint256'],
    ['float32, float, real, single'],
    ['float64, double, double precision'],
    ['decimal, dec, numeric, fixed', decimal(10, 0)],
    ['decimal32', withDigits(9), 'decimal'],
    ['decimal64', withDigits(18), 'decimal'],
    ['decimal128', withDigits(38), 'decimal'],
    ['decimal256', withDigits(76), 'decimal'],
    [
      'string, text, tinytext, mediumtext, longtext, varchar, nvarchar, char, nchar, character, character varying, blob, tinyblob, mediumblob, longblob, bytea, varbinary',
      sizeIgnored,
    ],
    ['fixedstring, binary', sized(1)],
    ['bool, boolean'],
    ['datetime, timestamp, datetime32'],
    ['datetime64', sized(3)],
    ['ipv4, inet4'],
    ['ipv6, inet6'],
  ],
  stored: {
    ...DBT_STORED,
    strategies: { ...KEYED_STRATEGIES, legacy: MERGE, delete_insert: MERGE, microbatch: MERGE },
    // Without a key it inserts the query's rows as they are, and never looks at `on_schema_change`.
    amendStrategy(config) {
      const { incremental_strategy: strategy, unique_key: key, inserts_only: onlyInserts } = config;
      const writes = asFields(config.contract).enforced === true ? 'every column' : 'by position';
      if (onlyInserts === true || (!key && strategy !== 'insert_overwrite'))
        return { writes, replaces: undefined, onSchemaChange: 'ignore' };
      return strategy === 'append' ? { writes } : undefined;
    },
    retypesBy: 'cast',
    appendsStrictly: true,
    layout: ['partition_by', 'order_by', 'engine'],
    partitioning: ['partition_by'],
  },
};
