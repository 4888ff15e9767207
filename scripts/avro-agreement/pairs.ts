import fc from 'fast-check';
import type { Direction } from '../../src/model/change.js';
import { compareContractFiles } from '../../src/schemas/files/compare.js';
import type { Tree } from '../../src/support/tree.js';

const PRIMITIVES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'];
const CHOICES = 400;

type Pick = <T>(options: T[]) => T;

/**
 * Pairs of valid schemas that are near each other. A schema is built from a list of choices, and its partner from
 * the same list with a few entries changed.
 */
export function avroPairs(seed: number, count: number): [unknown, unknown][] {
  const lists = fc.tuple(
    fc.array(fc.nat(), { minLength: CHOICES, maxLength: CHOICES }),
    fc.array(fc.tuple(fc.nat(), fc.nat()), { minLength: 1, maxLength: 3 }),
  );
  return fc.sample(fc.noBias(lists), { seed, numRuns: count }).map(([choices, edits]) => {
    const slots = new Map<string, number>();
    const before = schemaFrom(choices, slots);
    for (const [slot, choice] of edits) choices[slot % Math.min(slots.size, CHOICES)] = choice;
    return [before, schemaFrom(choices, slots)];
  });
}

/** Each place in the schema keeps its own slot of the list, so that one edit changes one thing. */
function schemaFrom(choices: number[], slots: Map<string, number>): unknown {
  const pickAt = (place: string): Pick => {
    const slot = slots.get(place) ?? slots.size;
    slots.set(place, slot);
    return <T>(options: T[]) => options[(choices[slot % CHOICES] ?? 0) % options.length] as T;
  };
  const defined: string[] = [];
  const named = (place: string): { name: string; aliases: string[] } => {
    const [name, other] = pickAt(`${place} name`)([
      ...Array<string[]>(3).fill([place, `${place}_2`]),
      [`${place}_2`, place],
    ]);
    return { name: `shop.${name}`, aliases: pickAt(`${place} aliases`)([[], [`shop.${other}`]]) };
  };
  const field = (place: string, letter: string, depth: number): unknown[] => {
    const form = pickAt(`${place} form`)(['absent', 'plain', 'plain', 'optional', 'renamed', 'aliased']);
    if (form === 'absent') return [];
    if (form === 'optional') return [{ name: letter, type: union(place, depth, ['null']), default: null }];
    const type = pickAt(`${place} union`)([false, false, true])
      ? union(place, depth, [])
      : single(place, depth);
    if (form === 'plain') return [{ name: letter, type }];
    return [{ name: `${letter}2`, type, aliases: form === 'aliased' ? [letter] : [] }];
  };
  const record = (place: string, depth: number): unknown => {
    const names = named(place);
    defined.push(names.name);
    return {
      type: 'record',
      ...names,
      fields: ['a', 'b', 'c'].flatMap((letter) => field(place + letter, letter, depth + 1)),
    };
  };
  const union = (place: string, depth: number, first: string[]): unknown[] => {
    const extra = pickAt(`${place} extra`)([[], ...PRIMITIVES.map((primitive) => [primitive])]);
    return [...new Set([...first, single(place, depth), ...extra])];
  };
  const single = (place: string, depth: number): unknown => {
    const complex = depth < 3 ? ['record', 'record', 'array', 'map', 'enum', 'fixed', 'reference'] : ['enum'];
    const kind = pickAt(`${place} kind`)([...PRIMITIVES, ...complex]);
    if (kind === 'record') return record(place, depth);
    if (kind === 'array') return { type: kind, items: single(`${place}i`, depth + 1) };
    if (kind === 'map') return { type: kind, values: single(`${place}v`, depth + 1) };
    if (kind === 'fixed') return { type: kind, ...named(place), size: pickAt(`${place} size`)([4, 8]) };
    if (kind === 'reference') return pickAt(`${place} target`)(defined);
    if (kind !== 'enum') return kind;
    const symbols = pickAt(`${place} symbols`)([['A'], ['A', 'B'], ['A', 'C'], ['A', 'B', 'C']]);
    return { type: kind, ...named(place), symbols, ...pickAt(`${place} default`)([{}, { default: 'A' }]) };
  };
  return record('R', 0);
}

/** The directions that the gate says are broken. */
export function ourDirections(before: unknown, after: unknown): Direction[] {
  const treeOf = (schema: unknown): Tree => ({
    list: () => ['event.avsc'],
    read: () => JSON.stringify(schema),
  });
  const policy = { rules: {}, ignore: [], noticeDays: 30, inferred: 'off' as const };
  const { changes } = compareContractFiles({
    base: treeOf(before),
    head: treeOf(after),
    entries: [],
    policy,
    today: '2026-01-01',
  });
  return [...new Set(changes.flatMap((change) => change.breaks ?? []))].sort();
}
