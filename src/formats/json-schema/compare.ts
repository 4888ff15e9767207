import type { Direction } from '../../contract/change.js';
import { fieldsOf } from '../../input/json.js';
import { ANY_KEY, DIRECTIONS, type Difference } from '../common/contract.js';
import {
  canonical,
  defaultChange,
  descriptionChange,
  settingOf,
  shown,
  sunsetChange,
  sunsetOf,
  unjudged,
} from '../common/keywords.js';
import { pairBy } from '../common/pairing.js';
import type { Place } from '../common/place.js';
import { branchStep, type Step } from '../common/walk.js';
import { ANNOTATIONS, JUDGED } from './keywords.js';
import { limitChanges } from './limits.js';
import { declaredOf, itemOf, propertyOf, requiredOf, tupleLength } from './members.js';
import { objectSteps } from './objects.js';
import { partWith, typeName, type Schema, type Variant } from './schema.js';

export type Compared = Schema | Variant;

export function compareSchemas(before: Compared, after: Compared): Step<Compared>[] {
  if ('variants' in before && 'variants' in after)
    return [...choiceSteps(before, after), ...annotationSteps(before, after)];
  if ('kind' in before && 'kind' in after && before.kind === after.kind) return variantSteps(before, after);
  // Variants of two types meet only when one is tried as a stand-in for another, so this is never shown.
  return [{ difference: { rule: 'type-changed', says: 'changes type', breaks: DIRECTIONS, at: after.at } }];
}

function choiceSteps(before: Schema, after: Schema): Step<Compared>[] {
  const [olds, news] = [before.variants(), after.variants()];
  const isOnly = (kind: string): boolean =>
    [olds, news].every((side) => side.filter((one) => one.kind === kind).length === 1);
  const { pairs, removed, added } = pairBy(
    olds,
    news,
    (variant) => (isOnly(variant.kind) ? variant.kind : `${variant.kind} ${contentOf(variant)}`),
    (variant) =>
      tagsOf(variant)
        .map(([name, values]) => `${name} ${values.join()}`)
        .join() || undefined,
    (variant) => (variant.kind === 'object' ? [...declaredOf(variant)].sort().join() : undefined),
    (variant) => (tagsOf(variant).length === 0 ? variant.kind : undefined),
  );
  const sides: [Compared[], Compared[]] = [olds, news];
  return [
    ...pairs.map((inner) => ({ inner, ...branchStep(sides, ...inner) })),
    ...removed.map((old) => ({
      difference: unpaired(old, 'backward', before, after),
      ...branchStep(sides, old, undefined),
    })),
    ...added.map((now) => ({
      difference: unpaired(now, 'forward', before, after),
      ...branchStep(sides, undefined, now),
    })),
    ...doubts('anyOf', listsOf(before, before.tangled()), listsOf(after, after.tangled()), after.at),
    ...(overlaps(before) || overlaps(after)
      ? doubts('oneOf', listsOf(before), listsOf(after), after.at)
      : []),
  ];
}

function unpaired(variant: Variant, direction: Direction, before: Schema, after: Schema): Difference {
  const isNew = direction === 'forward';
  const change = { before: typeName(before), after: typeName(after), breaks: [direction], at: after.at };
  if (variant.kind === 'null' && ![change.before, change.after].includes('any')) {
    const rule = isNew ? 'column-made-optional' : 'column-made-required';
    return { ...change, rule, says: isNew ? 'may now be null' : 'may no longer be null' };
  }
  if (!(isNew ? before : after).variants().some(({ kind }) => kind === variant.kind)) {
    return {
      ...change,
      rule: 'type-changed',
      says: `changes type from ${shown(change.before)} to ${shown(change.after)}`,
    };
  }
  const name =
    tagsOf(variant)
      .map(([tag, values]) => `${tag}: ${values.join()}`)
      .join(', ') || contentOf(variant);
  return isNew
    ? {
        ...change,
        rule: 'values-widened',
        says: `gains the alternative ${shown(name)}`,
        before: undefined,
        after: name,
      }
    : {
        ...change,
        rule: 'values-narrowed',
        says: `loses the alternative ${shown(name)}`,
        before: name,
        after: undefined,
      };
}

/** The branch that sets a variant apart, as written. */
function contentOf({ parts }: Variant): string {
  const branch = parts.at(-1);
  const keys = branch?.keys().filter((key) => !ANNOTATIONS.has(key)) ?? [];
  return canonical(Object.fromEntries(keys.map((key) => [key, branch?.get(key)])));
}

const tags = new WeakMap<Variant, [string, string[]][]>();

/** The properties with one constant value, such as an event's `type`. */
function tagsOf(variant: Variant): [name: string, values: string[]][] {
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

/** `oneOf` is `anyOf` as long as no value can fit two of its branches. */
function overlaps(schema: Schema): boolean {
  const lists = schema.exclusive();
  const [only] = lists;
  const isSimple = lists.length === 1 && schema.parts.some((part) => part.at('oneOf') === only);
  return lists.some((list) => {
    const shared = isSimple
      ? schema.parts.filter((part) => !part.has('oneOf') && !part.has('$ref') && !part.has('allOf'))
      : [];
    const branches = list.items().map((branch) => schema.schemas.of([...shared, branch]).variants());
    return branches.some((variants, index) =>
      branches
        .slice(0, index)
        .some((others) => variants.some((one) => others.some((other) => !isDisjoint(one, other, schema)))),
    );
  });
}

function isDisjoint(one: Variant, other: Variant, outer: Schema): boolean {
  if (one.kind !== other.kind || !outer.variants().some(({ kind }) => kind === one.kind)) return true;
  if (one.values && other.values)
    return !one.values.some((value) => other.values?.map(canonical).includes(canonical(value)));
  const required = new Set([...requiredOf(one), ...requiredOf(other)]);
  return tagsOf(one).some(
    ([name, values]) =>
      required.has(name) && tagsOf(other).some(([tag, others]) => tag === name && others[0] !== values[0]),
  );
}

function choicesOf({ parts }: Schema): Place[] {
  return parts.flatMap((part) =>
    ['anyOf', 'oneOf'].filter((key) => part.has(key)).map((key) => part.at(key)),
  );
}

function listsOf(schema: Schema, lists = choicesOf(schema)): string[] {
  return lists.map((list) =>
    list
      .items()
      .map((branch) => schema.schemas.fingerprint('not', branch))
      .sort()
      .join(', '),
  );
}

function doubts(keyword: string, olds: string[], news: string[], at: Place): Step<Compared>[] {
  const [old, now] = [olds, news].map((texts) => [...new Set(texts)].sort().join(', ') || undefined);
  return unjudged(keyword, old, now, at).map((difference) => ({ difference, doubtful: true }));
}

function annotationSteps(before: Schema, after: Schema): Step<Compared>[] {
  const both = (keyword: string): (Place | undefined)[] => [
    partWith(before, keyword),
    partWith(after, keyword),
  ];
  const [oldText, newText] = both('description').map((part) => part?.text('description'));
  const [oldDefault, newDefault] = both('default').map((part) => settingOf(part, 'default'));
  const [wasDeprecated, isDeprecated] = both('deprecated').map((part) => part?.get('deprecated') === true);
  const [oldSunset, newSunset] = [before, after].map(({ parts }) => parts.map(sunsetOf).find(Boolean));
  const differences = [
    ...descriptionChange(oldText, newText, after.at),
    ...defaultChange(oldDefault, newDefault, after.at),
    ...sunsetChange(oldSunset, newSunset),
  ];
  if (isDeprecated && !wasDeprecated && !newSunset) {
    differences.push({ rule: 'deprecation-announced', says: 'is deprecated, with no date', at: after.at });
  }
  return differences.map((difference) => ({ difference }));
}

function variantSteps(before: Variant, after: Variant): Step<Compared>[] {
  const limits = limitChanges(before, after).map((difference) => ({
    difference,
    doubtful: !difference.breaks,
  }));
  const members =
    before.kind === 'object'
      ? objectSteps(before, after)
      : before.kind === 'array'
        ? itemSteps(before, after)
        : [];
  const [olds, news] = [unjudgedOf(before), unjudgedOf(after)];
  const others = [...new Set([...olds.keys(), ...news.keys()])].flatMap((keyword) =>
    doubts(
      keyword,
      olds.get(keyword) ?? [],
      news.get(keyword) ?? [],
      partWith(after, keyword)?.at(keyword) ?? after.at,
    ),
  );
  return [...limits, ...members, ...others];
}

function itemSteps(before: Variant, after: Variant): Step<Compared>[] {
  const length = Math.max(tupleLength(before), tupleLength(after));
  return Array.from({ length: length + 1 }, (_item, index) => ({
    name: length > 0 ? ANY_KEY : undefined,
    inner: [itemOf(before, index), itemOf(after, index)],
  }));
}

function unjudgedOf({ schemas, parts }: Variant): Map<string, string[]> {
  const settings = new Map<string, string[]>();
  for (const part of parts) {
    const isJudged = (key: string): boolean => {
      if (key === '$ref') return schemas.references.target(part) !== undefined;
      if (key === 'dependencies') return Object.values(fieldsOf(part.get(key))).every(Array.isArray);
      return JUDGED.has(key) || ANNOTATIONS.has(key);
    };
    for (const key of part.keys().filter((it) => !isJudged(it))) {
      settings.set(key, [...(settings.get(key) ?? []), schemas.fingerprint(key, part.at(key))]);
    }
  }
  return settings;
}
