import { decide } from '../../gate/decide.js';
import { postStatus, type Status, type StatusTarget } from '../../github/status.js';
import type { ActionJob } from '../job.js';
import type { SavedReport } from '../store/report.js';
import { assign, type Assessment, type Situation } from './assess.js';
import { findReport, listReports } from './find-report.js';
import { described, verdictStatus } from './present.js';

/** Posts the pull request's verdict on the queue's commit. Never pending: nobody answers in a queue. */
export async function gateQueueEntry(
  job: ActionJob,
  entry: StatusTarget,
  situation: Situation,
  assessment: Assessment,
  fresh?: SavedReport,
): Promise<Status['state']> {
  const own = verdictStatus(job, situation.found, assessment.report);
  const obstacle =
    own.state === 'success'
      ? await obstacleInQueue(job, entry, situation, assessment, fresh)
      : own.description;
  const verdict =
    obstacle === undefined || (own.state === 'success' && !job.options.isEnforced)
      ? own
      : described('failure', obstacle);
  await postStatus(job.api, job.options.name, entry, { ...verdict, url: situation.pull.url });
  return verdict.state;
}

/** Where the entry was analysed too, it shows the consumers that were merged since the pull request was. */
async function obstacleInQueue(
  job: ActionJob,
  { commit, baseBranch }: StatusTarget,
  situation: Situation,
  { ledger }: Assessment,
  fresh?: SavedReport,
): Promise<string | undefined> {
  const { pull, lookup, answers } = situation;
  const wanted = { pull: pull.number, head: commit, baseBranch, event: 'merge_group' as const };
  const { saved } = await findReport(job, await listReports(job, commit), wanted, fresh);
  if (!saved) return undefined;
  if ('error' in saved) {
    const wasOverridden = !situation.found.saved || 'error' in situation.found.saved;
    return wasOverridden ? undefined : `The analysis failed in the queue: ${saved.error}`;
  }
  const { assignments } = await assign(saved.analysis, situation);
  const { state } = await lookup.runUntilResolved(() =>
    decide({ assignments }, answers, ledger, lookup.people(pull.author)),
  );
  return state === 'passed'
    ? undefined
    : 'What was merged since brings a finding that nobody has answered. Update the branch, so that its owner is asked';
}
