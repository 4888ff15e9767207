import { folded } from '../../model/names.js';
import type { DbtNode, DbtProject } from '../project.js';
import { nameMetaColumn } from '../stored/snapshot.js';

function listTestedKeys(id: string, { queries }: DbtProject): string[][] {
  const tests = queries?.below(id) ?? [];
  return tests.flatMap(({ generic }) => (generic?.table === id && generic.key ? [generic.key] : []));
}

/** The keys that a node's query must keep: those of its tests, its constraints and its `unique_key`. */
export function listDeclaredKeys({ id, kind, dataset }: DbtNode, project: DbtProject): string[][] {
  const constraints = (dataset?.constraints ?? []).filter((it) => /^(primary_key|unique)$/.test(it.kind));
  // A snapshot's tests are of its table, which has more rows and columns than its query.
  const ofTable =
    kind === 'snapshot' ? [] : [...listTestedKeys(id, project), ...constraints.map(({ columns }) => columns)];
  const keys = [...ofTable, dataset?.uniqueKey ?? []].flatMap((key) => splitKey(key) ?? []);
  return [...new Map(keys.map((key) => [key.join(), key])).values()];
}

/** The keys of its table, on which those who read it can count. */
export function listTableKeys(node: DbtNode, project: DbtProject): string[][] {
  if (node.kind !== 'snapshot') return listDeclaredKeys(node, project);
  const config = node.code?.load().config ?? {};
  const key = node.dataset?.uniqueKey ?? [];
  const versions = ['dbt_valid_from', 'dbt_valid_to'].map((name) => [...key, nameMetaColumn(config, name)]);
  const keys = [...listTestedKeys(node.id, project), ...versions, [nameMetaColumn(config, 'dbt_scd_id')]];
  return keys.flatMap((each) => splitKey(each) ?? []);
}

/** The columns of a key, as a list of one. It may be written `a, b`, or `a || '-' || b`. Nothing for any other SQL. */
function splitKey(written: string[]): [string[]] | undefined {
  const parts = written.flatMap((text) =>
    text
      .replace(/'[^']*'/g, '')
      .replace(/^\s*(?:concat)?\((.*)\)\s*$/is, '$1')
      .split(/,|\|\|/),
  );
  const names = parts.map((part) => folded(part).trim()).filter(Boolean);
  return names.length > 0 && names.every((name) => /^[\p{L}\p{N}_$]+$/u.test(name))
    ? [[...new Set(names)].sort()]
    : undefined;
}
