// A query with every name resolved: a graph of values, and of the steps that make its rows. Aliases, CTEs and stars
// are seen through, so a pass over it needs to know nothing of them.

import type { Usage } from '../../model/consumer.js';
import type { Span } from '../../model/location.js';
import type { Fingerprints } from '../fingerprint/values.js';
import type { Lineage } from '../lineage/lineage.js';
import type { Call, Expression, Literal, Name, Select, SetBranch } from '../plan/plan.js';
import type { Types } from '../types.js';
import type { Scope } from './names.js';

export interface BoundQuery extends Relation {
  /** Every name in the query, also in a CTE that nothing reads. */
  references: Reference[];
  /** What it needs by name with no reference of its own, such as the keys of a natural join. */
  implied: Value[];
  steps: Step[];
  /** The columns that the query's own text makes, at any depth. */
  items: Column[];
  selects: BoundSelect[];
  /** What stands in a CTE that nothing reads, where the warehouse does not look into those. */
  unchecked: Set<Reference | Step | BoundSelect>;
  types: Types;
  prints: Fingerprints;
  /** Kept here once it has been traced. */
  lineage?: Lineage;
  /** Whether its tables' columns were looked up. */
  knowsColumns: boolean;
  hasUnreadPart: boolean;
}

/** The clauses of one SELECT, for what must be checked among them. */
export interface BoundSelect {
  plan: Select;
  stages: Stages;
  columns: Column[];
  /** The values of its items, but for those that a `*` gives. */
  computed: Set<Value>;
  where: Value[];
  keys: Value[];
  having: Value[];
  sortKeys: Value[];
  /** All that is computed after grouping, beside its items and HAVING. */
  late: Value[];
}

export interface Relation {
  rows: Step;
  columns: Column[];
}

export interface Column {
  /** In lower case. Absent for an expression with no alias, and for most unknown columns. */
  name?: string;
  written?: string;
  /** As `foldName` gives it, where it is known whether it was quoted. */
  spelling?: string;
  /** Of the name that ends its select item. */
  span?: Span;
  /** For unknown columns, a row that has them as its fields. */
  value: Value;
  /** Only `*` has carried it here, so without it the columns after it move up. */
  isStarred?: boolean;
  /** USING made it of one column of each side, or lets it stand for both. */
  isShared?: boolean;
  /** Present where it stands for any number of columns, as under a `*` over a source. */
  unknown?: UnknownColumns;
}

export interface UnknownColumns {
  /** Names that are known not to be among them. */
  except: string[];
  /** What their names match, where those are partly known. */
  pattern?: RegExp;
  /** They are the fields of a value, and so unlikely to hide an outer table's column. */
  areFields?: boolean;
  /** They may stand anywhere among the known ones. */
  areScattered?: boolean;
  /** One of them may take a known column's name, which then gets a number. */
  mayTakeNames?: boolean;
}

/** What an expression computes for each row. */
export type Value =
  | Literal
  | Reference
  | CallValue
  | Passed
  /** With no name, all of the table's columns that are not listed. */
  | { kind: 'column'; table: string; name?: string }
  /** `isPicked`: it is one of some unknown columns. */
  | { kind: 'field'; of: Value; name: string; detail?: string; written?: Expression; isPicked?: boolean }
  /** A struct, or a table's row as one value. */
  | { kind: 'row'; columns: Column[]; written?: Expression }
  | { kind: 'subquery'; relation: Relation; written: Expression & { kind: 'subquery' } }
  /** It cannot be told which of them is meant. */
  | { kind: 'either'; values: Value[] }
  /** A column that a step fills from several values, as a union does from one of each branch. */
  | { kind: 'merged'; step: Step; place: string | number; inputs: Value[]; isByName?: boolean }
  | { kind: 'element'; step: Step; of: Value }
  /** A column of a recursive CTE. What it is made `of` leads back to itself. */
  | { kind: 'recursive'; step: Step; place: number; of?: Value }
  /** Any function of its inputs, of which no more is known. */
  | { kind: 'opaque'; label: string; inputs: Value[]; step?: Step; doubt?: string; written?: Expression };

export interface Reference {
  kind: 'reference';
  written: Name;
  /** Its clause, and what was in sight there. */
  scope: Scope;
  /** The function or operator of which it is an argument. */
  call?: Call;
  /** `candidates`: a table in scope has columns that are not known, or the warehouse may prefer either of two. */
  binding: 'column' | 'candidates' | 'ambiguous' | 'missing';
  target: Value;
  /** The known columns that have its name. */
  columns?: Column[];
  /** Which of its parts names the column. Those before it name the table, and those after it are fields. */
  part: number;
  /** What else it could mean, if the parser or a list of columns has misled us. */
  guesses?: Value[];
}

export interface CallValue {
  kind: 'call';
  written: Call;
  args: Value[];
  /** For an aggregate or an OVER: the query whose rows it ranges over. */
  stages?: Stages;
  /** An aggregate under an OVER. */
  isWindowed?: boolean;
}

/** The rows of one SELECT on their way. The later ones are filled in last, since their clauses may read its outputs. */
export interface Stages {
  input: Step;
  grouped?: Step;
  beforeWindows?: Step;
}

/** A value that is handed on with its type and its fields, though not always unchanged. */
export interface Passed {
  kind: 'passed';
  value: Value;
  through: Passage;
}

export type Passage =
  | { kind: 'outer query'; depth: number }
  /** The right side of a join, which may be a second copy of what is on the left. */
  | { kind: 'right side'; step: Step }
  /** It is null where an outer join finds no row. */
  | { kind: 'outer join'; step: Step }
  /** It is null in a subtotal's row. */
  | { kind: 'subtotals'; step: Step }
  /** It is meant only as long as these columns before it are there. */
  | { kind: 'position'; before: Value[] }
  /** Something else about it sets it apart, and may depend on `values`. */
  | { kind: 'label'; label: string; values: Value[] }
  /** It only may be meant. With no reason, the tables' columns would tell. */
  | { kind: 'doubt'; reason?: string };

/** One step in making a relation's rows. */
export interface Step {
  /** `first` is DISTINCT ON. `need` changes no rows, but the query stops or shifts without its values. */
  kind:
    | 'table'
    | 'filter'
    | 'join'
    | 'group'
    | 'generate'
    | 'sort'
    | 'limit'
    | 'first'
    | 'set'
    | 'need'
    | 'other';
  inputs: Step[];
  values: Value[];
  /** How its values decide its rows. Absent where they do not. */
  usage?: Usage;
  /** A table's id, a join's type, a set's operation, or whatever else sets it apart. */
  detail?: string;
  /** Only its values as a whole count and not their fields, as with an array that is unnested. */
  ignoresFields?: boolean;
  /** The right side of a join reads the left side. */
  isLateral?: boolean;
  /** For a set operation: each branch's columns, and how they are lined up. */
  branches?: Column[][];
  match?: SetBranch['match'];
}

/** Of the part of a reference that names the column. */
export function columnSpan({ written, part }: Reference): Span | undefined {
  return written.spans[part];
}
