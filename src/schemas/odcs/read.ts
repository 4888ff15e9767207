import type { Column, TableName } from '../../model/dataset.js';
import { ownerNames } from '../../model/owner.js';
import { isFields, textsOf } from '../../support/json.js';
import { columnOf, stemOf, type Contract, type ContractFile, type Sunset } from '../common/contract.js';
import { SUNSET_KEYS, sunsetOf } from '../common/keywords.js';
import type { Place } from '../common/place.js';
import { asOdcs, isOlderSpecification } from './older-specification.js';
import { withDefaults } from './rewriting.js';
import { serverOf, tableOn } from './servers.js';
import { endOfLife } from './sla.js';

export interface Table {
  contract: Place;
  /** Absent for a contract that has no schema yet. */
  at?: Place;
  name: string;
  properties: Property[];
}

export interface Property {
  name: string;
  /** What readers call it. */
  physicalName: string;
  /** The same for every spelling that means this column. */
  key: string;
  at: Place;
  required: boolean;
  properties: Property[];
  items?: Property;
  /** Of a map. */
  keys?: Property;
  values?: Property;
}

const PROPERTY_LISTS = ['properties', 'columns', 'fields'];
const TABLE_TYPE = /^(object|table|view|topic|file|)$/i;

export function readOdcs(file: ContractFile): Contract<Table>[] {
  const contract = withDefaults(isOlderSpecification(file.document()) ? asOdcs(file) : file.document());
  checkVersion(contract);
  const title = contract.text('name') ?? contract.text('id') ?? stemOf(file.path);
  const id = contract.text('id') ?? title;
  return tablesOf(contract, title).map((table) => {
    const physicalName = table.at?.text('physicalName') ?? table.name;
    return {
      name: table.name,
      fullName: title === table.name ? title : `${title}.${table.name}`,
      identities: [physicalName, table.name, table.at?.text('id') ?? table.name].map(
        (name) => `${id} ${name.toLowerCase()}`,
      ),
      at: table.at ?? contract,
      columns: table.properties.flatMap((property) => columnsOf(property, [])),
      description: table.at?.text('description'),
      owners: ownersOf(contract),
      version: contract.text('version'),
      relation: table.at && relationOf(physicalName, table.at, contract),
      sunset: announcedOn(table.at) ?? announcedOn(contract) ?? endOfLife(table),
      shape: table,
    };
  });
}

function checkVersion(contract: Place): void {
  if (!['apiVersion', 'kind', 'schema'].some((key) => contract.has(key))) {
    throw contract.fault(
      'it is not an ODCS contract',
      'Give it `apiVersion`, `kind: DataContract` and a `schema`.',
    );
  }
  if (/^v?[12]\./i.test(contract.text('apiVersion') ?? '') && contract.has('dataset')) {
    throw contract
      .at('apiVersion')
      .fault('it is ODCS v2, and only v3 is read', 'Move its `dataset` to a v3 `schema`.');
  }
}

function tablesOf(contract: Place, title: string): Table[] {
  const entries = namedEntries(contract.at('schema'));
  if (entries.length === 0) return [{ contract, name: title, properties: [] }];
  // A loose contract for one table lists its columns straight under `schema`.
  if (entries.every(({ at }) => !listOf(at) && !TABLE_TYPE.test(logicalTypeOf(at) ?? ''))) {
    return [{ contract, name: title, properties: propertiesIn(contract.at('schema'), [], true) }];
  }
  refuseRepeats(entries.map(({ name, at }) => ({ name, at, key: name })));
  return entries.map(({ name, at }) => ({ contract, at, name, properties: propertiesOf(at, !isTopic(at)) }));
}

export function isTopic(table: Place): boolean {
  return table.text('physicalType')?.toLowerCase() === 'topic';
}

function listOf(holder: Place): Place | undefined {
  const key = PROPERTY_LISTS.find((known) => holder.has(known));
  return key === undefined ? undefined : holder.at(key);
}

function propertiesOf(holder: Place, foldsCase: boolean): Property[] {
  const list = listOf(holder);
  return list ? propertiesIn(list, textsOf(holder.at('logicalTypeOptions').get('required')), foldsCase) : [];
}

function propertiesIn(list: Place, required: string[], foldsCase: boolean): Property[] {
  const properties = namedEntries(list).map(({ name, at }) =>
    propertyOf(name, at, required.includes(name), foldsCase),
  );
  refuseRepeats(properties);
  return properties;
}

function propertyOf(name: string, at: Place, isListedAsRequired: boolean, foldsCase: boolean): Property {
  const physicalName = at.text('physicalName') ?? name;
  for (const key of ['unique', 'primaryKey']) flagOf(at, key);
  const part = (place: Place): Property | undefined =>
    isFields(place.value) ? propertyOf(name, place, false, false) : undefined;
  return {
    name,
    physicalName,
    key: foldsCase ? physicalName.toLowerCase() : physicalName,
    at,
    required: flagOf(at, 'required') === true || flagOf(at, 'nullable') === false || isListedAsRequired,
    properties: propertiesOf(at, false),
    items: part(at.at('items')),
    keys: part(at.at('map').at('key')),
    values: part(at.at('map').at('value')),
  };
}

/** A list of items that each have a `name`, or a mapping from each name to its item. */
function namedEntries(list: Place): { name: string; at: Place }[] {
  if (list.value === undefined || list.value === null) return [];
  if (isFields(list.value)) return list.keys().map((name) => ({ name, at: list.at(name) }));
  if (!Array.isArray(list.value))
    throw list.fault('a list is expected here', 'Start each item with `- name:`.');
  return list.items().map((at) => {
    const name = typeof at.value === 'string' ? at.value : (at.text('name') ?? at.text('physicalName'));
    if (name === undefined) throw at.fault('this item has no name', 'Give it a `name`.');
    return { name: name.trim(), at };
  });
}

function refuseRepeats(items: { name: string; key: string; at: Place }[]): void {
  const seen = new Set<string>();
  for (const { name, key, at } of items) {
    if (seen.has(key)) throw at.fault(`"${name}" is listed twice`, 'Keep one.');
    seen.add(key);
  }
}

export function flagOf(at: Place, key: string): boolean | undefined {
  const value = at.get(key) ?? undefined;
  if (value === undefined || typeof value === 'boolean') return value;
  const text = at.text(key)?.trim() ?? '';
  if (/^(true|yes|y|on|1|false|no|n|off|0)$/i.test(text)) return /^(true|yes|y|on|1)$/i.test(text);
  throw at.at(key).fault(`"${key}" is neither true nor false`, 'Write one of the two.');
}

export function logicalTypeOf(at: Place): string | undefined {
  return at.text('logicalType')?.trim().toLowerCase() ?? at.text('type');
}

function columnsOf(property: Property, parents: string[]): Column[] {
  const { at, physicalName } = property;
  const path = [...parents, physicalName];
  const inner = [...property.properties, ...(property.items?.properties ?? [])];
  const column = columnOf(
    path.join('.'),
    at.text('physicalType') ?? logicalTypeOf(at) ?? at.text('dataType'),
    at.text('description'),
  );
  return [column, ...inner.flatMap((child) => columnsOf(child, path))];
}

/** ODCS has no key for a removal date, so it is also looked for among the custom properties. */
export function announcedOn(at: Place | undefined): Sunset | undefined {
  const custom = at
    ?.at('customProperties')
    .items()
    .find((item) => ['removeAfter', ...SUNSET_KEYS].includes(item.text('property') ?? ''));
  const date = custom?.text('value');
  return custom && date !== undefined ? { date, at: custom.at('value') } : sunsetOf(at);
}

/** `owner`, the team, and its present members: those whose role is owner, if there are any. */
function ownersOf(contract: Place): string[] {
  const team = contract.at('team');
  const members = (team.has('members') ? team.at('members') : team)
    .items()
    .filter((member) => !member.get('dateOut'));
  const owners = members.filter((member) => /owner/i.test(member.text('role') ?? ''));
  return [
    ...ownerNames(contract.get('owner') ?? contract.get('owners')),
    ...(Array.isArray(team.value) ? [] : ownerNames(team.value)),
    ...(owners.length > 0 ? owners : members).flatMap(
      (member) => member.text('username') ?? ownerNames(member.value),
    ),
  ];
}

function relationOf(physicalName: string, table: Place, contract: Place): TableName {
  const server = serverOf(contract);
  return isTopic(table) || server?.text('type') === 'kafka'
    ? { name: physicalName }
    : tableOn(server, physicalName);
}
