import { quote } from '../../contract/change.js';
import { fieldOf, type Difference } from '../common/contract.js';

const ADDITIONS = ['column-added', 'required-column-added', 'disallowed-column-added'];

/** Tells each thing once, and names the likely new name of a removed column. */
export function fold(differences: Difference[]): Difference[] {
  const fieldsWhere = (test: (difference: Difference) => boolean): Set<string | undefined> =>
    new Set(differences.filter(test).map(fieldOf));
  const removed = fieldsWhere(({ rule }) => rule === 'column-removed');
  const disallowed = fieldsWhere(
    ({ rule, breaks = [] }) => rule === 'disallowed-column-added' && breaks.length > 0,
  );
  const kept = differences.filter((difference) => {
    const field = fieldOf(difference);
    if (difference.rule === 'deprecation-announced') return !removed.has(field);
    if (difference.rule === 'disallowed-column-added') return disallowed.has(field);
    return difference.rule !== 'column-added' || !disallowed.has(field);
  });
  const additions = kept.filter(({ rule }) => ADDITIONS.includes(rule));
  const bySpelling = new Map(additions.map((addition) => [spellingOf(addition), addition]));
  const swapped = removed.size === 1 && additions.length === 1 ? additions[0] : undefined;
  return kept.map((difference) => {
    if (difference.rule !== 'column-removed' || difference.says !== 'is removed') return difference;
    const isAlike =
      swapped && swapped.after === difference.before && parentOf(swapped) === parentOf(difference);
    const name = (bySpelling.get(spellingOf(difference)) ?? (isAlike ? swapped : undefined))?.path?.at(-1);
    return name === undefined
      ? difference
      : { ...difference, says: `is removed, likely renamed to ${quote(name)}` };
  });
}

function spellingOf({ path = [] }: Difference): string {
  return path.join('.').toLowerCase().replace(/[-_ ]/g, '');
}

function parentOf({ path = [] }: Difference): string {
  return path.slice(0, -1).join('.');
}
