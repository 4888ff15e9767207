import type { Dataset } from './dataset.js';
import type { Macro, Reading } from './reading.js';

/** All that one reader found on one side: a dbt project, the contract files, or a set of outside consumers. */
export interface Project {
  name?: string;
  /** The dbt adapter's name, in lower case. */
  warehouse?: string;
  nodes: Map<string, Node>;
  /** Ids that are declared but switched off. */
  disabled?: Set<string>;
  /** Costly, so read only when there is SQL to render. */
  macros?: () => Macro[];
  /** The `vars` of `dbt_project.yml`, where that file could be read. */
  vars?: Record<string, unknown>;
  /** Every column of a dataset, by id, from a `catalog.json`. */
  catalog?: Map<string, string[]>;
}

export const NODE_KINDS = [
  'exposure',
  'declared',
  'job',
  'saved_query',
  'metric',
  'semantic_model',
  'model',
  'snapshot',
  'source',
  'seed',
  'function',
  'contract',
] as const;

export type NodeKind = (typeof NODE_KINDS)[number];

/** A dataset, a consumer, or both. */
export interface Node {
  id: string;
  kind: NodeKind;
  /** Without a version. A source's is `source.table`. */
  name: string;
  /** An exposure's name as its readers know it. */
  label?: string;
  package?: string;
  group?: string;
  /** Relative to the repository's root. Absent for installed packages and other repositories. */
  file?: string;
  url?: string;
  /** In the order in which they are tried. */
  owners: DeclaredOwner[];
  /** Ids of the nodes that it reads. Those that it knows only by name are in `reading`. */
  parents: string[];
  refs: Ref[];
  dataset?: Dataset;
  reading?: Reading;
}

export const OWNER_ORIGINS = ['meta', 'exposure', 'group', 'contract', 'config', 'openlineage'] as const;

export interface DeclaredOwner {
  origin: (typeof OWNER_ORIGINS)[number];
  /** As written: handles, emails or plain names. */
  names: string[];
}

export interface Ref {
  name: string;
  package?: string;
  /** Present when the ref is pinned. */
  version?: string;
}

/** The name that people know it by. */
export function displayName(node: Node): string {
  const version = node.kind === 'model' ? node.dataset?.version : undefined;
  return version === undefined ? node.name : `${node.name}.v${version}`;
}

export function codeDigest(node: Node | undefined): string | undefined {
  return node?.reading?.by === 'code' ? node.reading.digest : undefined;
}
