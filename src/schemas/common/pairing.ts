import { groupBy } from '../../support/maps.js';

export interface Pairing<T> {
  pairs: [T, T][];
  removed: T[];
  added: T[];
}

/** Pairs old with new by the first key that they share, then those left over by the next key, and so on. */
export function pairBy<T>(olds: T[], news: T[], ...keys: ((item: T) => string | undefined)[]): Pairing<T> {
  const pairs: [T, T][] = [];
  const [removed, added] = [new Set(olds), new Set(news)];
  for (const toKey of keys) {
    const waiting = groupBy(added, toKey);
    for (const before of removed) {
      const key = toKey(before);
      const after = key === undefined ? undefined : waiting.get(key)?.shift();
      if (after === undefined) continue;
      pairs.push([before, after]);
      removed.delete(before);
      added.delete(after);
    }
  }
  return { pairs, removed: [...removed], added: [...added] };
}

/** Those of `items` that `others` lacks. */
export function onlyIn(items: string[], others: string[]): string[] {
  const known = new Set(others);
  return items.filter((item) => !known.has(item));
}
