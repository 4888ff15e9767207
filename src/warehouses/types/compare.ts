import { warehouseNamed } from '../find.js';
import { parseType } from './parse.js';
import { typeText, UNDECLARED, type DataType, type Field, type Struct } from './type.js';

export interface TypeDifference {
  /** `removed` and `added` are of a struct's field. */
  kind: 'changed' | 'narrowed' | 'widened' | 'removed' | 'added';
  /** The fields that lead to it, as written; arrays and maps add no step. Empty for the type itself. */
  path: string[];
  /** The same path as the warehouse folds it. */
  keys: string[];
  /** How much of the path leads to the first map on it. Code reads a map by keys, which no path names. */
  mapAt?: number;
  /** Canonical. */
  before?: string;
  after?: string;
}

type Verdict = 'changed' | 'narrowed' | 'widened' | undefined;
type FieldPosition = Pick<TypeDifference, 'path' | 'keys' | 'mapAt'>;

const WORST_FIRST = ['changed', 'narrowed', 'widened'] as const;

/** Empty when the two spell the same type on that warehouse. At most one difference for each path. */
export function compareTypes(before: string, after: string, warehouseName?: string): TypeDifference[] {
  if (before === after) return [];
  const warehouse = warehouseNamed(warehouseName);
  return typeDifferences(parseType(before, warehouse), parseType(after, warehouse));
}

export function typeDifferences(before: DataType, after: DataType): TypeDifference[] {
  const found: TypeDifference[] = [];
  collect(before, after, { path: [], keys: [] }, found);
  return found;
}

function collect(before: DataType, after: DataType, place: FieldPosition, found: TypeDifference[]): void {
  if (before === after) return;
  const structs: [Struct, Struct][] = [];
  const kind = judge(before, after, structs);
  if (kind) found.push({ kind, ...place, before: typeText(before), after: typeText(after) });
  if (kind === 'changed') return;
  const inner = holdsMap(before) ? { mapAt: place.path.length, ...place } : place;
  for (const [old, next] of structs) collectFields(old, next, inner, found);
}

function holdsMap(type: DataType): boolean {
  return type.kind === 'array' ? holdsMap(type.element) : type.kind === 'map';
}

function collectFields(before: Struct, after: Struct, place: FieldPosition, found: TypeDifference[]): void {
  const within = (key: string, field: Field): FieldPosition => ({
    ...place,
    path: [...place.path, field.name],
    keys: [...place.keys, key],
  });
  for (const [key, field] of before.fields) {
    const next = after.fields.get(key);
    if (next) collect(field.type, next.type, within(key, field), found);
    else found.push({ kind: 'removed', ...within(key, field), before: typeText(field.type) });
  }
  for (const [key, field] of after.fields) {
    if (!before.fields.has(key))
      found.push({ kind: 'added', ...within(key, field), after: typeText(field.type) });
  }
}

/** Judges all but the fields of structs, which it leaves in `structs`. */
function judge(before: DataType, after: DataType, structs: [Struct, Struct][]): Verdict {
  if (before.kind === 'struct' && after.kind === 'struct') {
    structs.push([before, after]);
    return undefined;
  }
  if (before.kind === 'array' && after.kind === 'array') {
    return before.length === after.length ? judge(before.element, after.element, structs) : 'changed';
  }
  if (before.kind === 'nullable' && after.kind === 'nullable')
    return judge(before.inner, after.inner, structs);
  if (before.kind === 'map' && after.kind === 'map') {
    const keyStructs: [Struct, Struct][] = [];
    const verdicts = [judge(before.key, after.key, keyStructs), judge(before.value, after.value, structs)];
    if (keyStructs.some(([old, next]) => typeText(old) !== typeText(next))) return 'changed';
    return WORST_FIRST.find((verdict) => verdicts.includes(verdict));
  }
  if (before.kind === 'scalar' && after.kind === 'scalar' && before.name === after.name) {
    return judgeSizes(before.sizes, after.sizes);
  }
  return before.kind === after.kind && typeText(before) === typeText(after) ? undefined : 'changed';
}

function judgeSizes(before: number[], after: number[]): Verdict {
  if (before.length !== after.length) return 'changed';
  if (before.some((size, index) => (after[index] ?? 0) < size)) return 'narrowed';
  return before.some((size, index) => size !== after[index]) ? 'widened' : undefined;
}

/** A struct that has the fields which both sides share in another order. */
export interface Reordering extends Pick<TypeDifference, 'path' | 'keys'> {
  before: string[];
  after: string[];
}

/** Among the columns of two tables, at any depth. The order of the columns themselves does not count. */
export function findReorderings(before: Struct, after: Struct): Reordering[] {
  return [...before.fields].flatMap(([key, { name, type }]) => {
    const structs: [Struct, Struct][] = [];
    judge(type, after.fields.get(key)?.type ?? UNDECLARED, structs);
    return structs
      .flatMap(([old, next]): Reordering[] => {
        const [from, to] = [sharedKeys(old, next), sharedKeys(next, old)];
        const own = from.join() === to.join() ? [] : [{ path: [], keys: [], before: from, after: to }];
        return [...own, ...findReorderings(old, next)];
      })
      .map((found) => ({ ...found, path: [name, ...found.path], keys: [key, ...found.keys] }));
  });
}

function sharedKeys(struct: Struct, other: Struct): string[] {
  return [...struct.fields.keys()].filter((key) => other.fields.has(key));
}
