import { quote, type Direction } from '../../model/change.js';
import { asTexts } from '../../support/json.js';
import { ANY_KEY, directions, DIRECTIONS, type SchemaDifference } from '../common/contract.js';
import {
  columnRemoval,
  defaultChange,
  descriptionChange,
  gainedValues,
  lostValues,
  nullChange,
  readSetting,
  readSunset,
  SUNSET_KEYS,
  sunsetChange,
  typeChange,
  unjudgedKeys,
} from '../common/keywords.js';
import { onlyIn, pairBy } from '../common/pairing.js';
import type { DocumentPart } from '../common/document-part.js';
import { branchStep, type WalkStep } from '../common/walk.js';
import { logicalChange } from './logical.js';
import { shortName, avroTypeName, type AvroField, type AvroType } from './schema.js';

const FIELD_KEYS = new Set(['name', 'type', 'doc', 'aliases', 'default', ...SUNSET_KEYS]);
const TYPE_KEYS = new Set([
  ...FIELD_KEYS,
  ...['namespace', 'fields', 'symbols', 'size', 'items', 'values', 'logicalType', 'precision', 'scale'],
]);

/** What a reader of each primitive can also read. */
const PROMOTED_FROM = new Map([
  ['long', ['int']],
  ['float', ['int', 'long']],
  ['double', ['int', 'long', 'float']],
  ['bytes', ['string']],
  ['string', ['bytes']],
]);

/** One level of the specification's schema resolution, in both directions. */
export function compareAvroTypes(before: AvroType, after: AvroType): WalkStep<AvroType>[] {
  if (before.kind === 'union' || after.kind === 'union') return unionSteps(before, after);
  const promotes = (from: AvroType, to: AvroType): boolean =>
    PROMOTED_FROM.get(to.kind)?.includes(from.kind) === true;
  if (before.kind !== after.kind) {
    const breaks = directions(!promotes(before, after), !promotes(after, before));
    const meaning = breaks.length < 2 ? logicalChange(before, after) : [];
    return [retyped(before, after, breaks), ...meaning].map((difference) => ({ difference }));
  }
  const differences = [
    ...nameChange(before, after),
    ...sizeChange(before, after),
    ...(before.kind === 'enum' ? symbolChanges(before, after) : []),
    ...logicalChange(before, after),
    ...descriptionChange(before.at.text('doc'), after.at.text('doc'), after.at),
    ...unjudgedKeys(before.at, after.at, TYPE_KEYS),
  ];
  const steps: WalkStep<AvroType>[] = differences.map((difference) => ({ difference }));
  const [[old], [now]] = [before.inner, after.inner];
  if (old && now) steps.push({ inner: [old, now], name: before.kind === 'map' ? ANY_KEY : undefined });
  return [...steps, ...fieldSteps(before.fields, after.fields)];
}

function retyped(before: AvroType, after: AvroType, breaks: Direction[]): SchemaDifference {
  return typeChange(avroTypeName(before), avroTypeName(after), breaks, after.at);
}

function unionSteps(before: AvroType, after: AvroType): WalkStep<AvroType>[] {
  const [olds, news] = [listBranches(before), listBranches(after)];
  const isSingle = [olds, news].every(
    (branches) => branches.filter(({ kind }) => kind !== 'null').length === 1,
  );
  const { pairs, removed, added } = pairBy(
    olds,
    news,
    (branch) => `${branch.kind} ${branch.fullName ?? ''}`,
    (branch) => branch.fullName && `${branch.kind} ${shortName(branch.fullName)}`,
    (branch) => (isSingle && branch.kind !== 'null' ? 'the value' : undefined),
  );
  const unpaired = (branch: AvroType, direction: Direction): SchemaDifference => {
    const difference = retyped(before, after, [direction]);
    return branch.kind === 'null' ? { ...difference, ...nullChange(direction) } : difference;
  };
  return [
    ...pairs.map((inner) => ({ inner, ...branchStep([olds, news], ...inner) })),
    ...removed.map((old) => ({
      difference: unpaired(old, 'backward'),
      ...branchStep([olds, news], old, undefined),
    })),
    ...added.map((now) => ({
      difference: unpaired(now, 'forward'),
      ...branchStep([olds, news], undefined, now),
    })),
  ];
}

function listBranches(type: AvroType): AvroType[] {
  return type.kind === 'union' ? type.inner : [type];
}

/** Readers match a name without its namespace, or a full name among their aliases. */
function nameChange(before: AvroType, after: AvroType): SchemaDifference[] {
  const [old = '', now = ''] = [before.fullName, after.fullName];
  if (old === now) return [];
  const differs = shortName(old) !== shortName(now);
  return [
    {
      rule: 'type-changed',
      says: `has its ${before.kind} ${quote(old)} renamed to ${quote(now)}`,
      before: old,
      after: now,
      breaks: directions(differs && !after.aliases.includes(old), differs && !before.aliases.includes(now)),
      advice: 'Keep the name: an alias helps only the readers that have the new schema.',
      at: after.at.at('name'),
    },
  ];
}

function sizeChange(before: AvroType, after: AvroType): SchemaDifference[] {
  const [old = '', now = ''] = [before, after].map(({ at }) => `fixed(${at.text('size') ?? ''})`);
  if (before.kind !== 'fixed' || old === now) return [];
  return [typeChange(old, now, DIRECTIONS, after.at.at('size'))];
}

function symbolChanges(before: AvroType, after: AvroType): SchemaDifference[] {
  const [olds = [], news = []] = [before, after].map(({ at }) => asTexts(at.get('symbols')).sort());
  const [lost, gained] = [onlyIn(olds, news).join(', '), onlyIn(news, olds).join(', ')];
  const [oldDefault, newDefault] = [before.at.text('default'), after.at.text('default')];
  const at = after.at.at('symbols');
  const differences = defaultChange(oldDefault, newDefault, after.at.at('default'));
  if (lost !== '') {
    const breaks = directions(newDefault === undefined, false);
    const advice = 'Keep the symbol, or give the enum a `default` for readers to fall back on.';
    differences.push({ ...lostValues(lost, at, breaks), advice });
  }
  if (gained !== '') {
    const change = gainedValues(gained, at, directions(false, oldDefault === undefined));
    const says = `${change.says}${oldDefault ? `, which old readers take for ${quote(oldDefault)}` : ''}`;
    const advice = 'Give the enum a `default` first, and add the symbol once the readers have it.';
    differences.push({ ...change, says, advice });
  }
  return differences;
}

function fieldSteps(olds: AvroField[], news: AvroField[]): WalkStep<AvroType>[] {
  const { pairs, removed, added } = pairBy(olds, news, (field) => field.name);
  const aliased = (reader: AvroField, writers: AvroField[]): AvroField | undefined =>
    reader.aliases.map((alias) => writers.find((writer) => writer.name === alias)).find(Boolean);
  const lacks = (reader: AvroField, writers: AvroField[]): boolean =>
    !aliased(reader, writers) && !reader.at.has('default');
  return [
    ...pairs.flatMap(([old, now]): WalkStep<AvroType>[] => [
      { name: old.name, inner: [old.type, now.type], sunset: readSunset(old.at) },
      ...settingChanges(old.at, now.at).map((difference) => ({ name: old.name, difference })),
    ]),
    ...removed.flatMap((old): WalkStep<AvroType>[] => {
      const source = aliased(old, news);
      const successor = added.find((now) => now.aliases.includes(old.name)) ?? source;
      const removal: WalkStep<AvroType> = {
        name: old.name,
        difference: describeRemoval(old, lacks(old, news), successor),
      };
      return source
        ? [removal, { name: old.name, inner: [old.type, source.type], only: ['forward'] }]
        : [removal];
    }),
    ...added.flatMap((now): WalkStep<AvroType>[] => {
      const source = aliased(now, olds);
      const own = [
        describeAddition(now, lacks(now, olds)),
        ...sunsetChange(undefined, readSunset(now.at)),
      ].map((difference) => ({ name: now.name, difference }));
      return source
        ? [...own, { name: source.name, inner: [source.type, now.type], only: ['backward'] }]
        : own;
    }),
  ];
}

function settingChanges(before: DocumentPart, after: DocumentPart): SchemaDifference[] {
  return [
    ...defaultChange(readSetting(before, 'default'), readSetting(after, 'default'), after),
    ...descriptionChange(before.text('doc'), after.text('doc'), after),
    ...sunsetChange(readSunset(before), readSunset(after)),
    ...unjudgedKeys(before, after, FIELD_KEYS),
  ];
}

function describeRemoval(
  field: AvroField,
  needed: boolean,
  successor: AvroField | undefined,
): SchemaDifference {
  return {
    ...columnRemoval(avroTypeName(field.type), field.at),
    renamedTo: successor?.name,
    breaks: directions(false, needed),
    sunsets: { before: readSunset(field.at) },
  };
}

function describeAddition({ type, at }: AvroField, needed: boolean): SchemaDifference {
  const after = avroTypeName(type);
  if (!needed) return { rule: 'column-added', says: 'is added', after, breaks: [], at };
  const advice = 'Give it a `default`, so that old data can still be read.';
  return {
    rule: 'required-column-added',
    says: 'is added with no default',
    after,
    breaks: ['backward'],
    advice,
    at,
  };
}
