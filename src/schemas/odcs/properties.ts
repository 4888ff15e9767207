import { EVERYONE_DOWNSTREAM } from '../../model/change.js';
import { isYes } from '../../support/json.js';
import { wordSet } from '../../support/maps.js';
import { ANY_KEY, type SchemaDifference } from '../common/contract.js';
import {
  columnRemoval,
  descriptionChange,
  judgedSetting,
  SUNSET_KEYS,
  sunsetChange,
  unjudged,
  unjudgedKeys,
} from '../common/keywords.js';
import { pairBy } from '../common/pairing.js';
import type { DocumentPart } from '../common/document-part.js';
import { qualityChanges } from './quality.js';
import { announcedOn, readFlag, readLogicalType, type Property } from './read.js';
import { enumChanges, optionChanges, typeChanges } from './types.js';

/** Keys of a table or a property that are judged, or that only describe it. */
export const ELEMENT_KEYS = [
  ...SUNSET_KEYS,
  ...wordSet(`
  id name physicalName logicalType type physicalType description quality businessName tags
  properties columns fields authoritativeDefinitions customProperties synonyms context deprecated`),
];
const PROPERTY_KEYS = new Set([
  ...ELEMENT_KEYS,
  ...wordSet(`
  required nullable unique primaryKey primaryKeyPosition classification items logicalTypeOptions
  examples criticalDataElement partitioned partitionKeyPosition transformLogic
  transformSourceObjects transformDescription dataType enum map semanticType`),
]);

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
      under(old, old.key === now.key ? listChanges(old, now, warehouse) : [removal(old, now.physicalName)]),
    ),
    ...removed.flatMap((old) => under(old, [removal(old)])),
    ...added.flatMap((now) =>
      under(now, [
        { rule: 'column-added', says: 'is added', after: readLogicalType(now.at), at: now.at },
        ...sunsetChange(undefined, announcedOn(now.at)),
      ]),
    ),
  ];
}

function removal({ at }: Property, renamedTo?: string): SchemaDifference {
  return {
    ...columnRemoval(readLogicalType(at), at),
    renamedTo,
    sunsets: { before: announcedOn(at) },
    reach: readFlag(at, 'primaryKey') ? EVERYONE_DOWNSTREAM : undefined,
  };
}

function listChanges(old: Property, now: Property, warehouse: string | undefined): SchemaDifference[] {
  const types = typeChanges(old.at, now.at, warehouse);
  const isRetyped = types.some(({ rule, path = [] }) => rule === 'type-changed' && path.length === 0);
  const [oldClass, newClass] = [old, now].map(({ at }) => at.text('classification')?.toLowerCase());
  const [oldRole, newRole] = [old, now].map(({ at }) => at.text('semanticType') ?? 'column');
  return [
    ...types,
    ...(isRetyped ? [] : innerChanges(old, now, warehouse)),
    ...promiseChange('required', old.required, now.required, now),
    ...promiseChange('unique', readFlag(old.at, 'unique') === true, readFlag(now.at, 'unique') === true, now),
    ...judgedSetting(
      'classification-changed',
      'classification',
      oldClass,
      newClass,
      now.at.at('classification'),
    ),
    ...(old.name.toLowerCase() === now.name.toLowerCase()
      ? []
      : unjudged('name', old.name, now.name, now.at)),
    ...descriptionChange(old.at.text('description'), now.at.text('description'), now.at),
    ...sunsetChange(announcedOn(old.at), announcedOn(now.at)),
    ...deprecationChange(old.at, now.at),
    ...unjudged('semanticType', oldRole, newRole, now.at.at('semanticType')),
    ...qualityChanges(old.at, now.at),
    ...unjudgedKeys(old.at, now.at, PROPERTY_KEYS),
  ];
}

/** A date says more, and is told by itself. */
export function deprecationChange(before: DocumentPart, after: DocumentPart): SchemaDifference[] {
  if (isYes(before.get('deprecated')) || !isYes(after.get('deprecated')) || announcedOn(after)) return [];
  return [{ rule: 'deprecation-announced', says: 'is deprecated, with no date', at: after.at('deprecated') }];
}

function innerChanges(old: Property, now: Property, warehouse: string | undefined): SchemaDifference[] {
  const within = (part: 'items' | 'keys' | 'values'): SchemaDifference[] => {
    const [before, after] = [old[part], now[part]];
    if (!before) return [];
    if (after) return listChanges({ ...before, name: after.name }, after, warehouse);
    return [
      ...propertyChanges(part === 'items' ? [] : before.properties, [], warehouse),
      ...unjudged(part, readLogicalType(before.at), undefined, now.at),
    ];
  };
  // A loose contract lists the properties of an array's items on the array itself.
  const ofLostItems = now.items ? [] : (old.items?.properties ?? []);
  return [
    ...optionChanges(old.at, now.at),
    ...enumChanges(old.at, now.at),
    ...propertyChanges([...old.properties, ...ofLostItems], now.properties, warehouse),
    ...within('items'),
    ...within('keys').map((difference) => ({
      ...difference,
      says: `has keys, each of which ${difference.says}`,
    })),
    ...within('values').map((difference) => ({ ...difference, path: [ANY_KEY, ...(difference.path ?? [])] })),
  ];
}

function promiseChange(
  promise: 'required' | 'unique',
  was: boolean,
  is: boolean,
  { at }: Property,
): SchemaDifference[] {
  if (was === is || (was && promise === 'required' && readFlag(at, 'primaryKey'))) return [];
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
