import { distance } from 'fastest-levenshtein';
import { codeDigest, displayName, type Project } from '../model/project.js';
import { cached } from '../support/maps.js';
import { isModel, type Model } from '../dbt/versions.js';

export interface Named {
  name: string;
  type?: string;
  description?: string;
}

/** Past this many comparisons, no guess is made. */
const MAX_COMPARISONS = 10_000;
const LIKELY = 0.7;
const LONGEST_NAME = 200;

/** For each removed column, the added one that it most likely became. Each is used once. */
export function renamedColumns<T extends Named>(removed: T[], added: T[]): Map<T, T> {
  const isOnlySwap = removed.length === 1 && added.length === 1;
  return bestMatches(removed, added, (old, next) => likeness(old, next, isOnlySwap));
}

function bestMatches<T>(removed: T[], added: T[], scoreOf: (old: T, next: T) => number): Map<T, T> {
  const renames = new Map<T, T>();
  if (removed.length * added.length > MAX_COMPARISONS) return renames;
  const ranked = removed
    .flatMap((old) => added.map((next) => ({ old, next, score: scoreOf(old, next) })))
    .filter(({ score }) => score >= LIKELY)
    .sort((a, b) => b.score - a.score);
  const taken = new Set<T>();
  for (const { old, next } of ranked) {
    if (renames.has(old) || taken.has(next)) continue;
    renames.set(old, next);
    taken.add(next);
  }
  return renames;
}

function likeness(old: Named, next: Named, isOnlySwap: boolean): number {
  const [a, b] = [old.name.toLowerCase(), next.name.toLowerCase()];
  const spelling = spellingLikeness(a, b);
  const isPart = `_${a}_`.includes(`_${b}_`) || `_${b}_`.includes(`_${a}_`);
  const sameType = old.type === next.type ? (isOnlySwap ? LIKELY : 0.1) : 0;
  const sameDescription = old.description && old.description === next.description ? 1 : 0;
  return (isPart ? LIKELY + spelling / 4 : spelling) + sameType + sameDescription;
}

/** From 0 for nothing in common to 1 for the same name. */
function spellingLikeness(one: string, other: string): number {
  const [a, b] = [one.slice(0, LONGEST_NAME), other.slice(0, LONGEST_NAME)];
  return 1 - distance(a, b) / Math.max(a.length, b.length);
}

/** For each removed model's id, the name of the new model that has its code, or most of its columns and name. */
export function renamedModels(base: Project, head: Project): Map<string, string> {
  const onlyIn = (project: Project, other: Project): Model[] =>
    [...project.nodes.values()].filter(isModel).filter(({ id }) => !other.nodes.has(id));
  const columnsOf = cached(
    ({ dataset }: Model) => new Set(dataset.columns.map(({ name }) => name.toLowerCase())),
  );
  const matches = bestMatches(onlyIn(base, head), onlyIn(head, base), (old, next) => {
    if (old.name === next.name) return 0;
    const [before, after] = [columnsOf(old), columnsOf(next)];
    const shared =
      [...before].filter((name) => after.has(name)).length / Math.max(1, before.size, after.size);
    const sameCode = codeDigest(old) !== undefined && codeDigest(old) === codeDigest(next) ? 1 : 0;
    return sameCode + LIKELY * shared + spellingLikeness(old.name, next.name) / 2;
  });
  return new Map([...matches].map(([old, next]) => [old.id, displayName(next)]));
}
