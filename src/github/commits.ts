import { attempt, type Api } from './api.js';

const HISTORY_PAGES = 10;

/** A pull request's head or a merge queue's commit, and the branch that it is to be merged into. */
export interface CommitOnBase {
  commit: string;
  baseBranch: string;
}

export function mergeBase(api: Api, base: string, head: string): Promise<string> {
  return attempt('compare commits', 'contents: read', async () => {
    const options = { basehead: `${base}...${head}`, per_page: 1 };
    const { data } = await api.octokit.repos.compareCommitsWithBasehead({ ...api.repo, ...options });
    return data.merge_base_commit.sha;
  });
}

/** A commit and up to a thousand before it, newest first, fetched only as far as they are read. */
export async function* listAncestors(api: Api, commit: string): AsyncGenerator<string> {
  for (let page = 1; page <= HISTORY_PAGES; page++) {
    const { data } = await attempt('list commits', 'contents: read', () =>
      api.octokit.repos.listCommits({ ...api.repo, sha: commit, per_page: 100, page }),
    );
    yield* data.map(({ sha }) => sha);
    if (data.length < 100) return;
  }
}
