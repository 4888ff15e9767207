import type { ColumnPath, Compatibility, Direction } from '../../model/change.js';
import type { Column, TableName } from '../../model/dataset.js';
import type { Difference } from '../../rules/rule.js';
import type { Tree } from '../../support/tree.js';
import type { DocumentPart, Position } from './document-part.js';

/** All that the gate needs to know of a kind of contract file. `Parsed` is its own reading of a dataset. */
export interface ContractFormat<Parsed = unknown> {
  /** File names that can only be of this format. */
  named?: RegExp;
  /** Whether files so named are contracts without being listed in the config. */
  discovered?: boolean;
  /** Whether it is a bare schema, which a contract can hold under `schema`. */
  wrappable?: boolean;
  /** Whether a JSON or YAML document is of this format. Absent where the format is neither. */
  recognizes?(document: DocumentPart): boolean;
  /** The datasets of one file. Throws `InvalidContract`. */
  read(file: ContractFile): Contract<Parsed>[];
  compare(before: Contract<Parsed>, after: Contract<Parsed>): SchemaDifference[];
  /** What to report of a dataset that no listed file holds on the head, where that is not a plain removal. */
  removal?(before: Contract<Parsed>, head: ContractTree): SchemaDifference[] | undefined;
}

/** One side's files, while its contracts are read. */
export interface ContractTree extends Tree {
  /** Calls `create` once for the side, so that all of its files share the result. */
  shared<Result>(create: (tree: Tree) => Result): Result;
}

export interface ContractFile {
  path: string;
  tree: ContractTree;
  /** The folder in which the configured glob starts. */
  folder: string;
  /** It is compared on its own, so its neighbours count only where it refers to them. */
  alone?: boolean;
  /** The parsed file; for a wrapped schema, the schema alone. */
  document(): DocumentPart;
  /** Parses another file of the same side. */
  open(path: string): DocumentPart | undefined;
  /** Reads another file of the same side, in whatever language, as part of this contract. */
  text(path: string): string | undefined;
}

/** One dataset of a contract file. */
export interface Contract<Parsed = unknown> extends Terms {
  name: string;
  /** The name with its namespace, package or contract. */
  fullName: string;
  /** What else it is known by, surest first, so that a rename or a move is no removal. */
  identities: string[];
  at: Position;
  columns: Column[];
  description?: string;
  shape: Parsed;
}

/** What a contract says beside its shape. */
export interface Terms {
  owners?: string[];
  version?: string;
  compatibility?: Compatibility | 'none';
  relation?: TableName;
  /** The last day of the dataset as a whole. */
  sunset?: Sunset;
  /** The last days of its columns, by dotted path. */
  sunsets?: Map<string, Sunset>;
}

export interface Sunset {
  /** As written. */
  date: string;
  at: Position;
}

/** What a format finds between two versions of a dataset. `describe` puts it in the form that every rule shares. */
export interface SchemaDifference extends Pick<
  Difference,
  'rule' | 'before' | 'after' | 'reach' | 'severity'
> {
  /** Completes a sentence whose subject is the column, or the dataset: "is removed". */
  says: string;
  /** Absent for the dataset as a whole. */
  path?: ColumnPath;
  /** On the head, or for what is gone, on the base. */
  at: Position;
  gone?: boolean;
  /** A removed column's new name, where the contract itself tells it. */
  renamedTo?: string;
  /** Where present, the compatibility mode decides whether it is breaking. */
  breaks?: Direction[];
  /** The last days announced on a column itself. */
  sunsets?: { before?: Sunset; after?: Sunset };
  /** The base's last day of the nearest column that holds it. */
  holderSunset?: Sunset;
  /** Other columns that hold the same type, and so the same difference. */
  alsoAt?: ColumnPath[];
  /** Its subject is a key made of these columns. */
  key?: string[];
  advice?: string;
}

/** Stands in a path for any key of a map, or any position of a tuple. */
export const ANY_KEY = '*';

/** Code reads a map by its keys, which the schema does not name. */
export function upToAnyKey(path: ColumnPath): ColumnPath {
  return path.includes(ANY_KEY) ? path.slice(0, path.indexOf(ANY_KEY)) : path;
}

export const DIRECTIONS: Direction[] = ['backward', 'forward'];

export function directions(backward: boolean, forward: boolean): Direction[] {
  return DIRECTIONS.filter((direction) => (direction === 'backward' ? backward : forward));
}

export function describeRemoval(
  at: Position,
  rule: 'model-removed' | 'model-retired' = 'model-removed',
): SchemaDifference {
  return { rule, says: 'is removed', at, gone: true };
}

export function makeColumn(name: string, type: string | undefined, description = ''): Column {
  return { name, quoted: false, type, description, meta: {} };
}

/** `events/orders-value.avsc` is the schema of `orders`, as schema registries name them. */
export function fileStem(file: string): string {
  return file.replace(/^.*[/\\]/, '').replace(/(-value)?(\.(schema|odcs|contract))?\.\w+$/i, '');
}

export function nameField({ path = [], key }: SchemaDifference): string | undefined {
  return key?.join(',') ?? (path.length === 0 ? undefined : path.join('.'));
}
