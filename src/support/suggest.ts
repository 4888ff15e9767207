import { closest, distance } from 'fastest-levenshtein';

/** The name of which `word` is probably a misspelling, if there is one. */
export function misspelt(word: string, names: string[]): string | undefined {
  const nearest = closest(word, names);
  return nearest !== word && distance(word, nearest) <= Math.ceil(word.length / 4) ? nearest : undefined;
}
