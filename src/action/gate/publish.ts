import { hashKeys, findingKeys, recordShown, type Ledger } from '../../gate/ledger.js';
import { marker, writeComment, type Written } from '../../github/comment.js';
import { isViewer } from '../../github/pull.js';
import { MOST_REVIEWERS, requestReviews } from '../../github/reviewers.js';
import { postStatus, statusName, type Status } from '../../github/status.js';
import { messageOf } from '../../support/error.js';
import { sameHandle } from '../../owners/handle.js';
import { COMMENT_BUDGET, renderMarkdown } from '../../report/markdown/render.js';
import type { ActionJob } from '../job.js';
import { runUrl } from '../links.js';
import { saveLedger } from '../store/ledger.js';
import type { Assessment, Situation } from './assess.js';
import { buildPresentation, verdictStatus } from './present.js';
import { withDigest } from './recall.js';

/** Writes the comment, the status, the review requests and the ledger, each only if it changes. True if any did. */
export async function publishVerdict(
  job: ActionJob,
  situation: Situation,
  assessment: Assessment,
): Promise<boolean> {
  const { pull, found, statuses, comment } = situation;
  const digest = hashKeys(assessment.keys);
  const verdict = verdictStatus(job, found, assessment.report);
  const [latest] = statuses;
  const post = (url: string): Promise<string> =>
    postStatus(job.api, pull.head, statusName(job.options.name, pull.baseBranch), { ...verdict, url });

  // Leave green first. This status names no findings: they are not shown until the comment is written.
  if (latest?.state === 'success' && verdict.state !== 'success') await post(pull.url);

  const written = needsComment(job, situation, assessment)
    ? await rewrite(job, situation, assessment, digest)
    : undefined;
  const elsewhere = found.saved ? runUrl(job.api, found.runId) : pull.url;
  const url = withDigest(written ? `${pull.url}#issuecomment-${written.id}` : elsewhere, digest);
  const isPosted = latest && isViewer(latest.creator, pull.viewer) && sameStatus(latest, { ...verdict, url });
  const postedAt = isPosted ? undefined : await post(url);

  const shown = recordShown(assessment.ledger, assessment.keys, written?.at ?? postedAt ?? pull.readAt);
  const reportRun = found.saved
    ? { head: pull.head, baseBranch: pull.baseBranch, id: found.runId }
    : shown.reportRun;
  const ledger = {
    ...shown,
    notified: await notify(job, situation, assessment),
    comment: written?.id,
    reportRun,
  };
  if (written && !sameLedger(ledger, situation.ledger)) {
    // The status and the comment also tell when this was shown, so a failure here can wait for the next run.
    await saveLedger(job.upload, job.options.name, pull.number, ledger).catch((error) =>
      job.warn(messageOf(error)),
    );
  }
  return postedAt !== undefined || written?.at !== undefined || written?.id !== comment?.id;
}

function needsComment(
  { options }: ActionJob,
  { comment, found, answers }: Situation,
  { report }: Assessment,
): boolean {
  if (comment) return true;
  if (!found.saved) return found.absence !== 'not-yet' || answers.some(({ intent }) => intent === 'override');
  const isNotable = report.analysis.changes.some(({ severity }) => severity !== 'info');
  return options.alwaysComment || isNotable || 'error' in found.saved || report.decision.vouch !== undefined;
}

function rewrite(
  job: ActionJob,
  situation: Situation,
  assessment: Assessment,
  digest: string,
): Promise<Written> {
  const { name } = job.options;
  const presentation = { ...buildPresentation(job, situation, assessment), budget: COMMENT_BUDGET };
  const body = `${marker(name, digest)}\n${renderMarkdown(assessment.report, presentation)}`;
  return writeComment(job.api, situation.pull, name, situation.comments, body);
}

/** Requests each waiting owner's review once for each new set of findings, and gives the updated record of that. */
async function notify(
  job: ActionJob,
  { pull }: Situation,
  { report, ledger }: Assessment,
): Promise<string[]> {
  const due = report.decision.acknowledgements
    .filter(({ state }) => state === 'pending' && !pull.isDraft)
    .map(({ people, ...assignment }) => ({
      digest: hashKeys(findingKeys([assignment])),
      people: people.filter((person) => !sameHandle(person, pull.author)),
    }))
    .filter(({ digest, people }) => people.length > 0 && !ledger.notified.includes(digest));
  // One from each set in turn, so that a large team does not use up the places.
  const inTurns = due
    .flatMap(({ people }) => people.map((person, turn) => ({ person, turn })))
    .sort((a, b) => a.turn - b.turn);
  const requested = [...new Set(inTurns.map(({ person }) => person))].slice(0, MOST_REVIEWERS);
  // A set that got no place is still due at the next run.
  const served = due.filter(({ people }) => people.some((person) => requested.includes(person)));
  try {
    await requestReviews(job.api, pull.number, requested);
    return [...ledger.notified, ...served.map(({ digest }) => digest)];
  } catch (error) {
    job.warn(messageOf(error));
    return ledger.notified;
  }
}

function sameStatus(a: Status, b: Status): boolean {
  return a.state === b.state && a.description === b.description && a.url === b.url;
}

function sameLedger(a: Ledger, b: Ledger | undefined): boolean {
  const facts = (ledger?: Ledger): string =>
    JSON.stringify([
      ledger?.publications.length,
      ledger?.notified.length,
      ledger?.comment,
      ledger?.restartedAt,
      ledger?.reportRun?.id,
    ]);
  return facts(a) === facts(b);
}
