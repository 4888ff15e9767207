import {
  hashKeys,
  EMPTY_LEDGER,
  isFindingKey,
  recordShown,
  shownBefore,
  withGap,
  type Ledger,
} from '../../gate/ledger.js';
import { marker } from '../../github/comment.js';
import { isViewer, type Comment, type Pull } from '../../github/pull.js';
import type { PostedStatus } from '../../github/status.js';

/** What earlier runs left behind. */
export interface Traces {
  ledger?: Ledger;
  /** On the live head, newest first. */
  statuses: PostedStatus[];
  comment?: Comment;
}

/** A status's link names the findings that were shown when it was posted. */
export function withDigest(url: string, digest: string): string {
  const link = new URL(url);
  link.searchParams.set('findings', digest);
  return link.href;
}

/**
 * The ledger, brought up to date where a run published these findings and ended before it saved that, or where
 * the ledger is gone. Only what GitHub itself timed and attributed to us is believed.
 */
export function recall(traces: Traces, keys: Set<string>, pull: Pull, gate: string): Ledger {
  const { comment } = traces;
  const ledger = traces.ledger ?? EMPTY_LEDGER;
  const [digest, recordedDigest] = [hashKeys(keys), hashKeys(shownBefore(ledger))];
  const names = (shown: string): boolean => comment?.body.startsWith(marker(gate, shown)) ?? false;
  const lastRecorded = Date.parse(ledger.publications.at(-1)?.at ?? '') || 0;
  const isUnrecorded = (at?: string): at is string => at !== undefined && Date.parse(at) >= lastRecorded;

  const writtenAt = comment?.writtenByUsAt;
  if (isUnrecorded(writtenAt) && !names(digest) && !names(recordedDigest)) {
    // The comment shows findings that can no longer be named, so no answer since then covers any.
    return recordShown(withGap(ledger, pull.readAt), new Set(), writtenAt);
  }
  if (traces.ledger && digest === recordedDigest) return ledger;

  const [shownAt] = [firstStatusNaming(digest, traces.statuses, pull), names(digest) ? writtenAt : undefined]
    .filter(isUnrecorded)
    .sort((a, b) => Date.parse(a) - Date.parse(b));
  const isFirstComment = comment !== undefined && shownAt === comment.at && !traces.ledger;
  // Until there is a finding there is no comment, and so no ledger to lose.
  const hadLedger = comment !== undefined || [...keys].some(isFindingKey);
  const mayBeLost = shownAt ? hadLedger && !isFirstComment : comment && (names(digest) || !traces.ledger);
  const known = mayBeLost ? withGap(ledger, shownAt ?? pull.readAt) : ledger;
  return shownAt ? recordShown(known, keys, shownAt) : known;
}

/** The start of the latest unbroken run of our statuses that name this digest. */
function firstStatusNaming(digest: string, statuses: PostedStatus[], pull: Pull): string | undefined {
  let first: string | undefined;
  for (const { creator, url, at } of statuses) {
    const named = URL.canParse(url) ? new URL(url).searchParams.get('findings') : null;
    if (named === null || !isViewer(creator, pull.viewer)) continue;
    if (named !== digest) break;
    first = at;
  }
  return first;
}
