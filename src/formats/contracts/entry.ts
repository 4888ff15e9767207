import type { Compatibility } from '../../contract/change.js';

export const CONTRACT_FORMATS = ['odcs', 'avro', 'json-schema', 'protobuf'] as const;
export type ContractFormatName = (typeof CONTRACT_FORMATS)[number];

/** One item of `contracts:` in the config. */
export interface ContractEntry {
  /** A glob, from the repository's root. */
  files: string;
  /** By default, told by each file's extension and content. */
  format?: ContractFormatName;
  compatibility?: Compatibility;
  /** The dbt sources that these contracts fill, as `source.table`. */
  feeds?: string[];
}
