import type { Direction } from '../../model/change.js';
import { asFields } from '../../support/json.js';
import { addTo } from '../../support/maps.js';
import { ANY_KEY, type SchemaDifference } from '../common/contract.js';
import {
  defaultChange,
  descriptionChange,
  nullChange,
  quoteShort,
  readSetting,
  readSunset,
  sunsetChange,
  unjudged,
} from '../common/keywords.js';
import type { DocumentPart } from '../common/document-part.js';
import { branchStep, type WalkStep } from '../common/walk.js';
import { describeContent, isDisjoint, hasOverlap, pairVariants } from './alternatives.js';
import { fingerprintSchema } from './fingerprint.js';
import { ANNOTATIONS, JUDGED, findReferenceKey } from './keywords.js';
import { limitChanges } from './limits.js';
import { findItemSchema, tupleLength } from './members.js';
import { lostPropertySteps, objectSteps } from './objects.js';
import { keywordAt, partWith, typeName, type Schema, type SchemaVariant } from './schema.js';

export type SchemaOrVariant = Schema | SchemaVariant;

export function compareSchemas(before: SchemaOrVariant, after: SchemaOrVariant): WalkStep<SchemaOrVariant>[] {
  if ('variants' in before && 'variants' in after)
    return [...choiceSteps(before, after), ...annotationSteps(before, after)];
  return 'kind' in before && 'kind' in after ? variantSteps(before, after) : [];
}

function choiceSteps(before: Schema, after: Schema): WalkStep<SchemaOrVariant>[] {
  const [olds, news] = [before.variants(), after.variants()];
  const { pairs, removed, added } = pairVariants(olds, news);
  const excuse = (old?: SchemaVariant, now?: SchemaVariant): WalkStep<SchemaOrVariant> =>
    branchStep([olds, news], old, now, isDisjoint);
  return [
    ...pairs.map((inner) => ({ inner, ...excuse(...inner) })),
    ...removed.map((old) => ({
      difference: unpaired(old, 'backward', before, after),
      ...excuse(old),
    })),
    // Another branch may take a lost branch's values, and still not name its properties.
    ...removed
      .filter((old) => news.some((now) => !isDisjoint(old, now)))
      .flatMap((old) => lostPropertySteps(old, news)),
    ...added.map((now) => ({
      difference: unpaired(now, 'forward', before, after),
      ...excuse(undefined, now),
    })),
    ...doubts(
      'anyOf',
      listChoiceKeys(before, before.tangled()),
      listChoiceKeys(after, after.tangled()),
      after.at,
    ),
    ...(hasOverlap(before) || hasOverlap(after)
      ? doubts('oneOf', listChoiceKeys(before), listChoiceKeys(after), after.at)
      : []),
  ];
}

function unpaired(
  variant: SchemaVariant,
  direction: Direction,
  before: Schema,
  after: Schema,
): SchemaDifference {
  const isNew = direction === 'forward';
  const shared = { breaks: [direction], at: after.at };
  const change = { ...shared, before: typeName(before), after: typeName(after) };
  if (variant.kind === 'null' && ![change.before, change.after].includes('any'))
    return { ...change, ...nullChange(direction) };
  if (!(isNew ? before : after).variants().some(({ kind }) => kind === variant.kind)) {
    const says =
      change.after === 'nothing'
        ? 'can no longer hold any value, since a part of the schema rules it out'
        : `changes type from ${quoteShort(change.before)} to ${quoteShort(change.after)}`;
    return { ...change, rule: 'type-changed', says };
  }
  const name =
    variant.schemas
      .tags(variant)
      .map(([tag, values]) => `${tag}: ${values.join()}`)
      .join(', ') || describeContent(variant);
  return isNew
    ? { ...shared, rule: 'values-widened', says: `gains the alternative ${quoteShort(name)}`, after: name }
    : { ...shared, rule: 'values-narrowed', says: `loses the alternative ${quoteShort(name)}`, before: name };
}

function listChoices({ parts }: Schema): DocumentPart[] {
  return parts.flatMap((part) =>
    ['anyOf', 'oneOf'].filter((key) => part.has(key)).map((key) => part.at(key)),
  );
}

function listChoiceKeys(schema: Schema, lists = listChoices(schema)): string[] {
  return lists.map((list) => {
    const branches = list.items().map((branch) => fingerprintSchema(schema.schemas.references, branch));
    return `${schema.exclusive().includes(list) ? 'one' : 'any'} of ${branches.sort().join(', ')}`;
  });
}

function doubts(
  keyword: string,
  olds: string[],
  news: string[],
  at: DocumentPart,
): WalkStep<SchemaOrVariant>[] {
  const [old, now] = [olds, news].map((texts) => [...new Set(texts)].sort().join(', ') || undefined);
  return unjudged(keyword, old, now, at).map((difference) => ({ difference, doubtful: true }));
}

function annotationSteps(before: Schema, after: Schema): WalkStep<SchemaOrVariant>[] {
  const both = (keyword: string): (DocumentPart | undefined)[] => [
    partWith(before, keyword),
    partWith(after, keyword),
  ];
  const [oldText, newText] = both('description').map((part) => part?.text('description'));
  const [oldDefault, newDefault] = both('default').map((part) => readSetting(part, 'default'));
  const [wasDeprecated, isDeprecated] = both('deprecated').map((part) => part?.get('deprecated') === true);
  const [oldSunset, newSunset] = [before, after].map(({ parts }) => parts.map(readSunset).find(Boolean));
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

function variantSteps(before: SchemaVariant, after: SchemaVariant): WalkStep<SchemaOrVariant>[] {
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
  const [olds, news] = [listUnjudged(before), listUnjudged(after)];
  const others = [...new Set([...olds.keys(), ...news.keys()])].flatMap((keyword) =>
    doubts(keyword, olds.get(keyword) ?? [], news.get(keyword) ?? [], keywordAt(after, keyword)),
  );
  return [...limits, ...members, ...others];
}

function itemSteps(before: SchemaVariant, after: SchemaVariant): WalkStep<SchemaOrVariant>[] {
  const length = Math.max(tupleLength(before), tupleLength(after));
  return Array.from({ length: length + 1 }, (_item, index) => ({
    name: length > 0 ? ANY_KEY : undefined,
    inner: [findItemSchema(before, index), findItemSchema(after, index)],
  }));
}

function listUnjudged({ schemas, parts }: SchemaVariant): Map<string, string[]> {
  const settings = new Map<string, string[]>();
  for (const part of parts) {
    const isJudged = (key: string): boolean => {
      if (key === findReferenceKey(part)) return schemas.references.target(part) !== undefined;
      if (key === 'dependencies') return Object.values(asFields(part.get(key))).every(Array.isArray);
      return JUDGED.has(key) || ANNOTATIONS.has(key);
    };
    for (const key of part.keys())
      if (!isJudged(key)) addTo(settings, key, fingerprintSchema(schemas.references, part, key));
  }
  return settings;
}
