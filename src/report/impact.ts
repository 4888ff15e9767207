import { isAsked, nodeIn, type ConsumerSummary, type TracedChange } from '../model/analysis.js';
import { IMPACTS } from '../model/consumer.js';
import { ownersKey } from '../owners/handle.js';
import { addTo } from '../support/maps.js';
import { plain } from './escape.js';
import { evidenceText } from './evidence.js';
import { consumerJson, versionedJson } from './json.js';
import { renderMermaid } from './mermaid.js';
import { collectNotes } from './notes.js';
import type { Report } from './report.js';
import { joinWithNotes, paintNode, type Paint } from './terminal.js';
import { count, describeUse, formatNumber, IMPACT_NAMES, subjectName } from './words.js';

/** Mermaid refuses a picture with more than 500. */
const MOST_EDGES = 490;
const MOST_INDENT = 120;

/** Who would be asked about one imagined change: a tree of the paths for each set of owners. */
export function renderImpactText(change: TracedChange, report: Report, paint: Paint): string {
  const subject = subjectName(change, report.analysis);
  const tally = IMPACTS.flatMap((impact) => {
    const amount = change.consumers.filter((consumer) => consumer.impact === impact).length;
    return amount > 0 ? [`${formatNumber(amount)} ${IMPACT_NAMES[impact]}`] : [];
  });
  const { acknowledgements } = report.decision;
  // With no contract, only those left broken are asked, and that depends on the edit.
  const owners = `${change.inferred ? 'up to ' : ''}${count(acknowledgements.length, 'owner')}`;
  const sections = [
    [
      paint('bold', `Breaking ${subject} would ask ${acknowledgements.length > 0 ? owners : 'nobody'}`),
      tally.length > 0 ? `Downstream: ${tally.join(', ')}` : 'Nothing is downstream',
    ],
    ...acknowledgements.map(({ owners, findings }) => [
      paint('cyan', owners.join(' or ') || 'No owner (anyone with write access)'),
      ...(findings.some(({ consumer }) => !consumer) ? [`  ${plain(`answers for ${subject} itself`)}`] : []),
      ...treeLines(change, ownersKey(owners), report, paint),
    ]),
  ];
  return joinWithNotes(sections, report, paint);
}

interface TreeRow {
  consumer: ConsumerSummary;
  indent: string;
  isLast: boolean;
}

/** One owner's consumers, under the others' that lead to them. */
function treeLines(change: TracedChange, owners: string, report: Report, paint: Paint): string[] {
  const { analysis, directory } = report;
  const asked = new Map(change.consumers.filter(isAsked).map((consumer) => [consumer.id, consumer]));
  const isOwn = ({ id }: ConsumerSummary): boolean =>
    ownersKey(directory.findOwners(nodeIn(analysis, id)).owners) === owners;
  const shown = new Set([...asked.values()].filter(isOwn));
  const children = new Map<ConsumerSummary | undefined, ConsumerSummary[]>();
  for (const consumer of shown) {
    const parent = asked.get(consumer.via?.from ?? '');
    if (parent) shown.add(parent);
    addTo(children, parent, consumer);
  }
  const rowsBelow = (parent: ConsumerSummary | undefined, indent: string): TreeRow[] =>
    (children.get(parent) ?? [])
      .toReversed()
      .map((consumer, index) => ({ consumer, indent, isLast: index === 0 }));

  const lines: string[] = [];
  const pending = rowsBelow(undefined, '  ');
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { consumer, indent, isLast } = next;
    const node = nodeIn(analysis, consumer.id);
    const how = plain(describeUse(consumer, analysis) + evidenceText(consumer, node.name));
    const label = isOwn(consumer)
      ? `${paintNode(node, paint)} ${how}`
      : paint('dim', `(through ${node.name})`);
    lines.push(`${indent}${isLast ? '└' : '├'} ${label}`);
    pending.push(...rowsBelow(consumer, (indent + (isLast ? '  ' : '│ ')).slice(0, MOST_INDENT)));
  }
  return lines;
}

export function renderImpactJson(change: TracedChange, report: Report): string {
  return versionedJson({
    dataset: change.dataset,
    field: change.field,
    consumers: change.consumers.map((consumer) => consumerJson(consumer, report)),
    acknowledgements: report.decision.acknowledgements.map(({ owners }) => ({ owners })),
    notes: collectNotes(report),
  });
}

export function renderImpactMermaid(change: TracedChange, { analysis }: Report): string {
  return `${renderMermaid([change], analysis, MOST_EDGES)}\n`;
}
