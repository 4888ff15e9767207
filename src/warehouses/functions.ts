import type { FunctionResult, FunctionRow } from './types/inferred.js';

export const LIKE_FIRST = { like: 0 };
/** For a function of numbers, by what it makes of integers and of decimals. Left out: not known. */
export const ofNumbers = (integer?: string, decimal?: string, like: number | 'all' = 0): FunctionResult => ({
  like,
  becomes: { ...(integer && { integer }), ...(decimal && { decimal }), float: 'float' },
});

/** What every warehouse that lists its functions has in common. Its own rows come after these, and win. */
export const STANDARD_FUNCTIONS: FunctionRow[] = [
  [
    `eq neq lt lte gt gte and or not isnull istrue isfalse in between like ilike regexplike nullsafeeq nullsafeneq any
    all similarto startswith endswith contains logicaland logicalor booland boolor`,
    'boolean',
  ],
  [
    `count countif rownumber rank denserank ntile length charlength characterlength strpos strposition position instr
    approxcountdistinct approxdistinct ascii`,
    'integer',
  ],
  ['percentrank cumedist', 'float'],
  [
    `lower upper initcap trim ltrim rtrim btrim lpad rpad left right substring substr replace translate regexpreplace
    regexpextract regexpsubstr splitpart concatws stringagg listagg tochar chr`,
    'text',
  ],
  ['currentdate todate', 'date'],
  [
    `min max anyvalue first last firstvalue lastvalue nthvalue argmax argmin maxby minby neg abs withingroup over filter
    ignorenulls respectnulls collation named`,
    LIKE_FIRST,
  ],
  ['coalesce nvl ifnull greatest least nullif values', { like: 'all' }],
  ['add sub mul mod modfunc', ofNumbers('integer', 'decimal', 'all')],
  ['sum', ofNumbers('integer', 'decimal')],
];
