import path from 'node:path';
import { listArtifacts, readRun, type Artifact } from '../../github/artifacts.js';
import { fieldsOf, textOf } from '../../input/json.js';
import type { Job } from '../job.js';
import { loadJson } from '../store/json-artifact.js';
import { REPORT_FILE, reportName, savedReportSchema, type SavedReport } from '../store/report.js';

/** What a report must be of, and what kind of run must have made it. */
export interface Wanted {
  pull: number;
  head: string;
  baseBranch: string;
  event: 'pull_request' | 'merge_group';
  /** Checked where it is known. */
  headRepositoryId?: number;
}

export type Found =
  | { saved: SavedReport; runId: number }
  | { saved?: undefined; absence: 'not-yet' | 'expired' | 'other-workflow' };

export function listReports({ api, options }: Job, head: string): Promise<Artifact[]> {
  return listArtifacts(api, reportName(options.name, head));
}

/** The newest report that the right run made. Any run can upload any name. */
export async function findReport(
  job: Job,
  artifacts: Artifact[],
  wanted: Wanted,
  fresh?: SavedReport,
): Promise<Found> {
  const isWanted = (saved: SavedReport): boolean =>
    saved.pull === wanted.pull && saved.head === wanted.head && saved.baseBranch === wanted.baseBranch;
  if (fresh && isWanted(fresh)) return { saved: fresh, runId: job.event.runId };

  let absence: 'not-yet' | 'other-workflow' = 'not-yet';
  for (const artifact of artifacts.filter(({ commit }) => commit === wanted.head)) {
    const run = await readRun(job.api, artifact.runId);
    if (run?.event !== wanted.event || run.commit !== wanted.head) continue;
    if ((wanted.headRepositoryId ?? run.headRepositoryId) !== run.headRepositoryId) continue;
    if (path.posix.basename(run.path) !== path.posix.basename(trustedWorkflow(job))) {
      absence = 'other-workflow';
      continue;
    }
    const json = await loadJson(job.api, artifact, REPORT_FILE);
    // An older report of this head had an older base, and may lack a consumer that the lost one had.
    if (json === undefined) return { absence: 'expired' };
    const saved = savedReportSchema.safeParse(json).data ?? unreadable(json, wanted);
    if (isWanted(saved)) return { saved, runId: artifact.runId };
  }
  return { absence };
}

function trustedWorkflow({ options, event }: Job): string {
  return options.analyzeWorkflow ?? textOf(fieldsOf(event.payload.workflow_run).path) ?? event.workflow;
}

function unreadable(json: unknown, { pull, head, baseBranch }: Wanted): SavedReport {
  const error =
    Number(fieldsOf(json).formatVersion) > 1
      ? 'The saved report is from a newer Contract Gate. Use the same version in both steps.'
      : 'The saved report is damaged. Run the analyze job again.';
  return { formatVersion: 1, pull, head, baseBranch, error };
}
