/** Something with columns that others read: a table, a view or an event. */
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
  relation?: TableName;
  version?: string;
  /** As written. */
  deprecationDate?: string;
  /** The sources that a contract file fills, as `source.table`. */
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
  /** A foreign key's target, as written. */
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
