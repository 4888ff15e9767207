import type { Api } from '../../github/api.js';
import { downloadArtifact, listArtifacts, type RunArtifact } from '../../github/artifacts.js';
import { listAncestors } from '../../github/commits.js';
import { InputError } from '../../support/error.js';
import { count } from '../../report/words.js';
import { MAX_DOWNLOAD_BYTES } from '../../sources/download.js';
import type { ArtifactRequest, LocalFile } from '../../sources/source.js';

/** The head's artifact must be of the head itself. The base's may be of the nearest earlier commit. */
export async function fetchArtifact(
  api: Api,
  commits: { head: string; baseCommit: string },
  request: ArtifactRequest,
): Promise<LocalFile> {
  const { name, side, target } = request;
  const label = `The artifact ${name}`;
  const all = (await listArtifacts(api, name)).filter(({ isExpired }) => !isExpired);
  const isSaved = async (candidates: RunArtifact[], commit: string): Promise<boolean> => {
    for (const artifact of candidates.filter((each) => each.commit === commit)) {
      if (await downloadArtifact(api, artifact, request, MAX_DOWNLOAD_BYTES)) return true;
    }
    return false;
  };

  if (side === 'head') {
    if (await isSaved(all, commits.head)) return { path: target, label };
    throw new InputError(
      label,
      'no run for the head commit has uploaded it',
      'Upload it in a job that this one `needs`.',
    );
  }
  const own = all.filter((artifact) => artifact.isOwn);
  let behind = 0;
  for await (const commit of own.length > 0 ? listAncestors(api, commits.baseCommit) : []) {
    if (await isSaved(own, commit)) {
      const note = `The artifact \`${name}\` is from \`${commit.slice(0, 7)}\`, ${count(behind, 'commit')} before this pull request's base, which has none.`;
      return { path: target, label, isExact: behind === 0, note: behind > 0 ? note : undefined };
    }
    behind++;
  }
  throw new InputError(
    label,
    'no run for the base commit, or for the 1,000 before it, still has it',
    'Run the workflow that uploads it on the base branch, then update this branch.',
  );
}
