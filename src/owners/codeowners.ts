import { addTo } from '../support/maps.js';
import { compilePattern, type Pattern } from './codeowners-pattern.js';
import { HANDLE } from './handle.js';

/** GitHub uses the first of these that exists. */
export const CODEOWNERS_FILES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'];

const MAX_BYTES = 3_000_000;
const EMAIL = /^[^@\s]+@[^@\s]+$/;
const WILDCARDS_ONLY = '';

export interface CodeownersLine {
  number: number;
  /** Handles and emails. None: the line clears ownership. */
  owners: string[];
}

export interface Codeowners {
  lineFor(file: string): CodeownersLine | undefined;
  /** Everyone that it names. */
  owners: string[];
  /** What GitHub would skip. */
  notes: string[];
}

interface PatternLine extends CodeownersLine {
  pattern: Pattern;
}

export function readCodeowners(read: (file: string) => string | undefined): Codeowners {
  for (const file of CODEOWNERS_FILES) {
    const text = read(file);
    if (text !== undefined) return parseCodeowners(text, file);
  }
  return parseCodeowners('', 'CODEOWNERS');
}

export function parseCodeowners(text: string, file: string): Codeowners {
  if (Buffer.byteLength(text) >= MAX_BYTES) {
    return {
      lineFor: () => undefined,
      owners: [],
      notes: [`${file} is 3 MB or more, so GitHub ignores it. Shorten it.`],
    };
  }
  const rules: PatternLine[] = [];
  const invalid: number[] = [];
  text.split(/\r\n?|\n/).forEach((line, index) => {
    const [first, ...owners] = splitWords(line);
    if (first === undefined) return;
    const pattern = compilePattern(first);
    if (pattern && owners.every((owner) => HANDLE.test(owner) || EMAIL.test(owner))) {
      rules.push({ number: index + 1, owners, pattern });
    } else invalid.push(index + 1);
  });
  const lines = `${invalid.slice(0, 5).join(', ')}${invalid.length > 5 ? ' and more' : ''}`;
  return {
    lineFor: lastMatchAmong(rules),
    owners: rules.flatMap((rule) => rule.owners),
    notes: invalid.length > 0 ? [`${file} has invalid lines, which are skipped: ${lines}.`] : [],
  };
}

function splitWords(line: string): string[] {
  const words = line.normalize().match(/(?:\\.|\S)+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith('#'));
  return comment < 0 ? words : words.slice(0, comment);
}

/** Files each rule under its rarest literal name, so that a look-up tries few of them. */
function lastMatchAmong(rules: PatternLine[]): Codeowners['lineFor'] {
  const uses = new Map<string, number>();
  for (const name of rules.flatMap((rule) => rule.pattern.literals))
    uses.set(name, (uses.get(name) ?? 0) + 1);
  const byName = new Map<string, PatternLine[]>();
  for (const rule of rules) {
    const [rarest = WILDCARDS_ONLY] = rule.pattern.literals.toSorted(
      (a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0),
    );
    addTo(byName, rarest, rule);
  }
  return (file) => {
    const segments = file.normalize().split('/');
    return [WILDCARDS_ONLY, ...segments]
      .flatMap((name) => byName.get(name)?.findLast((rule) => rule.pattern.matches(segments)) ?? [])
      .sort((a, b) => a.number - b.number)
      .at(-1);
  };
}
