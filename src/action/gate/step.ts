import { PermissionError } from '../../github/api.js';
import { markedComments } from '../../github/comment.js';
import type { CommitOnBase } from '../../github/commits.js';
import { readPull } from '../../github/pull.js';
import { postStatus } from '../../github/status.js';
import { messageOf } from '../../support/error.js';
import type { Presentation } from '../../report/markdown/page.js';
import { verdictOf, type Report } from '../../report/report.js';
import { runsForkWorkflow, type GateTarget } from '../event.js';
import type { ActionJob } from '../job.js';
import { runUrl } from '../links.js';
import type { SavedReport } from '../store/report.js';
import { assess, readAnswers, readSituation, type Assessment } from './assess.js';
import { listReports } from './find-report.js';
import { buildPresentation, toStatus } from './present.js';
import { publishVerdict } from './publish.js';
import { gateQueueEntry } from './queue.js';

/** Whatever moves after that many has an event, and so a run, of its own. */
const MOST_PASSES = 3;

const READ_ONLY_FORK =
  "This pull request is from a fork, so this run's token cannot comment or set the status. Any comment on the pull request starts a run that can. To have it happen by itself, use the two workflows for forks in Contract Gate's examples/workflows.";

export interface GateOutcome {
  verdict: 'pass' | 'blocked' | 'error';
  report: Report;
  presentation: Presentation;
}

/** Nothing for a closed pull request. `fresh` is a report that this same job has just made. */
export async function runGate(
  job: ActionJob,
  target: GateTarget,
  fresh?: SavedReport,
): Promise<GateOutcome | undefined> {
  let { commit, baseBranch } = target;
  try {
    for (let pass = 1; ; pass++) {
      const pull = await readPull(job.api, target.number);
      if (!pull.isOpen) return undefined;
      if (!target.isQueued) ({ head: commit, baseBranch } = pull);
      const assessment = await assess(await readSituation(job, pull, fresh));
      const outcome = buildOutcome(assessment);
      if (target.isQueued && commit && baseBranch) {
        const hasFailed = (await gateQueueEntry({ commit, baseBranch }, assessment, fresh)) === 'failure';
        return hasFailed && outcome.verdict === 'pass' ? { ...outcome, verdict: 'blocked' } : outcome;
      }
      const hasWritten = await publishUnlessReadOnly(assessment);
      if (!hasWritten || pass === MOST_PASSES || !(await isOutdated(assessment))) return outcome;
    }
  } catch (error) {
    if (commit && baseBranch) await postFault(job, { commit, baseBranch }, error);
    throw error;
  }
}

async function publishUnlessReadOnly(assessment: Assessment): Promise<boolean> {
  const { job, pull, report } = assessment;
  try {
    return await publishVerdict(assessment);
  } catch (error) {
    if (!(error instanceof PermissionError && pull.isFork && runsForkWorkflow(job.event))) throw error;
    job.warn(READ_ONLY_FORK);
    report.analysis.notes.unshift(READ_ONLY_FORK);
    return false;
  }
}

/** Whether what was just written is out of date already, or was written among duplicate comments. */
async function isOutdated({ job, ...before }: Assessment): Promise<boolean> {
  const pull = await readPull(job.api, before.pull.number);
  const comments = markedComments(pull, job.options.name);
  const answers = readAnswers(pull, [...before.comments, ...comments]);
  const now = { pull, answers, reports: await listReports(job, pull.head) };
  const facts = ({ pull: { head, baseBranch, isDraft }, answers, reports }: typeof now): string =>
    JSON.stringify([head, baseBranch, isDraft, answers, reports[0]?.id]);
  return comments.length > 1 || before.comments.length > 1 || facts(now) !== facts(before);
}

function buildOutcome(assessment: Assessment): GateOutcome {
  const { found, report } = assessment;
  const hasFailed = found.saved !== undefined && report.decision.state === 'unanalysed';
  return {
    verdict: hasFailed ? 'error' : verdictOf(report),
    report,
    presentation: buildPresentation(assessment),
  };
}

async function postFault(job: ActionJob, target: CommitOnBase, error: unknown): Promise<void> {
  const status = { ...toStatus('error', messageOf(error)), url: runUrl(job.api, job.event.runId) };
  await postStatus(job.api, job.options.name, target, status).catch((failure) =>
    job.warn(messageOf(failure)),
  );
}
