/** What `replay` found, and what its text, Markdown and JSON all say of it. */
import { ownersKey } from '../owners/handle.js';
import { groupBy } from '../support/maps.js';
import { versionedJson } from './json.js';
import { collectNotes, describeUnread } from './notes.js';
import { toVerdict, type Report } from './report.js';
import { count } from './words.js';

/** A commit on a branch's first-parent line. */
export interface Merge {
  commit: string;
  parent: string;
  date: string;
  subject: string;
}

export interface Break {
  /** dbt cannot parse; the build fails; a consumer names what is gone; a breaking change with no such proof. */
  kind: 'parse' | 'failure' | 'consumer' | 'change';
  dataset?: string;
  field?: string;
  /** Names in it are wrapped by `quote`. */
  message: string;
  fixedBy?: Omit<Merge, 'parent'> & { days: number };
}

export interface JudgedMerge extends Merge {
  report?: Report;
  /** Why there is no report. */
  error?: string;
  /** Each set of owners that would have been asked, once the author had fixed any failures. */
  asked: string[][];
  breaks: Break[];
}

export interface History {
  ref: string;
  /** Newest first. */
  merges: JudgedMerge[];
}

export const OUTCOME_NAMES = {
  passed: 'Passed untouched',
  author: "The author's to fix",
  owners: "Needed an owner's yes",
  error: 'Could not be judged',
};

export type MergeOutcome = keyof typeof OUTCOME_NAMES;

export function classifyMerge({ report }: JudgedMerge): MergeOutcome {
  if (!report) return 'error';
  if (toVerdict(report) === 'pass') return 'passed';
  return report.decision.openFailures.length > 0 ? 'author' : 'owners';
}

function countOutcomes({ merges }: History): [MergeOutcome, number][] {
  const outcomes = merges.map(classifyMerge);
  return (Object.keys(OUTCOME_NAMES) as MergeOutcome[]).map((outcome) => [
    outcome,
    outcomes.filter((each) => each === outcome).length,
  ]);
}

/** Errors get a row only where there are some. */
export function countShownOutcomes(history: History): [MergeOutcome, number][] {
  return countOutcomes(history).filter(([outcome, amount]) => outcome !== 'error' || amount > 0);
}

/** The most often asked first. */
export function countAsked({ merges }: History): { owners: string[]; merges: number }[] {
  const all = merges.flatMap(({ asked }) => asked);
  return [...groupBy(all, ownersKey).values()]
    .map((same) => ({ owners: same[0] ?? [], merges: same.length }))
    .sort((a, b) => b.merges - a.merges || a.owners.join().localeCompare(b.owners.join(), 'en'));
}

export function describePeriod({ merges }: History): string {
  const [from, to] = [merges.at(-1)?.date, merges[0]?.date];
  return `${count(merges.length, 'merge')}, ${from === to ? 'on' : `from ${from ?? ''} to`} ${to ?? ''}`;
}

/** What the counts alone would hide. */
export function listCaveats({ merges }: History): string[] {
  const passed = merges.flatMap((each) =>
    each.report && classifyMerge(each) === 'passed' ? each.report : [],
  );
  const skipped = passed.filter(({ analysis }) => analysis.skippedDbt).length;
  const unread = passed.filter(
    (each) => each.analysis.checked?.unreadable || describeUnread(each).length > 0,
  ).length;
  return [
    ...(skipped > 0 ? [`Of those that passed, ${skipped} changed nothing that dbt reads.`] : []),
    ...(unread > 0 ? [`In ${unread} that passed, some SQL could not be read.`] : []),
  ];
}

/** A merge's breaks, with those that share a fix together. `name` shows a commit. */
export function groupByFix(
  { breaks }: JudgedMerge,
  name: (merge: Omit<Merge, 'parent'>) => string,
): { fix: string; breaks: Break[] }[] {
  const describeFix = ({ kind, fixedBy }: Break): string => {
    if (!fixedBy) return kind === 'change' ? 'Not undone since' : 'Not fixed since';
    const when = fixedBy.days === 0 ? 'the same day' : `${count(fixedBy.days, 'day')} later`;
    return `Fixed ${when}, by ${name(fixedBy)}`;
  };
  return [...groupBy(breaks, describeFix)].map(([fix, same]) => ({ fix, breaks: same }));
}

export function shortCommit({ commit }: Pick<Merge, 'commit'>): string {
  return commit.slice(0, 8);
}

export function drawBar(amount: number, total: number): string {
  return '█'.repeat(Math.ceil((20 * amount) / total));
}

export function renderHistoryJson(history: History): string {
  const commits = history.merges.map(({ commit, date, subject, report, error, breaks }) => ({
    commit,
    date,
    subject,
    verdict: report ? toVerdict(report) : 'error',
    error,
    failures: report?.analysis.failures ?? [],
    acknowledgements: report?.decision.acknowledgements.map(({ owners, state }) => ({ owners, state })) ?? [],
    breaks,
    checked: report?.analysis.checked,
    skippedDbt: report?.analysis.skippedDbt,
    notes: report ? collectNotes(report) : [],
  }));
  const summary = { merges: commits.length, ...Object.fromEntries(countOutcomes(history)) };
  return versionedJson({ ref: history.ref, summary, asked: countAsked(history), commits });
}
