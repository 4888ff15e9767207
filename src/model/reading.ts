import type { TableName } from './dataset.js';

/** What is known of how a consumer uses the datasets that it reads. */
export type Reading = CodeReading | ExposureReading | SemanticReading | NamedReading;

export interface CodeReading {
  by: 'code';
  language: string;
  /** Changes when the code does, and not with line ends. Absent where the manifest holds no real code. */
  digest?: string;
  /** Costly, so read only for models that a change can reach. */
  load(): ModelCode;
}

export interface ModelCode {
  raw: string;
  compiled?: string;
  /** The node's resolved dbt config. Its keys and hooks can name columns too. */
  config: Record<string, unknown>;
}

export interface ExposureReading {
  by: 'exposure';
  /** `meta.columns` as written. */
  columns?: unknown;
}

/** A semantic model, a metric or a saved query. */
export interface SemanticReading {
  by: 'semantic';
  /** The entities, dimensions and measures that it defines, each with the SQL that it needs. */
  elements: { name: string; expressions: string[] }[];
  /** SQL over the columns of its model that belongs to no element. */
  expressions: string[];
  /** The elements that it uses, each after the entities that lead to it: `['customer', 'region']`. */
  uses: string[][];
  /** Names of the metrics that its filters use. */
  metrics: string[];
}

/** A consumer outside dbt, which knows datasets by name. */
export interface NamedReading {
  by: 'name';
  reads: NamedRead[];
  /** Tables that it fills, through which a change travels on. */
  writes?: NamedWrite[];
}

export interface NamedRead {
  /** A dataset's name or id as people write it, or a table's or topic's name. */
  target: string | TableName;
  /** Absent where it is not known which, or for all of them. */
  columns?: string[];
  /** Whether absent `columns` is the consumer's own word that it reads them all. */
  certain: boolean;
  /** `2`, `2.x` or `2.1.x`. */
  version?: string;
}

export interface NamedWrite {
  table: TableName;
  /** Absent where the job reports no column lineage. No `to`: the input decides rows. */
  columns?: { from: TableName; column: string; to?: string }[];
}

export interface Macro {
  name: string;
  package: string;
  code: string;
}
