import { decide } from '../../gate/decide.js';
import type { CommitOnBase } from '../../github/commits.js';
import { postStatus, type Status } from '../../github/status.js';
import type { SavedReport } from '../store/report.js';
import { assign, type Assessment } from './assess.js';
import { findReport, listReports } from './find-report.js';
import { toStatus, verdictStatus } from './present.js';

/** Posts the pull request's verdict on the queue's commit. Never pending: nobody answers in a queue. */
export async function gateQueueEntry(
  entry: CommitOnBase,
  assessment: Assessment,
  fresh?: SavedReport,
): Promise<Status['state']> {
  const { job, pull } = assessment;
  const own = verdictStatus(assessment);
  const obstacle = own.state === 'success' ? await findObstacle(entry, assessment, fresh) : own.description;
  const verdict =
    obstacle === undefined || (own.state === 'success' && !job.options.isEnforced)
      ? own
      : toStatus('failure', obstacle);
  await postStatus(job.api, job.options.name, entry, { ...verdict, url: pull.url });
  return verdict.state;
}

/** Where the entry was analysed too, it shows the consumers that were merged since the pull request was. */
async function findObstacle(
  { commit, baseBranch }: CommitOnBase,
  assessment: Assessment,
  fresh?: SavedReport,
): Promise<string | undefined> {
  const { job, pull, found, lookup, answers, ledger } = assessment;
  const wanted = { pull: pull.number, head: commit, baseBranch, event: 'merge_group' as const };
  const { saved } = await findReport(job, await listReports(job, commit), wanted, fresh);
  if (!saved) return undefined;
  if ('error' in saved) {
    const wasOverridden = !found.saved || 'error' in found.saved;
    return wasOverridden ? undefined : `The analysis failed in the queue: ${saved.error}`;
  }
  const { assignments } = await assign(saved.analysis, assessment);
  const { state } = await lookup.runUntilResolved(() =>
    decide({ assignments }, answers, ledger, lookup.people(pull.author)),
  );
  return state === 'passed'
    ? undefined
    : 'What was merged since brings a finding that nobody has answered. Update the branch, so that its owner is asked';
}
