import { digestOf, EMPTY_LEDGER, publish, type Ledger } from '../../gate/ledger.js';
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

/** A status's link names the findings that were on show when it was posted. */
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
  const ledger = traces.ledger ?? EMPTY_LEDGER;
  if (publish(ledger, keys, pull.readAt) === ledger) return ledger;

  const digest = digestOf(keys);
  const { comment } = traces;
  const isInComment = comment?.body.startsWith(marker(gate, digest)) ?? false;
  const lastRecorded = Date.parse(ledger.publications.at(-1)?.at ?? '') || 0;
  const [shownAt] = [
    firstStatusNaming(digest, traces.statuses, pull),
    isInComment ? comment?.writtenByUsAt : undefined,
  ]
    .filter((at) => at !== undefined && Date.parse(at) >= lastRecorded)
    .sort((a = '', b = '') => Date.parse(a) - Date.parse(b));

  const recalled = shownAt ? publish(ledger, keys, shownAt) : ledger;
  const mayBeLost = comment && (isInComment || !traces.ledger) && shownAt !== comment.at;
  return mayBeLost ? { ...recalled, restartedAt: shownAt ?? pull.readAt } : recalled;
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
