import type { ColumnPath } from '../model/change.js';
import type { Usage } from '../model/consumer.js';
import type { TableName } from '../model/dataset.js';
import type { Span } from '../model/location.js';
import type { InferredType } from '../warehouses/types/inferred.js';
import type { Warehouse } from '../warehouses/warehouse.js';
import type { TableSource } from './bind/binder.js';
import type { BoundQuery } from './bind/bound.js';
import type { FormerNames } from './fingerprint/values.js';
import type { SkippedNames } from './lineage/lineage.js';
import type { Cte } from './plan/plan.js';

/** The id of the table that a query means by a name, if it is a known one. */
export type TableLookup = (name: TableName) => string | undefined;

/** What is known of a table's columns. */
export interface ColumnList {
  /** In order, and in their own letter case. */
  names: string[];
  /** By a name in lower case: the name as `foldName` gives it, where it is known whether it was quoted. */
  spellings?: Map<string, string>;
  /** Whether it has no others. */
  isComplete: boolean;
  /** Names, in lower case, that are known not to be among the others. */
  absent?: string[];
  /** Where all the others have names that are partly known, such as a pivot's `count_…`: those names. */
  otherNames?: RegExp[];
  /** By a name in lower case. It may take parsing, and may know a column that `names` does not. */
  findType(name: string): InferredType | undefined;
  /** The fields of a struct that its SQL makes, nested ones too. Absent where they are not all known. */
  findFields?(name: string): ColumnPath[] | undefined;
  /** Equal for columns that are computed alike from their tables, and so have the same type if those do. */
  findId(name: string, formerNames?: FormerNames): string | undefined;
  /** The same, whatever the rows that they are computed over. It is slower, but reads no other table. */
  findTypeId?(name: string): string | undefined;
}

export const UNKNOWN_COLUMNS: ColumnList = {
  names: [],
  isComplete: false,
  findType: () => undefined,
  findId: () => undefined,
};

/** Stands in SQL for a name, or a part of one, that only a run of dbt would know. */
export const UNKNOWN_NAME = '__unknown__';
/** That mark in an alias, where digits tell one unknown value from another. */
export const UNKNOWN_ALIAS = /__unknown__\d+__/;

/** By a table's id. Asked only when needed, since the answer may take parsing. */
export type ColumnLookup = (table: string) => ColumnList;

export const unknownTables: ColumnLookup = () => UNKNOWN_COLUMNS;

/** A query, parsed once and then asked about any number of columns, on either side. */
export interface Query {
  sql: string;
  warehouse: Warehouse;
  /** The ids of the known tables that it reads. */
  tables: string[];
  /** Each place where it names one of those. */
  tableNames: { table: string; span?: Span }[];
  /** What it calls its CTEs and tables. */
  localNames: Set<string>;
  /** The bare names in FROM that are no known table and no CTE above, and the CTEs that nothing reads. */
  strayTables: { name: string; span?: Span; within?: Cte; later?: Cte }[];
  unreadCtes: string[];
  cteNames: string[];
  skipped: SkippedNames;
  /**
   * Nothing where part of it cannot be read. Its tables' columns may take parsing to find, so they are looked up only
   * where they would make it more exact, or with `knowsColumns`.
   */
  bind(tables: TableSource, knowsColumns?: boolean): BoundQuery | undefined;
  /** The column is taken to exist in that table, even if `listColumns` lacks it. `bound` saves binding it again. */
  dependenceOn(table: string, column: ColumnPath, listColumns: ColumnLookup, bound?: BoundQuery): Dependence;
}

export function allNames({ names, isComplete }: ColumnList): string[] | undefined {
  return isComplete ? names : undefined;
}

export type Dependence =
  | { kind: 'none' }
  | { kind: 'unknown'; reason: string }
  | {
      kind: 'used';
      usage: Usage[];
      /** The output columns computed from it. */
      outputs: ColumnPath[];
      /** It decides which rows there are, or feeds an output that cannot be named: every consumer is reached. */
      decidesRows: boolean;
      /** The query fails without it. If not, only a `*` carries it. */
      isNamed: boolean;
      /** It fails only if the other branches of a union keep the column, since a `*` brings it there. */
      isOnlyUnioned: boolean;
      /** Where the query first names it. */
      span?: Span;
    };

/** Why code could not be read, as a phrase: "its SQL could not be parsed". */
export interface Unreadable {
  reason: string;
}
