/** Something with columns that others read: a dbt model, seed or source, or a table or event of a contract file. */
export interface Dataset {
  /** Whether its declared shape is a promise. */
  enforced: boolean;
  /** As declared. Without a contract they are usually incomplete. */
  columns: Column[];
  /** Column-level and model-level alike. */
  constraints: Constraint[];
  /** The repository's file that declares the contract. */
  contractFile?: string;
  description: string;
  meta: Record<string, unknown>;
  relation?: Relation;
  materialization?: string;
  access?: Access;
  version?: string;
  latestVersion?: string;
  /** As written. */
  deprecationDate?: string;
  grants?: Record<string, string[]>;
  uniqueKey?: string[];
  /** The column by which dbt cuts it into batches for a microbatch reader. */
  eventTime?: string;
  /** Settings before Jinja, which tells a change of target from an edit. */
  unrendered?: { grants?: unknown; materialized?: unknown; unique_key?: unknown };
  /** The dbt sources that a contract file fills, as `source.table`. */
  feeds?: string[];
}

export interface Column {
  /** Dotted where it declares a nested field. */
  name: string;
  quoted: boolean;
  type?: string;
  description: string;
  meta: Record<string, unknown>;
}

export interface Constraint {
  kind: string;
  columns: string[];
  expression?: string;
  /** A foreign key's target: `ref(…)` after `dbt parse`, a table's name after `dbt compile`. */
  to?: string;
  toColumns: string[];
  /** Whether it is written on the model rather than on a column. No part of what it promises. */
  onModel?: boolean;
}

export interface TableName {
  database?: string;
  schema?: string;
  /** The table's own name, or a topic's. */
  name: string;
}

/** Where the dataset lands under the manifest's target, and the settings that put it there. */
export interface Relation extends TableName {
  configured?: Partial<TableName>;
  /** The same settings before Jinja, which tells a change of target from an edit. */
  unrendered?: Partial<TableName>;
}

export type Access = 'private' | 'protected' | 'public';
