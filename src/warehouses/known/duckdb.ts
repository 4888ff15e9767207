import { ofNumbers } from '../functions.js';
import { decimal, floatBits, sized, sizeIgnored, type Sizing } from '../types/sizes.js';
import type { Warehouse } from '../warehouse.js';

/** It keeps seconds, milliseconds, microseconds or nanoseconds, and rounds a precision up to one. */
const inThousands: Sizing = ([digits = 6]) => ({ sizes: [Math.ceil(digits / 3) * 3] });

export const duckdb: Warehouse = {
  name: 'duckdb',
  placeholderTarget: { path: ':memory:' },
  folds: 'always',
  unenforced: [],
  keysForbidNull: true,
  dialect: {
    name: 'duckdb',
    aliasesReach: 'from',
    wholeRows: 'unless-column',
    qualifiersFallThrough: true,
    impliesLateral: true,
    columnMethods: true,
    numbersDuplicates: true,
    usingKeepsOrder: true,
    structsSkipLambdas: true,
    unnestGives: 'element',
    unnestSpreadsStructs: true,
    pivotName: (heading, alias) => `${heading}_${alias}`,
  },
  familyTypes: { text: 'varchar', boolean: 'boolean' },
  functions: [
    ['count rownumber rank denserank length datediff', 'bigint'],
    ['div', ofNumbers('float', 'float', 'all')],
    ['avg', ofNumbers('float', 'float')],
    ['round', ofNumbers('integer', 'decimal')],
    ['md5 strftime', 'text'],
  ],
  types: [
    ['tinyint, int1'],
    ['smallint, int2, int16, short'],
    ['integer, int, int4, int32, signed'],
    ['bigint, int8, int64, long'],
    ['hugeint, int128'],
    ['utinyint, uint8'],
    ['usmallint, uint16'],
    ['uinteger, uint32'],
    ['ubigint, uint64'],
    ['uhugeint, uint128'],
    ['real, float4'],
    ['double, float8, double precision'],
    ['float', floatBits('real', 'double', 24)],
    ['decimal, numeric, dec', decimal(15, 3)],
    [
      'varchar, char, character, character varying, char varying, bpchar, nvarchar, text, string',
      sizeIgnored,
    ],
    ['blob, bytea, binary, varbinary'],
    ['bit, bitstring'],
    ['boolean, bool, logical'],
    ['uuid, guid'],
    ['timestamp, datetime, timestamp without time zone, timestamp_us', inThousands],
    ['timestamp_s', sized(0), 'timestamp'],
    ['timestamp_ms', sized(3), 'timestamp'],
    ['timestamp_ns', sized(9), 'timestamp'],
    ['timestamptz, timestamp with time zone'],
    ['time, time without time zone'],
    ['timetz, time with time zone'],
  ],
};
