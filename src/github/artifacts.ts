import { saveUrl } from '../sources/download.js';
import { unpackArtifact, type WantedFile } from '../sources/archive.js';
import { attempt, unlessStatus, type Api } from './api.js';

export interface RunArtifact {
  id: number;
  name: string;
  isExpired: boolean;
  runId: number;
  commit: string;
  /** Whether this repository's own code made it, not a fork's. */
  isOwn: boolean;
}

export interface Run {
  event: string;
  /** The workflow's file. */
  path: string;
  commit: string;
  headRepositoryId?: number;
}

/** Newest first. */
export async function listArtifacts(api: Api, name: string): Promise<RunArtifact[]> {
  const artifacts = await attempt('list artifacts', 'actions: read', () =>
    api.octokit.paginate(api.octokit.actions.listArtifactsForRepo, { ...api.repo, name, per_page: 100 }),
  );
  return artifacts
    .filter((artifact) => artifact.name === name)
    .sort((a, b) => (b.created_at ?? '').localeCompare(a.created_at ?? '') || b.id - a.id)
    .map(({ id, expired, workflow_run: run }) => ({
      id,
      name,
      isExpired: expired,
      runId: run?.id ?? 0,
      commit: run?.head_sha ?? '',
      isOwn: run?.repository_id !== undefined && run.repository_id === run.head_repository_id,
    }));
}

export async function readRun(api: Api, id: number): Promise<Run | undefined> {
  const response = await attempt('read a workflow run', 'actions: read', () =>
    unlessStatus(api.octokit.actions.getWorkflowRun({ ...api.repo, run_id: id }), 404),
  );
  if (!response) return undefined;
  const { event, path, head_sha: commit, head_repository: repository } = response.data;
  return { event, path: path.replace(/@.*/, ''), commit, headRepositoryId: repository?.id };
}

/** Saves one file of an artifact. False if the artifact has expired or been deleted. */
export async function downloadArtifact(
  api: Api,
  artifact: RunArtifact,
  wanted: WantedFile,
  mostBytes: number,
): Promise<boolean> {
  if (artifact.isExpired) return false;
  const options = {
    artifact_id: artifact.id,
    archive_format: 'zip',
    request: { redirect: 'manual' as const },
  };
  const response = await attempt('download an artifact', 'actions: read', () =>
    unlessStatus(api.octokit.actions.downloadArtifact({ ...api.repo, ...options }), 404, 410),
  );
  if (!response?.headers.location) return false;
  const limit = { label: `The artifact ${artifact.name}`, mostBytes };
  const archive = `${wanted.target}.download`;
  // The storage host gets no token: the address itself is signed.
  await saveUrl(response.headers.location, { ...limit, target: archive, backoffMs: api.backoffMs });
  await unpackArtifact(archive, wanted, limit);
  return true;
}
