import { canonical } from '../common/keywords.js';
import { declaredOf, propertyOf, requiredOf } from './members.js';
import type { Schema, Variant } from './schema.js';

const tags = new WeakMap<Variant, [string, string[]][]>();

/** The properties with one constant value, such as an event's `type`. */
export function tagsOf(variant: Variant): [name: string, values: string[]][] {
  const names = variant.kind === 'object' && !tags.has(variant) ? [...declaredOf(variant)].sort() : [];
  const found =
    tags.get(variant) ??
    names.flatMap((name): [string, string[]][] => {
      const [only, ...others] = propertyOf(variant, name).variants();
      return only?.values?.length === 1 && others.length === 0 ? [[name, only.values.map(canonical)]] : [];
    });
  tags.set(variant, found);
  return found;
}

/** Whether it is certain that no value fits both. */
export function isDisjoint(one: Variant, other: Variant): boolean {
  if (one.kind !== other.kind) return true;
  if (one.values && other.values) {
    const values = new Set(one.values.map(canonical));
    return !other.values.some((value) => values.has(canonical(value)));
  }
  return tagsOf(one).some(
    ([name, [value]]) =>
      tagsOf(other).some(([tag, [rival]]) => tag === name && rival !== value) &&
      (requiredOf(one).has(name) || requiredOf(other).has(name)),
  );
}

/** `oneOf` is `anyOf` as long as no value can fit two of its branches. */
export function overlaps(schema: Schema): boolean {
  const kinds = new Set(schema.variants().map(({ kind }) => kind));
  return schema.exclusive().some((list) => {
    // What always applies, such as a `required` beside the list, can be what keeps its branches apart.
    const shared = schema.parts.flatMap((part) => (part.has('required') ? [part] : []));
    const branches = list.items().map((branch) =>
      schema.schemas
        .of([branch])
        .variants()
        .filter(({ kind }) => kinds.has(kind)),
    );
    if (branches.flat().every(({ values }) => values)) {
      const values = branches.flat().flatMap((variant) => variant.values?.map(canonical));
      return new Set(values).size < values.length;
    }
    const whole = branches.map((variants) =>
      variants.map((it) => ({ ...it, parts: [...it.parts, ...shared] })),
    );
    return whole.some((variants, index) =>
      whole
        .slice(0, index)
        .some((others) => variants.some((one) => others.some((other) => !isDisjoint(one, other)))),
    );
  });
}
