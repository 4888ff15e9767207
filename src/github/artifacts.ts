import { saveUrl } from '../sources/download.js';
import { unpackArtifact, type WantedFile } from '../sources/archive.js';
import { InputError } from '../support/error.js';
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

/** It was downloaded, and no later try will unpack it. */
export class DamagedArtifactError extends InputError {}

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
  await unpackArtifact(archive, wanted, limit).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    throw new DamagedArtifactError(error.file, error.problem, error.nextStep);
  });
  return true;
}
