import { openPullsAt, readPull } from '../../github/pull.js';
import type { Status } from '../../github/status.js';
import { assess, readSituation, type Assessment } from './assess.js';
import { verdictStatus } from './present.js';

/**
 * A status belongs to a commit, so open pull requests with the same head and trunk share one.
 * It passes only when they all do. This assesses the others, where the given one passes.
 */
export async function assessSameCommit(assessment: Assessment): Promise<Assessment[]> {
  const { job, pull } = assessment;
  if (verdictStatus(assessment).state !== 'success' || !job.options.isEnforced) return [];
  const others: Assessment[] = [];
  for (const number of await openPullsAt(job.api, { sha: pull.head })) {
    if (number === pull.number) continue;
    const other = await readPull(job.api, number);
    if (other.isOpen && other.head === pull.head && other.trunk === pull.trunk)
      others.push(await assess(await readSituation(job, other)));
  }
  return others;
}

const WORST_FIRST: Status['state'][] = ['failure', 'error', 'pending'];

export function heldByOthers(assessment: Assessment, others: Assessment[]): Assessment {
  const verdicts = others.map((other) => ({ number: other.pull.number, status: verdictStatus(other) }));
  const [heldBy] = WORST_FIRST.flatMap((state) => verdicts.filter(({ status }) => status.state === state));
  if (!heldBy) return assessment;
  const { report } = assessment;
  const note = `Pull request ${heldBy.number} has the same commit, so the two share one status, and it does not pass. Answer there, or close it and then comment here.`;
  const analysis = { ...report.analysis, notes: [note, ...report.analysis.notes] };
  return { ...assessment, heldBy, report: { ...report, analysis } };
}
