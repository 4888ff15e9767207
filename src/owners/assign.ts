import {
  isAsked,
  nodeIn,
  withSeverity,
  type Analysis,
  type ConsumerSummary,
  type NodeSummary,
  type TracedChange,
} from '../model/analysis.js';
import { groupBy } from '../support/maps.js';
import type { Directory, Ownership } from './directory.js';
import { ownersKey, uniqueHandles } from './handle.js';

/** One breaking change, as it meets one consumer or, with no `consumer`, the dataset's own owner. */
export interface Finding {
  change: TracedChange;
  node: NodeSummary;
  consumer?: ConsumerSummary;
  ownership: Ownership;
}

/** All that one set of owners is asked to acknowledge. */
export interface Assignment {
  owners: string[];
  findings: Finding[];
}

export function assignFindings(analysis: Analysis, directory: Directory): Assignment[] {
  const all = withSeverity(analysis, 'breaking').flatMap((change) =>
    listFindings(change, analysis, directory),
  );
  return [...groupBy(all, ({ ownership }) => ownersKey(ownership.owners))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, findings]) => ({ owners: findings[0]?.ownership.owners ?? [], findings }));
}

/** Owners who are told of a coming removal, and not asked. */
export function ownersToTell(analysis: Analysis, directory: Directory): string[] {
  return uniqueHandles(
    withSeverity(analysis, 'warning')
      .filter((change) => change.rule === 'deprecation-announced')
      .flatMap((change) => change.consumers.filter(isAsked))
      .flatMap((consumer) => directory.findOwners(nodeIn(analysis, consumer.id)).owners),
  );
}

function listFindings(change: TracedChange, analysis: Analysis, directory: Directory): Finding[] {
  const dataset = nodeIn(analysis, change.dataset);
  const asked = change.consumers.filter(isAsked);
  const findings = asked.map((consumer): Finding => {
    const node = nodeIn(analysis, consumer.id);
    return { change, node, consumer, ownership: directory.findOwners(node) };
  });
  if (change.inferred) return findings;
  // A pull request could otherwise pick who answers, by adding the only consumer.
  if (!asked.some((consumer) => consumer.onBase)) {
    findings.push({ change, node: dataset, ownership: directory.findOwners(dataset) });
  }
  for (const owner of directory.alsoAsked(dataset)) {
    const ownership: Ownership = { owners: [owner], origin: 'codeowners', unmapped: [] };
    findings.push({ change, node: dataset, ownership });
  }
  return findings;
}
