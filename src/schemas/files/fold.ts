import { quote } from '../../model/change.js';
import { DIRECTIONS, fieldOf, type Difference } from '../common/contract.js';

const ADDITIONS = ['column-added', 'required-column-added', 'disallowed-column-added'];

/** Tells each thing once. A removal that `blocks` also answers for adding the column that it was renamed to. */
export function fold(differences: Difference[], blocks: (removal: Difference) => boolean): Difference[] {
  const kept = withoutRepeats(differences);
  const successorOf = successorFinder(kept);
  const absorbed = new Set<Difference>();
  const named = kept.map((difference): Difference => {
    if (difference.rule !== 'column-removed') return difference;
    const successor = successorOf(difference);
    const name = difference.renamedTo ?? successor?.path?.at(-1);
    if (name === undefined) return difference;
    const says = `${difference.renamedTo ? 'is' : 'is removed, likely'} renamed to ${quote(name)}`;
    if (!successor?.breaks?.length || !blocks(difference)) return { ...difference, says };
    absorbed.add(successor);
    const breaks = DIRECTIONS.filter((one) => [difference, successor].some((it) => it.breaks?.includes(one)));
    return { ...difference, says, breaks, whole: successor.whole };
  });
  return named.filter((difference) => !absorbed.has(difference));
}

function withoutRepeats(differences: Difference[]): Difference[] {
  const fieldsWhere = (test: (difference: Difference) => boolean): Set<string | undefined> =>
    new Set(differences.filter(test).map(fieldOf));
  const removed = fieldsWhere(({ rule }) => rule === 'column-removed');
  const disallowed = fieldsWhere(
    ({ rule, breaks = [] }) => rule === 'disallowed-column-added' && breaks.length > 0,
  );
  return differences.filter((difference) => {
    const field = fieldOf(difference);
    if (difference.rule === 'deprecation-announced') return !removed.has(field);
    if (difference.rule === 'disallowed-column-added') return disallowed.has(field);
    return difference.rule !== 'column-added' || !disallowed.has(field);
  });
}

/** The added column that the contract names, that is spelt alike, or that is the only one and of the same type. */
function successorFinder(differences: Difference[]): (removal: Difference) => Difference | undefined {
  const spelling = (path: string[] = []): string => path.join('.').toLowerCase().replace(/[-_ ]/g, '');
  const parentOf = ({ path = [] }: Difference): string[] => path.slice(0, -1);
  const additions = differences.filter(({ rule }) => ADDITIONS.includes(rule));
  const bySpelling = new Map(additions.map((addition) => [spelling(addition.path), addition]));
  const isSwap =
    additions.length === 1 && differences.filter(({ rule }) => rule === 'column-removed').length === 1;
  return (removal) => {
    if (removal.renamedTo) return bySpelling.get(spelling([...parentOf(removal), removal.renamedTo]));
    const isAlike = (it: Difference): boolean =>
      it.after === removal.before && parentOf(it).join() === parentOf(removal).join();
    return bySpelling.get(spelling(removal.path)) ?? (isSwap ? additions.find(isAlike) : undefined);
  };
}
