import { attempt, type Api } from './api.js';

export interface Status {
  state: 'success' | 'pending' | 'failure' | 'error';
  description: string;
  url: string;
}

export interface PostedStatus extends Status {
  creator: string;
  at: string;
}

/** The base branch is in it, so that a green earned against one base is not reused for another. */
export function statusName(gate: string, baseBranch: string): string {
  return `${gate}: ${baseBranch}`;
}

/** Newest first. */
export async function listStatuses(api: Api, commit: string, name: string): Promise<PostedStatus[]> {
  const statuses = await attempt('read commit statuses', 'statuses: write', () =>
    api.octokit.paginate(api.octokit.repos.listCommitStatusesForRef, {
      ...api.repo,
      ref: commit,
      per_page: 100,
    }),
  );
  return statuses
    .filter(({ context }) => context.toLowerCase() === name.toLowerCase())
    .sort((a, b) => b.id - a.id)
    .map((status) => ({
      state: status.state as Status['state'],
      description: status.description ?? '',
      url: status.target_url ?? '',
      creator: status.creator?.login ?? '',
      at: status.created_at,
    }));
}

/** Gives the time at which GitHub took it. */
export async function postStatus(api: Api, commit: string, name: string, status: Status): Promise<string> {
  const { state, description, url } = status;
  const { data } = await attempt('set the commit status', 'statuses: write', () =>
    api.octokit.repos.createCommitStatus({
      ...api.repo,
      sha: commit,
      context: name,
      state,
      description,
      target_url: url,
    }),
  );
  return data.created_at;
}
