import { EVERYONE_DOWNSTREAM } from '../../model/change.js';
import { wordSet } from '../../support/maps.js';
import { compareTypes } from '../../warehouses/types/compare.js';
import { ANY_KEY, type SchemaDifference } from '../common/contract.js';
import {
  descriptionChange,
  quoteShort,
  settingChange,
  SUNSET_KEYS,
  sunsetChange,
  unjudged,
  unjudgedKeys,
} from '../common/keywords.js';
import { pairBy } from '../common/pairing.js';
import type { Place } from '../common/place.js';
import { qualityChanges } from './quality.js';
import { announcedOn, flagOf, logicalTypeOf, type Property } from './read.js';

/** Keys of a table or a property that are judged, or that only describe it. */
export const ELEMENT_KEYS = [
  ...SUNSET_KEYS,
  ...wordSet(`
  id name physicalName logicalType type physicalType description quality businessName tags
  properties columns fields authoritativeDefinitions customProperties`),
];
const PROPERTY_KEYS = new Set([
  ...ELEMENT_KEYS,
  ...wordSet(`
  required nullable unique primaryKey primaryKeyPosition classification items logicalTypeOptions
  examples criticalDataElement partitioned partitionKeyPosition transformLogic
  transformSourceObjects transformDescription`),
]);
const TYPE_RULES = {
  changed: 'type-changed',
  narrowed: 'type-narrowed',
  widened: 'type-widened',
  removed: 'column-removed',
  added: 'column-added',
} as const;

/** A table's contract is its producer's promise: promising more breaks nobody, and promising less does. */
export function propertyChanges(
  olds: Property[],
  news: Property[],
  warehouse: string | undefined,
): SchemaDifference[] {
  const { pairs, removed, added } = pairBy(
    olds,
    news,
    ({ key }) => key,
    ({ name }) => name,
    ({ at }) => at.text('id'),
  );
  const under = ({ physicalName, at }: Property, differences: SchemaDifference[]): SchemaDifference[] =>
    differences.map((difference) => ({
      ...difference,
      holderSunset: difference.holderSunset ?? announcedOn(at),
      path: [physicalName, ...(difference.path ?? [])],
    }));
  return [
    ...pairs.flatMap(([old, now]) =>
      under(old, old.key === now.key ? changesOf(old, now, warehouse) : [removal(old, now.physicalName)]),
    ),
    ...removed.flatMap((old) => under(old, [removal(old)])),
    ...added.flatMap((now) =>
      under(now, [
        { rule: 'column-added', says: 'is added', after: logicalTypeOf(now.at), at: now.at },
        ...sunsetChange(undefined, announcedOn(now.at)),
      ]),
    ),
  ];
}

function removal({ at }: Property, renamedTo?: string): SchemaDifference {
  return {
    rule: 'column-removed',
    says: 'is removed',
    renamedTo,
    before: logicalTypeOf(at),
    sunsets: { before: announcedOn(at) },
    reach: flagOf(at, 'primaryKey') ? EVERYONE_DOWNSTREAM : undefined,
    at,
    gone: true,
  };
}

function changesOf(old: Property, now: Property, warehouse: string | undefined): SchemaDifference[] {
  const types = typeChanges(old.at, now.at, warehouse);
  const isRetyped = types.some(({ rule, path = [] }) => rule === 'type-changed' && path.length === 0);
  const [oldClass, newClass] = [old, now].map(({ at }) => at.text('classification')?.toLowerCase());
  return [
    ...types,
    ...(isRetyped ? [] : innerChanges(old, now, warehouse)),
    ...promiseChange('required', old.required, now.required, now),
    ...promiseChange('unique', flagOf(old.at, 'unique') === true, flagOf(now.at, 'unique') === true, now),
    ...(oldClass === newClass
      ? []
      : [
          {
            ...settingChange('classification', oldClass, newClass),
            rule: 'classification-changed' as const,
            at: now.at.at('classification'),
          },
        ]),
    ...(old.name.toLowerCase() === now.name.toLowerCase()
      ? []
      : unjudged('name', old.name, now.name, now.at)),
    ...descriptionChange(old.at.text('description'), now.at.text('description'), now.at),
    ...sunsetChange(announcedOn(old.at), announcedOn(now.at)),
    ...qualityChanges(old.at, now.at),
    ...unjudgedKeys(old.at, now.at, PROPERTY_KEYS),
  ];
}

function innerChanges(old: Property, now: Property, warehouse: string | undefined): SchemaDifference[] {
  const items =
    old.items && now.items ? changesOf({ ...old.items, name: now.name }, now.items, warehouse) : [];
  const lostItems = old.items && !now.items ? old.items : undefined;
  return [
    ...optionChanges(old.at.at('logicalTypeOptions'), now.at.at('logicalTypeOptions')),
    ...propertyChanges([...old.properties, ...(lostItems?.properties ?? [])], now.properties, warehouse),
    ...(lostItems ? unjudged('items', logicalTypeOf(lostItems.at), undefined, now.at) : items),
  ];
}

function promiseChange(
  promise: 'required' | 'unique',
  was: boolean,
  is: boolean,
  { at }: Property,
): SchemaDifference[] {
  if (was === is || (was && promise === 'required' && flagOf(at, 'primaryKey'))) return [];
  if (is)
    return [{ rule: 'constraint-added', says: `is now ${promise}`, after: promise, at: at.at(promise) }];
  return [
    {
      rule: 'constraint-removed',
      says: `is no longer ${promise}`,
      before: promise,
      reach: promise === 'unique' ? EVERYONE_DOWNSTREAM : undefined,
      at: at.at(promise),
    },
  ];
}

function typeChanges(old: Place, now: Place, warehouse: string | undefined): SchemaDifference[] {
  const [oldPhysical, newPhysical] = [old.text('physicalType'), now.text('physicalType')];
  const [oldLogical, newLogical] = [logicalTypeOf(old), logicalTypeOf(now)];
  const physical = typeChange('physicalType', oldPhysical, newPhysical, now, warehouse);
  if (physical.some(({ rule }) => rule === 'type-changed')) return physical;
  // ODCS 3.0 had only `date` for what 3.1 calls `timestamp` and `time`.
  const isRespelt =
    oldLogical === 'date' &&
    /^time/.test(newLogical ?? '') &&
    newPhysical !== undefined &&
    oldPhysical !== undefined;
  const logical = isRespelt ? [] : typeChange('logicalType', oldLogical, newLogical, now, undefined);
  return logical.some(({ rule }) => rule === 'type-changed') ? logical : [...physical, ...logical];
}

function typeChange(
  key: string,
  old: string | undefined,
  now: string | undefined,
  holder: Place,
  warehouse?: string,
): SchemaDifference[] {
  const at = holder.at(key);
  if (old === undefined) return [];
  if (now === undefined) return unjudged(key, old, undefined, at);
  return compareTypes(old, now, warehouse).map(({ kind, path, mapAt, before, after }) => {
    const [from = '', to = ''] = path.length === 0 ? [old, now] : [before, after];
    const says =
      kind === 'removed' || kind === 'added'
        ? `is ${kind}`
        : `changes type from ${quoteShort(from)} to ${quoteShort(to)}`;
    const steps = mapAt === undefined ? path : path.toSpliced(mapAt, 0, ANY_KEY);
    return { rule: TYPE_RULES[kind], says, path: steps, before, after, at };
  });
}

function optionChanges(old: Place, now: Place): SchemaDifference[] {
  const [from, to] = [old.text('maxLength'), now.text('maxLength')];
  const others = unjudgedKeys(old, now, new Set(['required', ...(from && to ? ['maxLength'] : [])]));
  if (!from || !to || Number(from) === Number(to)) return others;
  const rule = Number(to) < Number(from) ? 'type-narrowed' : 'type-widened';
  return [{ ...settingChange('maxLength', from, to), rule, at: now.at('maxLength') }, ...others];
}
