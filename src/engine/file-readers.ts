import { holdsCubes, mayHoldCubes, readCubes } from '../consumers/cube/read.js';
import { readDashboards } from '../consumers/dashboards/read.js';
import { lightdash } from '../consumers/lightdash/read.js';
import { isLookml, readLookml } from '../consumers/lookml/read.js';
import { powerBi } from '../consumers/powerbi/read.js';
import type { ConsumerFile, FileNode, ReadContext } from '../consumers/reader.js';
import { superset } from '../consumers/superset/read.js';
import { tableau } from '../consumers/tableau/read.js';

export interface FileReader {
  /** By its name alone. */
  mayHold: (path: string) => boolean;
  /** Asked only where `mayHold`. */
  holds: (file: ConsumerFile) => boolean;
  /** `earlier` has the files that the pull request edits or deletes, as the base has them. */
  read: (files: ConsumerFile[], context: ReadContext, earlier: ConsumerFile[]) => Promise<FileNode[]>;
}

/** The kinds of file that are found with no setting. The first that holds a file reads it. */
export const FILE_READERS: FileReader[] = [
  { mayHold: isLookml, holds: () => true, read: readLookml },
  { mayHold: mayHoldCubes, holds: holdsCubes, read: readCubes },
  ...[lightdash, superset, tableau, powerBi].map((tool): FileReader => ({
    ...tool,
    read: (...given) => readDashboards(tool, ...given),
  })),
];
