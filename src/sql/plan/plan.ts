// A query in few kinds of node. Every name is in lower case. Whatever else the parser's tree says about a node, apart
// from its spelling, stands in that node's `detail`, so that two plans are equal only if the queries mean the same.

import type { Span } from '../../model/location.js';

export type Plan = Select | SetOperation | With | Sorted | { kind: 'source'; source: FromSource };

export interface Select {
  kind: 'select';
  items: Item[];
  from: Join[];
  where: Expression[];
  having: Expression[];
  qualify: Expression[];
  groupBy: Key[] | 'all';
  /** Present for ROLLUP and its kin, which make rows in which a key is null. */
  subtotals?: string;
  distinct: Key[] | 'all';
  sort: Sort;
  /** Named without effect, as in a window that nothing uses. */
  idle: Expression[];
  /** Redshift's EXCLUDE, after the whole list. */
  exclude: Name[];
  /** BigQuery's SELECT AS VALUE. */
  asValue: boolean;
  detail?: string;
}

export interface Item {
  expression: Expression;
  name?: string;
  /** The name in its own letter case. */
  written?: string;
  isQuoted?: boolean;
  /** Of the name, where that ends the item. */
  span?: Span;
  /** It makes any number of columns. */
  spreads?: boolean;
}

/** An expression, or an output's position from 0. */
export type Key = Expression | number;

export interface Sort {
  keys: Key[] | 'all';
  /** LIMIT, OFFSET and their kin, if there are any. */
  limit?: Expression[];
  /** The directions of the keys, and the kind of limit. */
  detail?: string;
}

export interface Sorted {
  kind: 'sorted';
  query: Plan;
  sort: Sort;
}

export interface SetOperation {
  kind: 'set';
  first: Plan;
  rest: SetBranch[];
}

export interface SetBranch {
  query: Plan;
  /** Such as `union`, `union all` or `except`. */
  operation: string;
  keepsAll: boolean;
  /** `some-names` may leave out columns that one side lacks, and `same-names` fails on them. */
  match: 'position' | 'name' | 'same-names' | 'some-names';
  on: Expression[];
}

export interface With {
  kind: 'with';
  ctes: Cte[];
  query: Plan;
}

export interface Cte {
  name: string;
  /** Whether the query reads it, itself or through another. */
  isUsed: boolean;
  /** The CTEs that it reads. */
  reads: Cte[];
  query: Plan;
  columns: string[];
  readsItself: boolean;
}

export interface Join {
  /** `inner`, `left`, `right`, or whatever else the parser says of it. */
  type: string;
  source: FromSource;
  on: Expression[];
  using: Name[] | 'natural';
  /** A semi or anti join, which adds no columns. */
  filtersOnly: boolean;
  /** These reshape all that is joined so far. */
  pivots: FromSource[];
}

export type FromSource = FromItem & { alias?: string; aliasSpan?: Span; columns: string[]; detail?: string };

export type FromItem =
  | { kind: 'table'; parts: string[]; table?: string }
  | { kind: 'cte'; cte: Cte }
  | { kind: 'query'; query: Plan; lateral: boolean }
  | { kind: 'joins'; joins: Join[] }
  | { kind: 'function'; args: Expression[]; unnests: boolean; offset?: string }
  | Pivot
  | Unpivot
  /** Something that may do anything with its input. */
  | { kind: 'opaque'; input: FromSource; args: Expression[] };

export interface Pivot {
  kind: 'pivot';
  input?: FromSource;
  aggregates: Expression[];
  on: Expression[];
  /** Absent: by every column that is not otherwise used. */
  groupBy?: Expression[];
  /** Absent where their names cannot be told. */
  outputs?: { name: string; aggregate: number; heading: string }[];
}

export interface Unpivot {
  kind: 'unpivot';
  input?: FromSource;
  /** Each holds one expression for each of `values`. */
  groups: Expression[][];
  label: string;
  values: string[];
  keepsNulls: boolean;
}

export type Expression =
  | Name
  | { kind: 'position'; index: number; table?: string }
  | Literal
  | { kind: 'field'; of: Expression; name: string; detail?: string }
  | { kind: 'struct'; fields: [string, Expression][] }
  | { kind: 'lambda'; parameters: string[]; body: Expression }
  | { kind: 'subquery'; query: Plan; exists: boolean }
  | { kind: 'unread' }
  | Call
  | Star;

export interface Name {
  kind: 'name';
  parts: string[];
  /** Of each part, in the SQL as it was given. */
  spans: (Span | undefined)[];
  /** It may be a keyword, a parameter or a variable, so it proves nothing if no column has it. */
  mayBeWord?: boolean;
}

export interface Literal {
  kind: 'literal';
  type: string;
  value: string;
}

/** Any function or operator. */
export interface Call {
  kind: 'call';
  /** The function's name, or the parser's kind of node, such as `add` or `case`. */
  name: string;
  args: Expression[];
  detail?: string;
  /** The type of a cast, as SQL. */
  type?: string;
  /** An argument that comes out with its fields as they were. */
  keeps?: Expression;
  /** A `collector` is an aggregate that shows the order of its rows; a `generator` makes rows. */
  role?: 'aggregate' | 'collector' | 'generator';
}

export interface Star {
  kind: 'star';
  of?: Expression;
  except: Name[];
  /** Left out by a macro, which does not mind if they are missing. */
  skipped?: string[];
  /** It stands for a macro's list of one table's columns, which are not all known. */
  isOfOneTable?: boolean;
  replace: [Name, Expression][];
  rename: [Name, string][];
  /** Which columns it picks by their names. */
  filter?: RegExp | 'unknown';
  /** DuckDB's COLUMNS(), which repeats the expression round it for each column. */
  repeats?: boolean;
}
