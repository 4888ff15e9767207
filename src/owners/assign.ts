import {
  isAsked,
  nodeIn,
  withSeverity,
  type Analysis,
  type ConsumerSummary,
  type NodeSummary,
  type TracedChange,
} from '../model/analysis.js';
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
  const byOwners = new Map<string, Assignment>();
  for (const change of withSeverity(analysis, 'breaking')) {
    for (const finding of listFindings(change, analysis, directory)) {
      const { owners } = finding.ownership;
      const key = ownersKey(owners);
      if (!byOwners.get(key)?.findings.push(finding)) byOwners.set(key, { owners, findings: [finding] });
    }
  }
  return [...byOwners].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, assignment]) => assignment);
}

/** Owners who are told of a coming removal, and not asked. */
export function ownersToTell(analysis: Analysis, directory: Directory): string[] {
  return uniqueHandles(
    withSeverity(analysis, 'warning')
      .filter((change) => change.rule === 'deprecation-announced')
      .flatMap((change) => change.consumers.filter(isAsked))
      .flatMap((consumer) => directory.ownersOf(nodeIn(analysis, consumer.id)).owners),
  );
}

function listFindings(change: TracedChange, analysis: Analysis, directory: Directory): Finding[] {
  const dataset = nodeIn(analysis, change.dataset);
  const asked = change.consumers.filter(isAsked);
  const findings = asked.map((consumer): Finding => {
    const node = nodeIn(analysis, consumer.id);
    return { change, node, consumer, ownership: directory.ownersOf(node) };
  });
  // A pull request could otherwise pick who answers, by adding the only consumer.
  if (!asked.some((consumer) => consumer.onBase)) {
    findings.push({ change, node: dataset, ownership: directory.ownersOf(dataset) });
  }
  for (const owner of directory.alsoAsked(dataset)) {
    findings.push({
      change,
      node: dataset,
      ownership: { owners: [owner], origin: 'codeowners', unmapped: [] },
    });
  }
  return findings;
}
