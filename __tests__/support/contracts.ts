import { readNode } from '../../src/dbt/manifest/nodes.js';
import type { DbtProject } from '../../src/dbt/project.js';
import type { Change } from '../../src/model/change.js';
import { pairProjects } from '../../src/dbt/pairing/projects.js';
import { compareProjects } from '../../src/rules/dbt/compare.js';
import type { Policy } from '../../src/rules/policy.js';
import { analyzers } from './analyzers.js';

export const TODAY = '2026-12-25';

type Columns = Record<string, string | object>;

/** A contracted table, as an entry of a manifest. A column is its type, or its fields. */
export function model(name: string, columns: Columns = { id: 'int' }, fields: any = {}): any {
  const { version, config = {} } = fields;
  const table = version === undefined ? name : `${name}_v${version}`;
  return {
    unique_id: `model.shop.${name}${version === undefined ? '' : `.v${version}`}`,
    resource_type: 'model',
    name,
    package_name: 'shop',
    original_file_path: `models/${table}.sql`,
    patch_path: 'shop://models/schema.yml',
    database: config.database ?? 'analytics',
    schema: config.schema ? `prod_${config.schema}` : 'prod',
    alias: config.alias ?? table,
    raw_code: `select * from raw_${name}`,
    contract: { enforced: true },
    unrendered_config: config,
    columns: Object.fromEntries(
      Object.entries(columns).map(([column, value]) => [
        column,
        { name: column, ...(typeof value === 'string' ? { data_type: value } : value) },
      ]),
    ),
    ...fields,
    config: { materialized: 'table', ...config },
  };
}

export const NO_CONTRACT = { contract: { enforced: false } };

/** A column with constraints, each its kind or its fields. */
export const constrained = (type: string, ...constraints: (string | object)[]) => ({
  data_type: type,
  constraints: constraints.map((item) => (typeof item === 'string' ? { type: item } : item)),
});

export function project(entries: any[], extra: Partial<DbtProject> = {}): DbtProject {
  const context = { project: 'shop', projectDir: '.', groups: new Map() };
  const nodes = entries.map((raw) => readNode(raw.unique_id, raw.resource_type, raw, context, () => raw));
  return { name: 'shop', warehouse: 'postgres', nodes: new Map(nodes.map((n) => [n.id, n])), ...extra };
}

export interface Options extends Partial<Policy> {
  warehouse?: string;
  today?: string;
  /** The text of models/schema.yml. */
  yaml?: { base?: string; head?: string };
}

/** Each side is a project, a list of entries, or one entry. */
export function compare(base: any, head: any, options: Options = {}): Change[] {
  const { warehouse = 'postgres', yaml = {}, today = TODAY, ...policy } = options;
  const side = (value: any) => (value.nodes instanceof Map ? value : project([value].flat(), { warehouse }));
  const pair = pairProjects(analyzers(side(base), side(head)), (which, file) =>
    file === 'models/schema.yml' ? yaml[which] : undefined,
  );
  return compareProjects(pair, {
    policy: { rules: {}, ignore: [], noticeDays: 30, inferred: 'warning', ...policy },
    today,
  }).listChanges();
}

/** Each change as "severity rule dataset field". */
export const listed = (base: any, head: any, options?: Options) =>
  compare(base, head, options).map(({ severity, rule, dataset, field }) =>
    [severity, rule, dataset.replace(/^\w+\.shop\./, ''), field].filter(Boolean).join(' '),
  );
