import { isAsked, nodeIn, withSeverity, type Analysis } from '../model/analysis.js';
import type { Remedy } from '../model/change.js';
import type { Decision } from '../gate/decide.js';
import type { Directory } from '../owners/directory.js';
import { groupBy } from '../support/maps.js';
import { count } from './words.js';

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

export function collectNotes({ analysis }: Report): string[] {
  const unreadable = new Set(
    withSeverity(analysis, 'breaking')
      .flatMap((change) => change.consumers)
      .filter((consumer) => isAsked(consumer) && consumer.unreadable)
      .map((consumer) => consumer.id),
  ).size;
  const notes = [...new Set(analysis.notes)];
  if (unreadable === 0) return notes;
  return [
    ...notes,
    `${count(unreadable, 'consumer')} could not be cleared, because SQL on the way could not be read.`,
  ];
}

/** Each remedy once, with all that it is for: `orders`, or `orders.amount` where it is for single columns. */
export function groupRemedies({ analysis }: Report): (Remedy & { subjects: string[] })[] {
  const withRemedy = withSeverity(analysis, 'breaking').flatMap(({ remedy, dataset, field }) => {
    const subject = [nodeIn(analysis, dataset).name, remedy?.yaml ? undefined : field]
      .filter(Boolean)
      .join('.');
    return remedy ? [{ ...remedy, subject }] : [];
  });
  return [...groupBy(withRemedy, ({ advice, yaml = '' }) => advice + yaml).values()].flatMap((same) =>
    same.slice(0, 1).map(({ advice, yaml }) => ({
      advice,
      yaml,
      subjects: [...new Set(same.map(({ subject }) => subject))],
    })),
  );
}
