import { quote, type Compatibility } from '../../model/change.js';
import { sameTable } from '../../model/names.js';
import type { SchemaDifference, Terms } from '../common/contract.js';
import { judgedSetting, sunsetChange } from '../common/keywords.js';
import type { ReadContract } from './read.js';

/** The config's word, else the contract's own. */
export function readMode({ source, compatibility }: ReadContract): Compatibility | 'none' {
  return source.entries.find((entry) => entry.compatibility)?.compatibility ?? compatibility ?? 'full';
}

/** What changed in the terms that every format shares. */
export function termChanges(before: ReadContract, after: ReadContract): SchemaDifference[] {
  const columns = [...(after.sunsets ?? [])].flatMap(([column, sunset]) =>
    sunsetChange(before.sunsets?.get(column), sunset).map((difference) => ({
      ...difference,
      path: column.split('.'),
    })),
  );
  const { at } = after;
  const [old, now] = [before, after].map(
    ({ owners = [] }) => [...new Set(owners)].sort().join(', ').toLowerCase() || undefined,
  );
  return [
    ...columns,
    ...sunsetChange(before.sunset, after.sunset),
    ...(old === undefined ? [] : judgedSetting('owner-changed', 'owner', old, now, at)),
    ...judgedSetting('compatibility-changed', 'compatibility', readMode(before), readMode(after), at),
    ...relationChange(before, after),
  ];
}

/** A part that only one side states is no move. */
function relationChange({ relation: old }: Terms, { relation: now, at }: ReadContract): SchemaDifference[] {
  if (!old || !now) return [];
  const stated = (['database', 'schema', 'name'] as const).filter((part) => old[part] && now[part]);
  const [before = '', after = ''] = [old, now].map((table) => stated.map((part) => table[part]).join('.'));
  if (sameTable(before.toLowerCase().split('.'), after.toLowerCase().split('.'))) return [];
  const advice = 'Keep filling the old table or topic until its consumers have moved.';
  const says = `moves from ${quote(before)} to ${quote(after)}`;
  return [
    { rule: 'relation-changed', says, before: before.toLowerCase(), after: after.toLowerCase(), advice, at },
  ];
}

/** Before 1.0, a minor version is what may break. */
export function versionChange(before: ReadContract, after: ReadContract): SchemaDifference[] {
  const [old, now] = [before, after].map(({ version }) =>
    /^v?(\d+)(?:\.(\d+))?/i.exec(version?.trim() ?? ''),
  );
  if (!old || !now) return [];
  const [major, minor] = [1, 2].map((part) => Number(now[part] ?? 0) - Number(old[part] ?? 0));
  if ((major ?? 0) > 0 || (now[1] === '0' && major === 0 && (minor ?? 0) > 0)) return [];
  return [
    {
      rule: 'major-version-not-raised',
      says: `has a breaking change, but its version ${quote(after.version ?? '')} is no new major version`,
      before: before.version,
      after: after.version,
      advice: `Raise its \`version\` to ${Number(old[1]) + 1}.0.0.`,
      at: after.at,
    },
  ];
}
