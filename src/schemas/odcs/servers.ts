import { wordSet } from '../../support/maps.js';
import type { TableName } from '../../model/dataset.js';
import type { SchemaDifference } from '../common/contract.js';
import { unjudgedKeys } from '../common/keywords.js';
import type { Place } from '../common/place.js';
import { hasVariable } from './rewriting.js';

const REMARKS = wordSet('id server description environment customProperties');
const DATABASE_KEYS = ['database', 'project', 'catalog'];
const SCHEMA_KEYS = ['schema', 'dataset'];

/** The production server, or the only one. */
export function productionServer(servers: Place[]): Place | undefined {
  const isProduction = (server: Place): boolean =>
    /^pro?d/i.test(server.text('environment') ?? server.text('server') ?? '');
  return servers.length === 1 ? servers[0] : servers.find(isProduction);
}

export function serverOf(contract: Place): Place | undefined {
  return productionServer(contract.at('servers').items());
}

/** Where a table is. A part that a variable gives is not known. */
export function tableOn(server: Place | undefined, physicalName: string): TableName {
  const [name = physicalName, schema, database] = physicalName.replace(/["`]/g, '').split('.').reverse();
  const known = (own: string | undefined, keys: string[]): string | undefined => {
    const part = own ?? keys.map((key) => server?.text(key)).find(Boolean);
    return hasVariable(part) ? undefined : part;
  };
  return { name, schema: known(schema, SCHEMA_KEYS), database: known(database, DATABASE_KEYS) };
}

/** A warning for each changed setting, but for those that are judged as the table's place. */
export function serverChanges(before: Place, after: Place): SchemaDifference[] {
  const [old, now = after.at('servers')] = [serverOf(before), serverOf(after)];
  if (!old) return [];
  const judged = [...DATABASE_KEYS, ...SCHEMA_KEYS].filter(
    (key) => ![old, now].some((it) => hasVariable(it.text(key))),
  );
  return unjudgedKeys(old, now, new Set([...REMARKS, ...judged]));
}
