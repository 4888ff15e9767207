import { shorten } from '../model/text.js';
import { groupBy } from '../support/maps.js';
import { plain } from './escape.js';
import {
  classifyMerge,
  countAsked,
  countShownOutcomes,
  describePeriod,
  drawBar,
  groupByFix,
  listCaveats,
  OUTCOME_NAMES,
  shortCommit,
  type History,
  type JudgedMerge,
  type Merge,
} from './history.js';
import { indent, joinSections, titled, type Paint } from './terminal.js';
import { count, listFirst, MORE_IN_JSON } from './words.js';

const LOOKS = {
  passed: ['green', 'pass'],
  author: ['red', 'fix'],
  owners: ['yellow', 'ask'],
  error: ['cyan', 'error'],
} as const;
const MOST_BREAKS = 5;

/** The summary comes last, where the terminal stops. */
export function renderHistoryText(history: History, paint: Paint): string {
  const { merges, ref } = history;
  const rows = merges.map((merge) => {
    const [colour, word] = LOOKS[classifyMerge(merge)];
    return `${paint('dim', `${shortCommit(merge)}  ${merge.date}`)}  ${paint(colour, word.padEnd(5))}  ${showSubject(merge)}`;
  });
  const counts = countShownOutcomes(history).map(([outcome, amount]) => {
    const bar = amount > 0 ? `  ${paint(LOOKS[outcome][0], drawBar(amount, merges.length))}` : '';
    return `${OUTCOME_NAMES[outcome].padEnd(21)} ${String(amount).padStart(4)}${bar}`;
  });
  const asked = countAsked(history).map((each) =>
    plain(
      `${count(each.merges, 'time').padEnd(8)}  ${each.owners.join(' or ') || 'anyone with write access (no owner is set)'}`,
    ),
  );
  const breaks = merges.flatMap((merge) => listBreaks(merge, paint));
  return joinSections([
    rows,
    titled('Could not be judged', listErrors(merges), paint),
    titled('Breaks that were merged', breaks, paint),
    titled('Who would have been asked', asked.length > 0 ? asked : ['Nobody'], paint),
    titled(`${ref}: ${describePeriod(history)}`, [...counts, ...listCaveats(history)], paint),
  ]);
}

function listErrors(merges: JudgedMerge[]): string[] {
  return [...groupBy(merges, ({ error }) => error)].flatMap(([error, same]) => [
    listFirst(same, 8, shortCommit).join(', '),
    ...indent(error.split('\n').map(plain)),
  ]);
}

function listBreaks(merge: JudgedMerge, paint: Paint): string[] {
  const lines = groupByFix(merge, (fix) => `${shortCommit(fix)} ${showSubject(fix)}`).flatMap(
    ({ fix, breaks }) => [
      paint(breaks[0]?.fixedBy ? 'green' : 'yellow', fix),
      ...indent(listFirst(breaks, MOST_BREAKS, ({ message }) => plain(message), MORE_IN_JSON)),
    ],
  );
  return lines.length > 0
    ? [`${shortCommit(merge)}  ${merge.date}  ${showSubject(merge)}`, ...indent(lines)]
    : [];
}

function showSubject({ subject }: Pick<Merge, 'subject'>): string {
  return shorten(plain(subject), 72);
}
