import { withScratch } from '../sources/scratch.js';
import type { Workspace } from '../sources/source.js';
import { withCleanUp, type OnEnd } from '../support/clean-up.js';
import { printProgress } from './output.js';
import type { Repository } from './repository.js';

/** For commands that look at the checkout alone. */
export function withWorkspace<Result>(
  { root }: Repository,
  work: (workspace: Workspace, onEnd: OnEnd) => Promise<Result>,
): Promise<Result> {
  return withScratch((scratch) =>
    withCleanUp((onEnd) => work({ root, scratch, progress: printProgress }, onEnd)),
  );
}
