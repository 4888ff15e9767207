import type { ColumnPath } from '../model/change.js';
import type { Usage } from '../model/consumer.js';
import type { TableName } from '../model/dataset.js';

/** The id of the table that a query means by a name, if it is a known one. */
export type TableLookup = (name: TableName) => string | undefined;

/** What is known of a table's columns, in order and in their own letter case. */
export interface ColumnList {
  columns: { name: string }[];
  /** Whether it has no others. */
  isComplete: boolean;
}

export const UNKNOWN_COLUMNS: ColumnList = { columns: [], isComplete: false };

/** By a table's id. Asked only when needed, since the answer may take parsing. */
export type ColumnLookup = (table: string) => ColumnList;

/** A query, parsed once and then asked about any number of columns, on either side. */
export interface Query {
  /** The ids of the known tables that it reads. */
  tables: string[];
  outputs(columnsOf: ColumnLookup): ColumnList;
  /** The column is taken to exist in that table, even if `columnsOf` lacks it. */
  dependenceOn(table: string, column: ColumnPath, columnsOf: ColumnLookup): Dependence;
}

export function allNames({ columns, isComplete }: ColumnList): string[] | undefined {
  return isComplete ? columns.map(({ name }) => name) : undefined;
}

export type Dependence =
  | { kind: 'none' }
  | { kind: 'unknown'; reason: string }
  | {
      kind: 'used';
      usage: Usage[];
      /** The output columns computed from it. */
      outputs: ColumnPath[];
      /** It decides which rows there are, or feeds an output that cannot be named: every reader is reached. */
      decidesRows: boolean;
    };

/** Why code could not be read, as a phrase: "its SQL could not be parsed". */
export interface Unreadable {
  reason: string;
}
