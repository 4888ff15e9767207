import { withSeverity } from '../../model/analysis.js';
import { shorten } from '../../model/text.js';
import { markdownBlock, markdownCode, markdownLink, markdownSentence } from '../escape.js';
import { acknowledgementsOnceFixed } from '../failures.js';
import { describeChecked, headline } from '../headline.js';
import { collectNotes, describeUnread } from '../notes.js';
import { harmfulChanges, isPassWithHarm, type Report } from '../report.js';
import { count, listFirst } from '../words.js';
import { afterMerging, afterTheFailures, howToShipSafely, warnedConsumers } from './author.js';
import {
  changeLine,
  changesInDetail,
  diagram,
  foldedDetails,
  notableChanges,
  toldOfRemoval,
} from './changes.js';
import { openFailures, unheldFailures } from './failures.js';
import { howToAnswer, overrideNotices, rejectedAnswers, rosterToPaste } from './guidance.js';
import { ownersList } from './owners.js';
import { fold, type ListLimits, type Page, type Presentation } from './page.js';
import { offerFix, offerOldNames } from './proposal.js';

const ICONS = { passed: '✅', waiting: '⏳', objected: '❌', failing: '❌', unanalysed: '⚠️' };
const LEADING_CHANGES = 3;
/** GitHub takes 65,536 characters. */
const COMMENT_BUDGET = 60_000;

const EVERYTHING: ListLimits = {
  consumersPerOwner: 5000,
  failures: 5000,
  ownerRows: 5000,
  changes: 5000,
  folded: 5000,
  isFullReport: true,
};
/** Tried in turn. Each keeps every owner who has yet to answer. */
const SHRINKING_LIMITS: ListLimits[] = [
  { consumersPerOwner: 30, failures: 100, ownerRows: 500, changes: 50, folded: 50 },
  { consumersPerOwner: 10, failures: 40, ownerRows: 150, changes: 20, folded: 20 },
  { consumersPerOwner: 0, failures: 10, ownerRows: 50, changes: 10, folded: 0 },
  { consumersPerOwner: 0, failures: 0, ownerRows: 3, changes: 3, folded: 0 },
];

/** The fullest rendering that fits the budget, counted in bytes, which is never fewer than characters. */
export function renderMarkdown(report: Report, presentation: Presentation): string {
  const { budget = COMMENT_BUDGET } = presentation;
  const attempts =
    budget > COMMENT_BUDGET
      ? [EVERYTHING, { ...EVERYTHING, folded: 100 }, ...SHRINKING_LIMITS]
      : SHRINKING_LIMITS;
  const footer = presentation.fullReportUrl
    ? `\n\n<sub>${markdownLink('Full report', presentation.fullReportUrl)}</sub>\n`
    : '\n';
  let body = '';
  for (const limits of attempts) {
    body = renderBlocks({ ...report, ...presentation, limits }).join('\n\n');
    if (Buffer.byteLength(body + footer) <= budget) return body + footer;
  }
  const cut = Buffer.from(body)
    .subarray(0, budget - 1000)
    .toString();
  return `${cut.slice(0, cut.lastIndexOf('` `') + 1)}\n\nThe rest does not fit here.${footer}`;
}

function renderBlocks(page: Page): string[] {
  const icon = isPassWithHarm(page) ? '🟡' : ICONS[page.decision.state];
  return [
    `## ${icon} ${page.gate ? `${markdownCode(page.gate)}: ` : ''}${renderTitle(page)}`,
    ...(page.isAdvisory
      ? ['> **Advisory:** the gate is not enforced yet, so this does not hold the merge.']
      : []),
    ...(page.decision.state === 'failing'
      ? blocksForAuthor({ ...page, mentions: false })
      : blocksForOwners(page)),
  ];
}

/** The changes and their owners are there too, folded, because an answer covers only what the comment showed. */
function blocksForAuthor(page: Page): string[] {
  const changes = count(notableChanges(page).length, 'change');
  const owners = ownersList(acknowledgementsOnceFixed(page), page).shown;
  return [
    ...openFailures(page),
    ...offerFix(page),
    ...afterTheFailures(page),
    ...howToAnswer(page),
    ...overrideNotices(page),
    ...unheldFailures(page),
    ...rejectedAnswers(page),
    ...noteBlocks(page),
    ...fold(owners.length > 0 ? `${changes}, and who is asked next` : changes, [
      ...changesInDetail(page),
      ...(owners.length > 0 ? ['Once the failures are fixed:', ...owners] : []),
    ]),
    ...afterMerging(page),
    ...offerOldNames(page),
    ...howToShipSafely(page),
    ...(page.limits.isFullReport ? [...foldedDetails(page), ...diagram(page)] : []),
  ];
}

function blocksForOwners(page: Page): string[] {
  const changes = notableChanges(page);
  const owners = ownersList(page.decision.acknowledgements, page);
  const hasOwners = owners.shown.length > 0;
  const leading = listFirst(changes, LEADING_CHANGES, (it) => changeLine(it, page), 'more, listed below');
  return [
    ...problemBlocks(page),
    ...describeChecked(page).map((line) => `${line}.`),
    ...describeUnread(page).map((line) => `⚠️ ${markdownSentence(line)}.`),
    ...(hasOwners ? [leading.join('<br>')] : changesInDetail(page)),
    ...overrideNotices(page),
    ...owners.shown,
    ...howToAnswer(page),
    ...rosterToPaste(page),
    ...rejectedAnswers(page),
    ...unheldFailures(page),
    ...warnedConsumers(page),
    ...afterMerging(page),
    ...toldOfRemoval(page),
    ...noteBlocks(page),
    ...owners.folded,
    ...(page.analysis.fix?.files ? fold('For the author: finish the rename', offerFix(page)) : []),
    ...offerOldNames(page),
    ...howToShipSafely(page),
    ...(hasOwners ? fold(`${count(changes.length, 'change')} in detail`, changesInDetail(page)) : []),
    ...foldedDetails(page),
    ...diagram(page),
  ];
}

function noteBlocks(page: Page): string[] {
  return listFirst(collectNotes(page), page.limits.changes, markdownSentence).map((note) => `> ℹ️ ${note}`);
}

function renderTitle(page: Page): string {
  if (page.problem) return page.problem.title;
  const warnings = withSeverity(page.analysis, 'warning').length;
  const title = headline(page);
  return warnings > 0 && harmfulChanges(page.analysis).length === 0
    ? `${title} (${count(warnings, 'warning')})`
    : title;
}

/** An error's first line is a sentence; any more is a program's output. */
function problemBlocks({ problem }: Page): string[] {
  if (!problem) return [];
  const [first = '', ...output] = problem.detail.split('\n');
  const quoted = output.length > 0 ? [markdownBlock('text', shorten(output.join('\n'), 4000))] : [];
  return [`**Why:** ${markdownSentence(first)}`, ...quoted];
}
