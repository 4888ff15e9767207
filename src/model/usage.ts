import type { TableName } from './dataset.js';

/** How a consumer that knows datasets only by name uses them. */
export interface ConsumerUsage {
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
