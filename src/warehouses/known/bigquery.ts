import { decimal, unlimited } from '../types/sizes.js';
import { ALL_BUT_NOT_NULL, PLACEHOLDER, type Warehouse } from '../warehouse.js';

export const bigquery: Warehouse = {
  name: 'bigquery',
  placeholderTarget: { method: 'oauth', project: PLACEHOLDER },
  folds: 'always',
  unenforced: ALL_BUT_NOT_NULL,
  dialect: {
    name: 'bigquery',
    lineComment: '#',
    otherStrings: `r?'''[^]*?'''|r?"""[^]*?"""`,
    doubleQuotedStrings: true,
    backslashEscapes: true,
    backtickNames: true,
    quotedPaths: true,
    aliasesReach: 'nowhere',
    groupsByAliases: true,
    wholeRows: 'always',
    strictUnionByName: true,
    unnestGives: 'fields',
    unnestsPaths: true,
    pivotName: (heading, alias) => `${alias}_${heading}`,
    unpivotLabelLast: true,
  },
  typeLabels: { TEXT: 'STRING', FLOAT: 'FLOAT64', INTEGER: 'INT64' },
  types: [
    ['int64, int, smallint, integer, bigint, tinyint, byteint'],
    ['numeric, decimal', decimal(29, 9)],
    ['bignumeric, bigdecimal', decimal(38, 38)],
    ['float64, float'],
    ['bool, boolean'],
    ['string, text', unlimited],
    ['bytes', unlimited],
  ],
};
