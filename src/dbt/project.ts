import type { Dataset, TableName } from '../model/dataset.js';
import type { Node, Project } from '../model/project.js';
import type { Fields } from '../support/json.js';

// What a manifest adds to the neutral model. All of it is optional, so any node can stand in a graph with these.

export interface DbtProject extends Project {
  nodes: Map<string, DbtNode>;
  /** The adapter's name, in lower case. */
  warehouse?: string;
  /** The version of the dbt that wrote the manifest. */
  dbtVersion?: string;
  /** When dbt wrote it, in UTC, as ISO 8601. */
  generatedAt?: string;
  /** The flag `latest_version_pointer_enabled_by_default`, where `dbt_project.yml` sets it. */
  pointsByDefault?: boolean;
  /** Ids that are declared but switched off. */
  disabled?: Set<string>;
  /** Costly, so read only when there is SQL to render. */
  macros?: () => Macro[];
  /** Kept by `calledMacros`. */
  findCalledMacros?: (jinja: string) => CalledMacros;
  /** What templates see as `graph`. */
  entries?: () => ManifestEntries;
  /** Its tests, analyses and disabled models. */
  queries?: ProjectQueries;
  /** Its folder in this repository. */
  folder?: string;
  /** The `vars` of `dbt_project.yml` or `vars.yml`, where those could be read. */
  vars?: Record<string, unknown>;
  /** Every column of a dataset, by id, from a `catalog.json`. */
  catalog?: Catalog;
  /** A file of the repository on this side, where that can be had. */
  readFile?: (file: string) => string | undefined;
}

/** Each node by its id, tests and analyses included, as a function that reads it from the manifest. */
export type ManifestEntries = Map<string, () => Fields>;

export type Catalog = Map<string, { name: string; type?: string }[]>;

export interface DbtNode extends Node {
  group?: string;
  refs?: Ref[];
  dataset?: DbtDataset;
  code?: ModelCode;
  seed?: SeedFile;
  /** An exposure's `meta.columns` as written, and its `referenced_columns` in the same form. */
  listedColumns?: unknown;
  semantic?: SemanticUsage;
}

/** Code that reads datasets and builds none. It is no part of the graph. */
export interface DbtQuery extends DbtNode {
  role: 'test' | 'analysis' | 'disabled';
  generic?: {
    /** Without its package: `unique`. */
    name: string;
    /** Where it stands in its YAML file: `models.orders`. */
    entry: string;
    /** The id of the dataset that it is on. */
    table?: string;
    column?: string;
    /** The columns that it holds to be unique over the whole table, if it does. */
    key?: string[];
  };
  unit?: UnitTest;
}

export interface UnitTest {
  given: Fixture[];
  expect: Fixture;
  /** The names of the macros, vars and environment variables that it replaces. */
  overridden: string[];
}

export interface Fixture {
  /** As written: `ref('orders')`. */
  input?: string;
  /** All that its rows name. */
  columns: string[];
  /** Present where it is a query instead of rows. */
  sql?: string;
  /** Its file's name, without folder or extension. */
  file?: string;
}

/** Each is read from the manifest when it is first asked for. A disabled test is never given. */
export interface ProjectQueries {
  get(id: string): DbtQuery | undefined;
  all(): DbtQuery[];
  /** Those that may differ from the base's, and those whose entry holds one of these words. */
  edited(words: string[]): DbtQuery[];
  /** Those that read a dataset. */
  below(id: string): DbtQuery[];
  /** The disabled models whose entry holds one of these words. */
  disabled(words: string[]): DbtQuery[];
}

export interface DbtDataset extends Dataset {
  relation?: DbtRelation;
  materialization?: string;
  /** It has a contract, under a materialization for which dbt does not hold the SQL to it. */
  isUnchecked?: boolean;
  isIceberg?: boolean;
  /** Its `latest_version_pointer`, as configured. */
  pointer?: { enabled?: boolean; alias?: string };
  /** The settings of single columns, where they may name another. */
  columnSettings?: ColumnSetting[];
  access?: Access;
  latestVersion?: string;
  grants?: Record<string, string[]>;
  uniqueKey?: string[];
  /** The column by which dbt cuts it into batches for a microbatch consumer. */
  eventTime?: string;
  /** Settings before Jinja, which tells a change of target from an edit. */
  unrendered?: Partial<Record<'grants' | 'materialized' | 'unique_key' | 'incremental_strategy', unknown>>;
}

export interface ColumnSetting {
  column: string;
  key: string;
  text: string;
  /** Whether it is known to compute its column from those that it names. */
  isKnown: boolean;
}

/** Where the dataset lands under the manifest's target, and the settings that put it there, after and before Jinja. */
export interface DbtRelation extends TableName {
  configured?: Partial<TableName>;
  unrendered?: Partial<TableName>;
}

export type Access = 'private' | 'protected' | 'public';

export interface Ref {
  name: string;
  package?: string;
  /** Present when the ref is pinned. */
  version?: string;
}

export interface SeedFile {
  /** Of its text. Absent for a file that is too large for dbt to hash. */
  checksum?: string;
  delimiter: string;
  /** Its `column_types`, by name in lower case. */
  types: Map<string, string>;
}

export interface ModelCode {
  language: string;
  /** Changes when the code does, and not with line ends. Absent where the manifest holds no real code. */
  digest?: string;
  /** Changes when a setting does, other than where the table lands. */
  settingsDigest: string;
  /** Names that it may read as tables with no `ref()`. */
  typedNames?: string[];
  /** Costly, so read only for models that a change can reach. `config` is as dbt resolved it. */
  load(): { raw: string; compiled?: string; config: Record<string, unknown> };
}

/** A semantic model, a metric or a saved query. */
export interface SemanticUsage {
  /** The entities, dimensions and measures that it defines, each with the SQL that it needs. */
  elements: SemanticElement[];
  /** What it computes, apart from its elements, in the same words under any version of dbt. */
  definition?: string;
  /** SQL over the columns of its model that belongs to no element. */
  expressions: string[];
  /** The elements that it uses, each after the entities that lead to it: `['customer', 'region']`. */
  uses: string[][];
  /** Names of the metrics that its filters use. */
  metrics: string[];
}

export interface SemanticElement {
  name: string;
  /** Absent for one that dbt implies. */
  kind?: 'entity' | 'dimension' | 'measure';
  /** Its own SQL first. */
  expressions: string[];
  definition?: string;
}

export interface CalledMacros {
  plain: string;
  /** As they are written, less their Jinja comments. */
  written: string;
}

export interface Macro {
  name: string;
  package: string;
  code: string;
}

/** Whether a source now names another table. A schema or a database that is written as before differs only by target. */
export function isRepointed(base: DbtNode | undefined, head: DbtNode | undefined): boolean {
  const [before, after] = [base?.dataset?.relation, head?.dataset?.relation];
  const isEdited = (part: 'database' | 'schema'): boolean => {
    const [from, to] = [before?.unrendered?.[part], after?.unrendered?.[part]];
    const isMoved = before?.[part]?.toLowerCase() !== after?.[part]?.toLowerCase();
    return isMoved && from !== undefined && to !== undefined && from !== to;
  };
  return (
    head?.kind === 'source' && (before?.name !== after?.name || isEdited('schema') || isEdited('database'))
  );
}

export function isEphemeral(node: DbtNode): boolean {
  return node.dataset?.materialization === 'ephemeral';
}
