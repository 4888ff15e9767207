import type { ColumnPath } from '../model/change.js';
import type { Usage } from '../model/consumer.js';
import type { TableName } from '../model/dataset.js';

/** A table that a query reads. */
export interface KnownTable {
  id: string;
  /** All of its columns, in order, or nothing where they are not all known. Asked only when needed. */
  columns(): string[] | undefined;
}

export type TableLookup = (name: TableName) => KnownTable | undefined;

/** A query, resolved once and then asked about any number of columns. */
export interface Query {
  /** The ids of the known tables that it reads. */
  tables: string[];
  /** All of its output columns, or nothing where a `*` over an unknown table hides some. */
  outputs(): string[] | undefined;
  /** The column is taken to exist in that table, even if `columns()` lacks it. */
  dependenceOn(table: string, column: ColumnPath): Dependence;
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
