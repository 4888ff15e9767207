import { distance } from 'fastest-levenshtein';
import { displayName, type Project } from '../contract/project.js';
import { groupBy } from './cache.js';
import { digestOf, isModel, type Model } from './models.js';

export interface Named {
  name: string;
  type?: string;
  description?: string;
}

/** Past this many comparisons for one model, no guess is made. */
const MAX_COMPARISONS = 10_000;
const LIKELY = 0.7;

/** For each removed column, the added one that it most likely became. Each is used once. */
export function renamedColumns<T extends Named>(removed: T[], added: T[]): Map<T, T> {
  const renames = new Map<T, T>();
  if (removed.length * added.length > MAX_COMPARISONS) return renames;
  const isOnlySwap = removed.length === 1 && added.length === 1;
  const ranked = removed
    .flatMap((old) => added.map((next) => ({ old, next, score: likeness(old, next, isOnlySwap) })))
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
  const [a, b] = [old.name.toLowerCase().slice(0, 200), next.name.toLowerCase().slice(0, 200)];
  const spelling = 1 - distance(a, b) / Math.max(a.length, b.length);
  const isPart = `_${a}_`.includes(`_${b}_`) || `_${b}_`.includes(`_${a}_`);
  const sameType = old.type === next.type ? (isOnlySwap ? LIKELY : 0.1) : 0;
  const sameDescription = old.description && old.description === next.description ? 1 : 0;
  return (isPart ? LIKELY + spelling / 4 : spelling) + sameType + sameDescription;
}

/** For each removed model's id, the name of the one new model that has its code or its columns. */
export function renamedModels(base: Project, head: Project): Map<string, string> {
  const onlyIn = (project: Project, other: Project): Model[] =>
    [...project.nodes.values()].filter(isModel).filter(({ id }) => !other.nodes.has(id));
  const [removed, added] = [onlyIn(base, head), onlyIn(head, base)];
  const renames = new Map<string, string>();
  for (const signatureOf of [columnNames, (model: Model) => digestOf(model) ?? '']) {
    const candidates = groupBy(added, signatureOf);
    candidates.delete('');
    for (const model of removed) {
      const [match, rival] = candidates.get(signatureOf(model)) ?? [];
      if (match && !rival && match.name !== model.name) renames.set(model.id, displayName(match));
    }
  }
  return renames;
}

function columnNames({ dataset }: Model): string {
  return dataset.columns
    .map(({ name }) => name.toLowerCase())
    .sort()
    .join();
}
