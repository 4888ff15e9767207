import { groupBy } from '../../support/maps.js';
import { markdownCode, markdownSentence, markdownText } from '../escape.js';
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
} from '../history.js';
import { count, listFirst } from '../words.js';
import { titledBullets, withItems } from './page.js';

const SQUARES = { passed: '🟩', author: '🟥', owners: '🟨', error: '⬜' };
/** With these, it fits in a pull request's description. */
const MOST = { squares: 200, owners: 15, merges: 25, fixes: 3, breaks: 3 };

/** For the pull request that adds the gate. Owners are quoted, so that it notifies nobody. */
export function renderHistoryMarkdown(history: History): string {
  const { merges, ref } = history;
  const counts = countShownOutcomes(history).map(([outcome, amount]) => [
    `${SQUARES[outcome]} ${OUTCOME_NAMES[outcome]}`,
    amount,
    drawBar(amount, merges.length),
  ]);
  const squares = merges.slice(0, MOST.squares).map((merge) => SQUARES[classifyMerge(merge)]);
  const asked = countAsked(history);
  const owners = asked
    .slice(0, MOST.owners)
    .map((each) => [
      each.owners.map(markdownCode).join(' or ') || 'Anyone with write access (no owner is set)',
      each.merges,
    ]);
  const breaks = listFirst(
    merges.filter((merge) => merge.breaks.length > 0),
    MOST.merges,
    describeBreaks,
    'more merges',
  );
  const errors = listFirst(
    [...groupBy(merges, ({ error }) => error?.split('\n')[0])],
    MOST.merges,
    ([error, same]) => `${listFirst(same, 8, shortCommit).join(', ')}: ${markdownSentence(error)}`,
  );
  const blocks = [
    `## What Contract Gate would have said of ${markdownCode(ref)}`,
    [
      `${describePeriod(history)}, each judged against its parent under today's config.`,
      ...listCaveats(history),
    ].join(' '),
    table(['Outcome', 'Merges', ''], counts),
    `${squares.length < merges.length ? `The last ${squares.length}, oldest` : 'Oldest'} first: ${squares.reverse().join('')}`,
    '### Who would have been asked',
    asked.length > 0 ? table(['Owners', 'Merges'], owners) : 'Nobody.',
    ...(asked.length > owners.length ? [`And ${count(asked.length - owners.length, 'other')}.`] : []),
    ...titledBullets('### Breaks that were merged', breaks),
    ...titledBullets('### Could not be judged', errors),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function describeBreaks(merge: JudgedMerge): string {
  const groups = listFirst(groupByFix(merge, showCommit), MOST.fixes, ({ fix, breaks }) =>
    [`**${fix}**`, ...listFirst(breaks, MOST.breaks, ({ message }) => markdownSentence(message))].join(
      '\n    - ',
    ),
  );
  return withItems(`${merge.date}, ${showCommit(merge)}`, groups);
}

/** GitHub makes a link of the hash. */
function showCommit(merge: Pick<Merge, 'commit' | 'subject'>): string {
  return `${shortCommit(merge)} ${markdownText(merge.subject, 72)}`.trim();
}

function table(heading: string[], rows: (string | number)[][]): string {
  const rule = heading.map((_, index) => (index === 1 ? '--:' : '---'));
  return [heading, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
