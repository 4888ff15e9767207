import type { CodeUse } from '../../model/usage.js';
import { mergeUses, type SqlUse } from './statement.js';

function rank({ isNamed, usage }: SqlUse): number {
  return isNamed ? 2 : usage ? 1 : 0;
}

export function listSurest<Use extends SqlUse>(all: (Use | undefined)[]): Use[] {
  const uses = all.filter((use) => use !== undefined);
  const best = uses.reduce((most, use) => Math.max(most, rank(use)), 0);
  return uses.filter((use) => rank(use) === best);
}

/** One use for a consumer, from those of its parts. The evidence is that of the surest parts. */
export function pickStrongestUse(all: (SqlUse | undefined)[]): CodeUse | undefined {
  const surest = listSurest(all);
  if (surest.length === 0) return undefined;
  const { usage, doubt, isNamed } = mergeUses(surest) ?? {};
  return { usage, doubt, isNamed, places: surest.flatMap(({ places = [] }) => places) };
}

/** Each field's surest use: its own, which only `fields` can have, or that of a field that it is built on. */
export function withDependents<Field, Use extends SqlUse>(
  fields: Iterable<Field>,
  dependents: Map<Field, Field[]>,
  ownUse: (field: Field) => Use | undefined,
): Map<Field, Use> {
  const own = [...fields].flatMap((field) => {
    const use = ownUse(field);
    return use ? { field, use } : [];
  });
  const uses = new Map<Field, Use>();
  for (const { field: start, use } of own.sort((a, b) => rank(b.use) - rank(a.use))) {
    const pending = [start];
    for (const field of pending) {
      if (uses.has(field)) continue;
      uses.set(field, use);
      for (const next of dependents.get(field) ?? []) pending.push(next);
    }
  }
  return uses;
}
