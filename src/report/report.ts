import {
  isAsked,
  nodeIn,
  withSeverity,
  type Analysis,
  type ConsumerSummary,
  type TracedChange,
} from '../model/analysis.js';
import type { Decision } from '../gate/decide.js';
import type { Finding } from '../owners/assign.js';
import type { Directory } from '../owners/directory.js';
import { groupBy } from '../support/maps.js';
import { groupByNode, subjectName, type NodeFindings } from './words.js';

/** All that the renderers show. */
export interface Report {
  analysis: Analysis;
  directory: Directory;
  decision: Decision;
}

export function verdictOf({ decision }: Report): 'pass' | 'blocked' {
  return decision.state === 'passed' ? 'pass' : 'blocked';
}

export function breakingCount({ analysis }: Report): number {
  return withSeverity(analysis, 'breaking').length;
}

/** Changes to models with no contract that leave somebody broken, and do not hold the merge. */
export function inferredWarnings(analysis: Analysis): TracedChange[] {
  return withSeverity(analysis, 'warning').filter(
    ({ inferred, consumers }) => inferred && consumers.some(isAsked),
  );
}

export function harmfulChanges(analysis: Analysis): TracedChange[] {
  return [...withSeverity(analysis, 'breaking'), ...inferredWarnings(analysis)];
}

/** The readers whose code still names what is gone. */
export function leftToFix(report: Report): NodeFindings[] {
  return readersOf(harmfulChanges(report.analysis), report, ({ willFail }) => willFail === true);
}

/** The other readers that a warning reaches. No owner's row lists them, since nobody is asked. */
export function warnedReaders(report: Report): NodeFindings[] {
  const failing = new Set(leftToFix(report).map(({ node }) => node.id));
  return readersOf(
    inferredWarnings(report.analysis),
    report,
    (consumer) => isAsked(consumer) && !failing.has(consumer.id),
  );
}

function readersOf(
  changes: TracedChange[],
  { analysis, directory }: Report,
  isWanted: (consumer: ConsumerSummary) => boolean,
): NodeFindings[] {
  const findings = changes.flatMap((change) =>
    change.consumers.filter(isWanted).map((consumer): Finding => {
      const node = nodeIn(analysis, consumer.id);
      return { change, node, consumer, ownership: directory.findOwners(node) };
    }),
  );
  return groupByNode(findings);
}

export interface GroupedRemedy {
  subjects: string[];
  advice: string;
  yaml?: string;
}

/** Each remedy once, with all that it is for. The light ways come before new versions. */
export function groupRemedies({ analysis }: Report): GroupedRemedy[] {
  const all = harmfulChanges(analysis).flatMap((change) => {
    const { advice, yaml, versionAdvice } = change.remedy ?? {};
    if (advice === undefined) return [];
    const light = { subject: subjectName(change, analysis), advice, yaml: undefined };
    const version = { subject: nodeIn(analysis, change.dataset).name, advice: versionAdvice ?? advice, yaml };
    if (yaml === undefined) return [light];
    return versionAdvice === undefined ? [version] : [light, version];
  });
  return [...groupBy(all, ({ advice, yaml = '' }) => advice + yaml).values()]
    .flatMap((same) =>
      same.slice(0, 1).map(({ advice, yaml }) => ({
        advice,
        yaml,
        subjects: [...new Set(same.map(({ subject }) => subject))],
      })),
    )
    .sort((a, b) => Number(a.yaml !== undefined) - Number(b.yaml !== undefined));
}
