import { attempt, type Api } from './api.js';
import type { CommitOnBase } from './commits.js';
import { isViewer } from './pull.js';

export interface Status {
  state: 'success' | 'pending' | 'failure' | 'error';
  description: string;
  url: string;
}

export interface PostedStatus extends Status {
  isOurs: boolean;
  at: string;
  label?: string;
  /** The report that it was based on. */
  report?: ReportOrigin;
}

interface ReportOrigin {
  pull: number;
  runId: number;
}

/** The base branch is in it, so that a green earned against one base is not reused for another. */
function statusName(gate: string, { baseBranch }: CommitOnBase): string {
  return `${gate}: ${baseBranch}`;
}

/** A status's link has the label of what was shown when it was posted, and names the report behind it. */
export function withLabel(url: string, label: string, report?: ReportOrigin): string {
  const link = new URL(url);
  link.searchParams.set('findings', label);
  if (report) link.searchParams.set('report', `${report.pull}-${report.runId}`);
  return link.href;
}

/** Oldest first. */
export async function listStatuses(
  api: Api,
  gate: string,
  target: CommitOnBase,
  viewer: string,
): Promise<PostedStatus[]> {
  const options = { ...api.repo, ref: target.commit, per_page: 100 };
  const statuses = await attempt('read commit statuses', 'statuses: write', () =>
    api.octokit.paginate(api.octokit.repos.listCommitStatusesForRef, options),
  );
  return statuses
    .filter(({ context }) => context.toLowerCase() === statusName(gate, target).toLowerCase())
    .sort((a, b) => a.id - b.id)
    .map((status) => ({
      state: status.state as Status['state'],
      description: status.description ?? '',
      url: status.target_url ?? '',
      isOurs: isViewer(status.creator, viewer),
      at: status.created_at,
      label: /[?&]findings=([\w-]+)/.exec(status.target_url ?? '')?.[1],
      report: readReportOrigin(status.target_url ?? ''),
    }));
}

function readReportOrigin(url: string): ReportOrigin | undefined {
  const [, pull, runId] = /[?&]report=(\d+)-(\d+)/.exec(url) ?? [];
  return runId ? { pull: Number(pull), runId: Number(runId) } : undefined;
}

export async function postStatus(
  api: Api,
  gate: string,
  target: CommitOnBase,
  status: Status,
): Promise<void> {
  const { state, description, url } = status;
  const options = {
    sha: target.commit,
    context: statusName(gate, target),
    state,
    description,
    target_url: url,
  };
  await attempt('set the commit status', 'statuses: write', () =>
    api.octokit.repos.createCommitStatus({ ...api.repo, ...options }),
  );
}
