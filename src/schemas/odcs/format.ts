import { EVERYONE_DOWNSTREAM, quote } from '../../model/change.js';
import { prose } from '../../model/text.js';
import { wordSet } from '../../support/maps.js';
import { describeRemoval, type ContractFormat, type SchemaDifference } from '../common/contract.js';
import {
  descriptionChange,
  judgedSetting,
  settingChange,
  SUNSET_KEYS,
  unjudgedKeys,
} from '../common/keywords.js';
import type { DocumentPart } from '../common/document-part.js';
import { isOlderSpecification } from './older-specification.js';
import { deprecationChange, ELEMENT_KEYS, propertyChanges } from './properties.js';
import { qualityChanges } from './quality.js';
import { readFlag, readOdcs, type Table } from './read.js';
import { serverChanges, findServer } from './servers.js';
import { slaChanges } from './sla.js';

const TABLE_KEYS = new Set([
  ...ELEMENT_KEYS.filter((key) => key !== 'physicalType'),
  'dataGranularityDescription',
]);
const CONTRACT_KEYS = new Set([
  ...SUNSET_KEYS,
  ...wordSet(`
  apiVersion kind id name version status schema quality team owner owners roles slaProperties sla
  slaDefaultElement servers description domain dataProduct tenant tags support
  authoritativeDefinitions customProperties contractCreatedTs context`),
]);
const NOT_YET_PROMISED = /^(proposed|draft|(in )?development)$/;

export const odcs: ContractFormat<Table> = {
  named: /(^|[./-])odcs\.ya?ml$/i,
  discovered: true,
  recognizes: (document) =>
    document.text('kind') === 'DataContract' ||
    isOlderSpecification(document) ||
    Array.isArray(document.get('schema')),
  read: readOdcs,
  compare({ shape: before }, { shape: after }) {
    if (before.at && !after.at && after.properties.length === 0) {
      return [describeRemoval(before.at)];
    }
    const warehouse = findServer(before.contract)?.text('type');
    return [
      ...propertyChanges(before.properties, after.properties, warehouse),
      ...keyChange(before, after),
      ...(before.at && after.at ? tableChanges(before.at, after.at) : []),
      ...slaChanges(before, after),
      ...contractChanges(before.contract, after.contract),
    ];
  },
  removal({ shape, columns, at }, head) {
    const hadNoSchema = !shape.at && columns.length === 0 && head.read(at.file) !== undefined;
    return hadNoSchema || readStatus(shape.contract) === 'retired'
      ? [describeRemoval(at, 'model-retired')]
      : undefined;
  },
};

function keyChange(before: Table, after: Table): SchemaDifference[] {
  const [old = [], now = []] = [before, after].map(({ properties }) =>
    properties.filter(({ at }) => readFlag(at, 'primaryKey')),
  );
  const [oldText, newText] = [old, now].map(
    (key) =>
      key
        .map((property) => property.key)
        .sort()
        .join(',') || undefined,
  );
  const isColumnGone = old.some(({ key }) => !after.properties.some((property) => property.key === key));
  if (oldText === newText || isColumnGone) return [];
  const change = {
    key: (oldText ? old : now).map(({ physicalName }) => physicalName),
    before: oldText,
    after: newText,
    at: after.at ?? after.contract,
  };
  if (oldText === undefined) return [{ ...change, rule: 'constraint-added', says: 'is now the primary key' }];
  const says =
    newText === undefined
      ? 'is no longer the primary key'
      : `gives way to ${quote(newText)} as the primary key`;
  return [{ ...change, rule: 'constraint-removed', says, reach: EVERYONE_DOWNSTREAM }];
}

function tableChanges(before: DocumentPart, after: DocumentPart): SchemaDifference[] {
  const key = 'dataGranularityDescription';
  const [old, now] = [before, after].map((table) => prose(table.text(key) ?? '') || undefined);
  return [
    ...(old === undefined ? [] : judgedSetting('grain-changed', key, old, now, after.at(key))),
    ...descriptionChange(before.text('description'), after.text('description'), after),
    ...qualityChanges(before, after),
    ...deprecationChange(before, after),
    ...unjudgedKeys(before, after, TABLE_KEYS),
  ];
}

function contractChanges(before: DocumentPart, after: DocumentPart): SchemaDifference[] {
  return [
    ...statusChange(before, after),
    ...roleChanges(before, after),
    ...qualityChanges(before, after),
    ...serverChanges(before, after),
    ...unjudgedKeys(before, after, CONTRACT_KEYS),
  ];
}

function readStatus(contract: DocumentPart): string {
  return contract.text('status')?.trim().toLowerCase() ?? 'active';
}

function statusChange(before: DocumentPart, after: DocumentPart): SchemaDifference[] {
  const [old, now] = [readStatus(before), readStatus(after)];
  if (old === now) return [];
  const change = { ...settingChange('status', old, now), at: after.at('status') };
  if (now === 'deprecated') return [{ ...change, rule: 'deprecation-announced' }];
  if (NOT_YET_PROMISED.test(old) || old === 'retired' || now === 'active')
    return [{ ...change, rule: 'contract-enabled' }];
  if (now === 'retired') return [{ ...change, rule: 'model-removed', says: 'is retired' }];
  return [{ ...change, rule: NOT_YET_PROMISED.test(now) ? 'contract-disabled' : 'keyword-changed' }];
}

function roleChanges(before: DocumentPart, after: DocumentPart): SchemaDifference[] {
  const describeGrant = (role: DocumentPart): string =>
    `${role.text('access') ?? 'access'} for ${role.text('role') ?? ''}`.toLowerCase();
  const kept = new Set(after.at('roles').items().map(describeGrant));
  const lost = before
    .at('roles')
    .items()
    .filter((role) => !kept.has(describeGrant(role)));
  return lost.map((at) => ({
    rule: 'grant-removed',
    says: `no longer grants ${quote(describeGrant(at))}`,
    before: describeGrant(at),
    at,
    gone: true,
  }));
}
