import { createHash } from 'node:crypto';
import type { Assignment, Finding } from '../owners/assign.js';
import { ownersKey } from '../owners/handle.js';

/** What the gate has shown on one pull request, and when. That decides what each answer covers. */
export interface Ledger {
  publications: Publication[];
  /** Digests of the assignments whose people have been asked for a review. */
  notified: string[];
  /** Our comment's id, which outlives an edit that removes its marker. */
  comment?: number;
  /** The newest run whose report was used. An older run's had an older base, and may lack a consumer. */
  reportRun?: { head: string; baseBranch: string; id: number };
  /** When findings were published again because the earlier record was gone. */
  restartedAt?: string;
  /** The last publication that was still on record then; absent if none was. */
  recordedUntil?: string;
}

export interface Publication {
  at: string;
  added: string[];
  withdrawn: string[];
}

export const EMPTY_LEDGER: Ledger = { publications: [], notified: [] };

// Keys are stored on open pull requests: how they are made can never change.
function hash(parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
}

/** `finding:owners`. It names no commit and no wording, so it survives a rebase. */
export function findingKey({ change, node, ownership }: Finding): string {
  const { rule, dataset, field, before, after } = change;
  return `${hash([rule, dataset, field, before, after, node.id])}:${hash([ownersKey(ownership.owners)])}`;
}

export function isFindingKey(key: string): boolean {
  return key.includes(':');
}

export function withoutOwners(key: string): string {
  return key.replace(/:.*/, '');
}

/** Stands for "this head has no analysis", which an override can pass. */
export function unanalysedKey(head: string): string {
  return `unanalysed-${head}`;
}

/** Stands for "a fork wrote this report", which a vouch can pass. */
export function vouchKey(head: string, report: string): string {
  return `vouch-${hash([head, report])}`;
}

export function findingKeys(assignments: Assignment[]): string[] {
  return assignments.flatMap((assignment) => assignment.findings.map(findingKey));
}

export function hashKeys(keys: Iterable<string>): string {
  return hash([...new Set(keys)].sort());
}

/** GitHub's times are whole seconds, and nobody reads and answers within one: a tie is "not yet". */
export function shownBefore(ledger: Ledger, time?: string): Set<string> {
  const shown = new Set<string>();
  for (const { at, added, withdrawn } of ledger.publications) {
    if (time !== undefined && Date.parse(at) >= Date.parse(time)) break;
    for (const key of withdrawn) shown.delete(key);
    for (const key of added) shown.add(key);
  }
  return shown;
}

export function wasWithdrawnSince(ledger: Ledger, key: string, time: string): boolean {
  return ledger.publications.some(
    ({ at, withdrawn }) => Date.parse(at) >= Date.parse(time) && withdrawn.includes(key),
  );
}

/** Records that exactly these keys are shown from `at`. The same ledger comes back if they already were. */
export function recordShown(ledger: Ledger, keys: Set<string>, at: string): Ledger {
  const shown = shownBefore(ledger);
  const added = [...keys].filter((key) => !shown.has(key));
  const withdrawn = [...shown].filter((key) => !keys.has(key));
  if (added.length + withdrawn.length === 0) return ledger;
  return { ...ledger, publications: [...ledger.publications, { at, added, withdrawn }] };
}

/** Records that more may have been shown, between the last publication and `until`, than the ledger knows. */
export function withGap(ledger: Ledger, until: string): Ledger {
  const recordedUntil = ledger.restartedAt ? ledger.recordedUntil : ledger.publications.at(-1)?.at;
  return { ...ledger, restartedAt: until, recordedUntil };
}

/** A gap stays open while there is no analysis: the findings that then still stand are among what was lost. */
export function isInGap({ restartedAt, recordedUntil, publications }: Ledger, time: string): boolean {
  if (!restartedAt || Date.parse(time) <= Date.parse(recordedUntil ?? '')) return false;
  return publications
    .filter(({ at }) => Date.parse(at) >= Date.parse(restartedAt) && Date.parse(at) < Date.parse(time))
    .every(({ added }) => added.some((key) => key.startsWith(unanalysedKey(''))));
}
