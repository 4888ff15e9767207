import { styleText } from 'node:util';
import type { Acknowledgement } from '../gate/decide.js';
import { nodeIn, type Analysis, type NodeSummary, type TracedChange } from '../model/analysis.js';
import type { Severity } from '../model/change.js';
import { plain } from './escape.js';
import { gatherEvidence, evidenceText } from './evidence.js';
import { acknowledgementsOnceFixed, describeWhoIsNext, dropRepeats, listUnheldFailures } from './failures.js';
import { describeChecked, headline } from './headline.js';
import { collectNotes, describeUnread } from './notes.js';
import { planRefresh } from './refresh.js';
import { groupRemedies, isPassWithHarm, toVerdict, listWarnedConsumers, type Report } from './report.js';
import { failureLines, type ShowFile } from './terminal-failures.js';
import {
  count,
  describeCauses,
  describeFinding,
  describeOwnership,
  groupByNode,
  IMPACT_NAMES,
  describeWhere,
  KIND_NAMES,
  listFirst,
  type NodeFindings,
} from './words.js';

type Style = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan';

/** Makes users' text safe for a terminal, then styles it. */
export type Paint = (style: Style, text: string) => string;

const COLOURS: Record<Severity, Style> = { breaking: 'red', warning: 'yellow', info: 'dim' };
const MOST_CONSUMERS = 20;

export function painter(isColoured: boolean): Paint {
  return (style, text) =>
    isColoured ? styleText(style, plain(text), { validateStream: false }) : plain(text);
}

export function renderText(report: Report, paint: Paint, showFile: ShowFile = String): string {
  const { analysis, decision } = report;
  const passColour = isPassWithHarm(report) ? 'yellow' : 'green';
  const setApart = analysis.setApart.map((change) => summary(change, analysis));
  const isFailing = decision.state === 'failing';
  const acknowledgements = isFailing ? acknowledgementsOnceFixed(report) : decision.acknowledgements;
  const sections = [
    [
      paint(toVerdict(report) === 'pass' ? passColour : 'red', headline(report)),
      ...describeChecked(report).map((line) => paint('dim', line)),
      ...describeUnread(report).map((line) => paint('yellow', line)),
    ],
    failureLines(dropRepeats(decision.openFailures), paint, showFile),
    analysis.fix?.files
      ? [
          `To finish the rename in ${count(analysis.fix.files, 'file')}, run the same command with \`fix\` in place of \`check\`.`,
        ]
      : [],
    isFailing ? [plain(describeWhoIsNext(report))] : [],
    ...listUnheldFailures(report).map(({ title, failures }) => [
      paint('bold', title),
      ...failureLines(dropRepeats(failures), paint, showFile),
    ]),
    analysis.changes.flatMap((change) => changeLines(change, analysis, paint)),
    titled('Who else it reaches', rowLines(listWarnedConsumers(report), analysis, paint), paint),
    ...acknowledgements.map((acknowledgement) => ownerLines(acknowledgement, analysis, paint)),
    titled('After merging', refreshLines(analysis), paint),
    titled('How to ship this safely', remedyLines(report), paint),
    titled('Not made by this branch', setApart, paint),
  ];
  return joinWithNotes(sections, report, paint);
}

export function joinWithNotes(sections: string[][], report: Report, paint: Paint): string {
  const notes = collectNotes(report).map((note) => `${paint('yellow', 'note')} ${plain(note)}`);
  return joinSections([...sections, notes]);
}

/** Each section is its lines. An empty one is left out. */
export function joinSections(sections: string[][]): string {
  const filled = sections.filter((lines) => lines.length > 0);
  return `${filled.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

/** The lines under their title, or nothing where there are none. */
export function titled(title: string, lines: string[], paint: Paint): string[] {
  return lines.length > 0 ? [paint('bold', title), ...indent(lines)] : [];
}

export function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** What a consumer is and where to find it, as the start of a sentence. */
export function paintNode(node: NodeSummary, paint: Paint): string {
  const where = describeWhere(node, plain);
  return `${KIND_NAMES[node.kind]} ${paint('bold', node.name)}${where && `${where},`}`;
}

function summary(change: TracedChange, analysis: Analysis): string {
  return plain(`${nodeIn(analysis, change.dataset).name}: ${change.message}`);
}

function changeLines(change: TracedChange, analysis: Analysis, paint: Paint): string[] {
  const { severity, location, consumers, rule, breaks } = change;
  const notAsked = (['shielded', 'cleared'] as const).flatMap((impact) => {
    const amount = consumers.filter((consumer) => consumer.impact === impact).length;
    return amount > 0 ? [`${count(amount, 'consumer')} ${IMPACT_NAMES[impact]}`] : [];
  });
  const place = [location?.file, location?.line].filter(Boolean).join(':');
  const details = [
    rule,
    ...(breaks?.length ? [`breaks ${breaks.join(' and ')}`] : []),
    ...(location ? [place + (location.side === 'base' ? ' on the base' : '')] : []),
    ...notAsked,
  ];
  const first = `${paint(COLOURS[severity], severity.padEnd(8))}  ${summary(change, analysis)}`;
  return severity === 'info' ? [first] : [first, `          ${paint('dim', details.join(' · '))}`];
}

export function ownerLines(
  { owners, findings }: Acknowledgement,
  analysis: Analysis,
  paint: Paint,
): string[] {
  const { from, unmapped } = describeOwnership(findings);
  const source = [
    owners.length > 0 ? from : 'anyone with write access',
    ...(unmapped.length > 0
      ? [`no GitHub user for ${listFirst(unmapped, 3, (name) => `"${name}"`).join(', ')}`]
      : []),
  ];
  return [
    `${paint('cyan', owners.join(' or ') || 'No owner')} ${paint('dim', `(${source.join('; ')})`)}`,
    ...indent(rowLines(groupByNode(findings), analysis, paint)),
  ];
}

function rowLines(rows: NodeFindings[], analysis: Analysis, paint: Paint): string[] {
  return listFirst(rows, MOST_CONSUMERS, (row) => {
    const how = describeFinding(row, analysis) + evidenceText(gatherEvidence(row), row.node.name);
    const causes = describeCauses(row, analysis, MOST_CONSUMERS);
    return `${paintNode(row.node, paint)} ${plain(how)}${causes && paint('dim', ` (${causes})`)}`;
  });
}

export function refreshLines(analysis: Analysis): string[] {
  const { command = [], byHand } = planRefresh(analysis);
  return [command, ...byHand.map(({ name, advice }) => `${name}: ${advice}`)].flat().map(plain);
}

function remedyLines(report: Report): string[] {
  return groupRemedies(report).flatMap(({ subjects, advice, yaml }) => [
    plain(`${listFirst(subjects, 3, String).join(', ')}: ${advice}`),
    ...indent(yaml?.trimEnd().split('\n').map(plain) ?? []),
  ]);
}
