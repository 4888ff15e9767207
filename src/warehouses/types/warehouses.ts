/** How a warehouse reads types and names, and which constraints it holds data to. */
export interface Warehouse {
  /** By each spelling of the type's name. */
  scalars: Map<string, ScalarSpec>;
  /** The case that an unquoted name takes. With `always`, quoting does not keep the case either. */
  folds: 'lower' | 'upper' | 'always';
  /** Whether an array's declared length and number of dimensions mean nothing. */
  looseArrays?: boolean;
  /** The kinds of constraint that it accepts or skips without checking the data. */
  unenforced: string[];
  /** Whether a primary key makes its columns `not null` by itself. */
  keysForbidNull?: boolean;
}

export interface ScalarSpec {
  name: string;
  /** The type that these written arguments make, or undefined if it takes no such arguments. */
  resolve(written: number[]): { name?: string; sizes: number[] } | undefined;
}

type Sizing = ScalarSpec['resolve'];
/** Spellings, of which the first is the canonical one unless a third item names it. */
type Row = [spellings: string, sizing?: Sizing, name?: string];

const plain: Sizing = (written) => (written.length === 0 ? { sizes: [] } : undefined);
const ignored: Sizing = () => ({ sizes: [] });

/** `max` stands for `largest`. */
const sized =
  (otherwise: number, largest = Infinity): Sizing =>
  ([size = otherwise, ...rest]) =>
    rest.length === 0 ? { sizes: [size === Infinity ? largest : size] } : undefined;

const decimal =
  (digits: number, scale: number): Sizing =>
  ([precision, written = 0, ...rest]) => {
    if (rest.length > 0) return undefined;
    return { sizes: precision === undefined ? [digits, scale] : [precision - written, written] };
  };

/** `float(p)` counts bits, and picks one of two types. */
const floatBits =
  (single: string, double: string, otherwise: number): Sizing =>
  ([bits = otherwise]) => ({ name: bits <= 24 ? single : double, sizes: [] });

/** DuckDB keeps seconds, milliseconds, microseconds or nanoseconds, and rounds a precision up to one. */
const inThousands: Sizing = ([digits = 6]) => ({ sizes: [Math.ceil(digits / 3) * 3] });

const unlimited = sized(Infinity);
const MiB = 2 ** 20;

// `string` in each table, and BigQuery's `text`, `float` and `integer`, are dbt's own (`alias_types`).

const SNOWFLAKE: Row[] = [
  ['number, decimal, dec, numeric, int, integer, bigint, smallint, tinyint, byteint', decimal(38, 0)],
  ['float, float4, float8, double, double precision, real'],
  [
    'varchar, string, text, varchar2, nvarchar, nvarchar2, char varying, character varying, nchar varying',
    sized(16 * MiB),
  ],
  ['char, character, nchar', sized(1), 'varchar'],
  ['binary, varbinary', sized(8 * MiB)],
  ['boolean, bool'],
  ['time', sized(9)],
  ['timestamp_ntz, timestampntz, timestamp, datetime, timestamp without time zone', sized(9)],
  ['timestamp_ltz, timestampltz, timestamp with local time zone', sized(9)],
  ['timestamp_tz, timestamptz, timestamp with time zone', sized(9)],
];

const BIGQUERY: Row[] = [
  ['int64, int, smallint, integer, bigint, tinyint, byteint'],
  ['numeric, decimal', decimal(29, 9)],
  ['bignumeric, bigdecimal', decimal(38, 38)],
  ['float64, float'],
  ['bool, boolean'],
  ['string, text', unlimited],
  ['bytes', unlimited],
];

const POSTGRES_AND_REDSHIFT: Row[] = [
  ['smallint, int2'],
  ['integer, int, int4'],
  ['bigint, int8'],
  ['real, float4'],
  ['double precision, float8'],
  ['float', floatBits('real', 'double precision', 53)],
  ['boolean, bool'],
  ['char, character, nchar, national character, national char', sized(1)],
  ['timestamp, timestamp without time zone', sized(6)],
  ['timestamptz, timestamp with time zone', sized(6)],
  ['time, time without time zone', sized(6)],
  ['timetz, time with time zone', sized(6)],
];

const POSTGRES: Row[] = [
  ...POSTGRES_AND_REDSHIFT,
  ['smallserial, serial2', plain, 'smallint'],
  ['serial, serial4', plain, 'integer'],
  ['bigserial, serial8', plain, 'bigint'],
  ['numeric, decimal, dec', decimal(Infinity, Infinity)],
  // `text` and `varchar` without a length hold the same values and take the same operators.
  [
    'varchar, character varying, char varying, nchar varying, national character varying, text, string',
    unlimited,
  ],
  ['bpchar', unlimited, 'char'],
  ['bit', sized(1)],
  ['varbit, bit varying', unlimited],
  ['interval', sized(6)],
];

const REDSHIFT: Row[] = [
  ...POSTGRES_AND_REDSHIFT,
  ['numeric, decimal, dec', decimal(18, 0)],
  ['varchar, character varying, nvarchar, national character varying, text, string', sized(256, 65535)],
  ['char, character, nchar, national character', sized(1, 4096)],
  ['bpchar', sized(256), 'char'],
  ['varbyte, varbinary, binary varying', sized(64000)],
  ['datetime', sized(6), 'timestamp'],
];

const SPARK: Row[] = [
  ['tinyint, byte'],
  ['smallint, short'],
  ['int, integer'],
  ['bigint, long'],
  ['float, real'],
  ['decimal, dec, numeric', decimal(10, 0)],
  ['varchar, string', unlimited],
  ['char, character', sized(1)],
  ['timestamp, timestamp_ltz'],
];

const DUCKDB: Row[] = [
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
  // DuckDB accepts a length and does nothing with it.
  ['varchar, char, character, character varying, char varying, bpchar, nvarchar, text, string', ignored],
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
];

const TRINO_AND_ATHENA: Row[] = [
  ['integer, int'],
  ['double, double precision'],
  ['decimal, dec, numeric', decimal(38, 0)],
  ['varchar, string', unlimited],
  ['char', sized(1)],
  ['timestamp, timestamp without time zone', sized(3)],
  ['timestamp with time zone', sized(3)],
  ['time, time without time zone', sized(3)],
  ['time with time zone', sized(3)],
];

// dbt-trino writes `float` as `double`; in Athena's DDL it is the name of `real`.
const TRINO: Row[] = [...TRINO_AND_ATHENA, ['float', plain, 'double']];
const ATHENA: Row[] = [
  ...TRINO_AND_ATHENA,
  ['text', unlimited, 'varchar'],
  ['real, float'],
  ['varbinary, binary'],
];

/** Defaults differ from one warehouse to the next, so only written sizes can be compared. */
const onlyIfWritten =
  (sizing: Sizing): Sizing =>
  (written) =>
    written.length === 0 ? { sizes: [] } : sizing(written);

const STANDARD_SQL: Row[] = [
  ['integer, int'],
  ['decimal, dec, numeric', onlyIfWritten(decimal(0, 0))],
  ['varchar, character varying, char varying', onlyIfWritten(unlimited)],
  ['char, character', onlyIfWritten(unlimited)],
  ['nvarchar', onlyIfWritten(unlimited)],
  ['varbinary', onlyIfWritten(unlimited)],
];

function scalarsOf(rows: Row[]): Map<string, ScalarSpec> {
  const scalars = new Map<string, ScalarSpec>();
  for (const [list, resolve = plain, name] of rows) {
    const spellings = list.split(', ');
    for (const spelling of spellings) scalars.set(spelling, { name: name ?? spellings[0] ?? '', resolve });
  }
  return scalars;
}

const INFORMATIONAL = ['primary_key', 'unique', 'foreign_key', 'custom'];
const UNCHECKED = [...INFORMATIONAL, 'check'];

const WAREHOUSES = new Map<string, Warehouse>([
  ['snowflake', { scalars: scalarsOf(SNOWFLAKE), folds: 'upper', unenforced: UNCHECKED }],
  ['bigquery', { scalars: scalarsOf(BIGQUERY), folds: 'always', unenforced: UNCHECKED }],
  [
    'postgres',
    { scalars: scalarsOf(POSTGRES), folds: 'lower', looseArrays: true, unenforced: [], keysForbidNull: true },
  ],
  ['redshift', { scalars: scalarsOf(REDSHIFT), folds: 'lower', unenforced: UNCHECKED }],
  ['databricks', { scalars: scalarsOf(SPARK), folds: 'always', unenforced: INFORMATIONAL }],
  ['spark', { scalars: scalarsOf(SPARK), folds: 'always', unenforced: UNCHECKED }],
  ['duckdb', { scalars: scalarsOf(DUCKDB), folds: 'always', unenforced: [], keysForbidNull: true }],
  ['trino', { scalars: scalarsOf(TRINO), folds: 'always', unenforced: UNCHECKED }],
  ['athena', { scalars: scalarsOf(ATHENA), folds: 'always', unenforced: UNCHECKED }],
]);

const UNKNOWN: Warehouse = { scalars: scalarsOf(STANDARD_SQL), folds: 'lower', unenforced: [] };

/** By the name of a dbt adapter or an ODCS server type. */
export function warehouseNamed(name = ''): Warehouse {
  return WAREHOUSES.get(name.toLowerCase().replace(/^postgresql$/, 'postgres')) ?? UNKNOWN;
}

/** Equal for two names that the warehouse takes as one. */
export function foldName(name: string, quoted: boolean, { folds }: Warehouse): string {
  if (!quoted || folds === 'always') return name.toLowerCase();
  const folded = folds === 'upper' ? name.toUpperCase() : name.toLowerCase();
  return name === folded ? name.toLowerCase() : `"${name}"`;
}
