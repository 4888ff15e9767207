import type { Answer } from './answers.js';
import {
  ANY_FINDING,
  hashKeys,
  isUnanalysedKey,
  objectionKey,
  recordObjections,
  recordShown,
  shownSets,
  UNKNOWN_FINDINGS,
  type Ledger,
} from './ledger.js';
import { byTime, EPOCH, isAfter, latest } from './time.js';

/** Labels the text that is written before duplicate comments are deleted, and their history with them. */
export const DUPLICATES_DELETED = 'duplicates-deleted';

/** One text of our comment, or one status of ours. */
export interface Revision {
  at: string;
  /** Says what it showed. Absent if GitHub no longer has the text. */
  label?: string;
  /** What objections held by then, as in the ledger. */
  objections?: string[];
}

/** What GitHub itself has timed and attributed to us. */
export interface History {
  comments: { id: number; revisions: Revision[] }[];
  /** When someone last deleted a comment of ours. */
  deletedAt?: string;
  /** On the live head, oldest first. */
  statuses: Revision[];
}

/** What a comment or a status that shows these keys is labelled with. */
export function labelKeys(keys: Set<string>): string {
  return [...keys].find(isUnanalysedKey) ?? hashKeys(keys);
}

/**
 * Any saved ledger may be out of date: a run can end before it saves, runs can overlap, and artifacts get lost.
 * So all that came after the last answer that it checked is read again from the comment's history.
 * `keys` are those that this run will show.
 */
export function recoverLedger(saved: Ledger, history: History, keys: Set<string>, answers: Answer[]): Ledger {
  const { checkedAt = saved.publications.at(-1)?.at ?? EPOCH } = saved;
  const isGone = !history.comments.some(({ id }) => id === saved.comment);
  const isDeleted = history.deletedAt !== undefined && !isAfter(checkedAt, history.deletedAt);
  // The first release did not save `checkedAt`, so there it takes more to doubt the answers.
  const isHistoryLost = saved.checkedAt ? isGone || isDeleted : isGone && isDeleted;
  const isFirstRelease = !saved.checkedAt && saved.comment !== undefined;

  const unknown = new Set([UNKNOWN_FINDINGS]);
  let ledger = { ...saved, publications: saved.publications.filter(({ at }) => !isAfter(at, checkedAt)) };
  if (isHistoryLost) ledger = recordShown(ledger, unknown, checkedAt);

  const start = isHistoryLost ? latest(checkedAt, history.deletedAt) : checkedAt;
  const revisions = listRevisions(history).filter(({ label }) => label !== undefined || !isFirstRelease);
  const current = revisions.findLastIndex(({ at }) => !isAfter(at, start));
  const nameable = [new Set<string>(), ...shownSets(saved.publications), keys];
  const known = new Map(nameable.map((set) => [hashKeys(set), set]));
  for (const { at, label = '' } of revisions.slice(Math.max(0, current))) {
    const shown = isUnanalysedKey(label) ? new Set([label]) : known.get(label);
    ledger = recordShown(ledger, shown ?? unknown, latest(start, at));
  }
  const texts = history.comments.flatMap((comment) => comment.revisions).sort(byTime);
  // A comment that is gone may have shown these as an owner's.
  const goneBy = [texts[0]?.at, isDeleted ? history.deletedAt : undefined];
  const unrecorded = answers.filter(
    ({ intent, at }) =>
      isHistoryLost &&
      intent === 'nack' &&
      isAfter(at, checkedAt) &&
      !goneBy.some((end) => end && isAfter(at, end)),
  );
  ledger = recordObjections(ledger, [
    ...texts.flatMap(({ objections = [] }) => objections),
    ...unrecorded.map(({ id }) => objectionKey(id, ANY_FINDING)),
  ]);
  return { ...ledger, checkedAt: latest(checkedAt, answers.at(-1)?.at) };
}

function listRevisions({ comments, statuses }: History): Revision[] {
  const sorted = comments.flatMap(({ revisions }) => revisions).sort(byTime);
  const complete = sorted.findLastIndex(({ label }) => label === DUPLICATES_DELETED);
  // Until there is a comment, only the status says that the analysis is missing.
  const status = statuses.findLast(({ at }) => !sorted[0] || isAfter(sorted[0].at, at));
  return [
    ...(status?.label && isUnanalysedKey(status.label) ? [status] : []),
    ...sorted.map((revision, index) => (index < complete ? { at: revision.at } : revision)),
  ];
}
