import { readNode } from '../../src/dbt/manifest/nodes.js';
import { readQueryNode } from '../../src/dbt/manifest/queries.js';
import type { World } from '../../src/impact/graph/vertex.js';
import { traceChanges } from '../../src/impact/trace.js';
import type { Change, Reach } from '../../src/model/change.js';
import type { Dataset } from '../../src/model/dataset.js';
import type { Node, Project } from '../../src/model/project.js';
import type { NamedRead, NamedWrite } from '../../src/model/usage.js';
import { analyzers } from './analyzers.js';

/** A node as a manifest has it. `reads` names its parents. */
type Raw = Record<string, any>;

const listColumns = (names: string[]) => Object.fromEntries(names.map((name) => [name, { name }]));

/** `[orders]` is short for a ref, `[orders v1]` for a pinned one, and `[raw.events]` for a source. */
export function model(name: string, sql: string, more: Raw = {}): Raw {
  const reads: string[] = [];
  const raw_code = sql.replace(/(?<![\w)])\[([a-z][\w. ]*)\]/g, (_, target: string) => {
    reads.push(target);
    const [table = '', version] = target.split(' v');
    if (table.includes('.')) return `{{ source('${table.replace('.', "', '")}') }}`;
    return `{{ ref('${table}'${version ? `, v=${version}` : ''}) }}`;
  });
  return { resource_type: 'model', name, raw_code, reads, ...more };
}

export function contracted(name: string, columns: string[], sql = 'select 1', more: Raw = {}): Raw {
  return model(name, sql, { contract: { enforced: true }, columns: listColumns(columns), ...more });
}

export function source(name: string, table: string, columns: string[] = []): Raw {
  const [source_name, own] = name.split('.');
  const [identifier, schema, database] = table.split('.').reverse();
  return {
    resource_type: 'source',
    source_name,
    name: own,
    identifier,
    schema,
    database,
    columns: listColumns(columns),
  };
}

export function exposure(name: string, reads: string[], columns?: unknown): Raw {
  return { resource_type: 'exposure', name, reads, meta: { columns } };
}

/** Another project's model, as this one's manifest shows it. */
export function stub(name: string, more: Raw = {}): Raw {
  return { resource_type: 'model', name, package_name: 'shop', ...more };
}

export function project(raws: Raw[], { name = 'shop', schema = 'main', vars = {} } = {}): Project {
  const readName = (raw: Raw) => (raw.source_name ? `${raw.source_name}.${raw.name}` : raw.name);
  const findId = (raw: Raw) =>
    `${raw.resource_type}.${raw.package_name ?? name}.${readName(raw)}${raw.version ? `.v${raw.version}` : ''}`;
  const byName = new Map(raws.map((raw) => [`${readName(raw)} v${raw.version}`, raw]));
  for (const raw of raws) if (raw.version === raw.latest_version) byName.set(readName(raw), raw);
  const entries = new Map<string, () => Raw>();
  const context = { project: name, projectDir: '.', groups: new Map() };
  const nodes = raws.map((raw) => {
    const reads: string[] = raw.reads ?? [];
    const full = {
      package_name: name,
      database: 'warehouse',
      schema,
      alias: raw.version ? `${raw.name}_v${raw.version}` : undefined,
      depends_on: { nodes: reads.map((target) => findId(byName.get(target)!)) },
      refs: reads.map((target) => ({ name: target.split(' v')[0], version: target.split(' v')[1] })),
      ...raw,
    };
    entries.set(findId(raw), () => full);
    return readNode(findId(raw), raw.resource_type, full, context, () => full);
  });
  const tests = [...entries].flatMap(([id, read]) =>
    id.startsWith('test.') ? readQueryNode(id, read(), context) : [],
  );
  const queries = {
    get: (id: string) => tests.find((test) => test.id === id),
    all: () => tests,
    below: (id: string) => tests.filter(({ generic }) => generic?.table === id),
    edited: () => [],
    disabled: () => [],
  };
  return {
    ...toProject(nodes),
    name,
    warehouse: 'duckdb',
    vars,
    macros: () => [],
    entries: () => entries,
    queries,
  };
}

export function toProject(nodes: Node[]): Project {
  return { nodes: new Map(nodes.map((node) => [node.id, node])) };
}

const BARE = { owners: [], parents: [] };

export function declared(name: string, ...reads: Omit<NamedRead, 'certain'>[]): Node {
  const usage = { reads: reads.map((read) => ({ ...read, certain: true })) };
  return { ...BARE, id: `declared.${name}`, kind: 'declared', name, usage };
}

export function job(name: string, reads: Omit<NamedRead, 'certain'>[], writes: NamedWrite[] = []): Node {
  const usage = { reads: reads.map((read) => ({ ...read, certain: false })), writes };
  return { ...BARE, id: `job.${name}`, kind: 'job', name, usage };
}

export function contractFile(name: string, fields: string[], more: Partial<Dataset>): Node {
  const columns = fields.map((field) => ({ name: field, quoted: true, description: '', meta: {} }));
  const dataset = { enforced: true, columns, constraints: [], description: '', meta: {}, ...more };
  return { ...BARE, id: `contract.${name}`, kind: 'contract', name, dataset };
}

export function changeOf(dataset: string, reach: Partial<Reach> = {}, more: Partial<Change> = {}): Change {
  return {
    rule: 'contract-disabled',
    severity: 'breaking',
    dataset: dataset.startsWith('contract.') ? dataset : `model.shop.${dataset}`,
    message: 'It changed.',
    reach: { consumers: 'all', shieldable: true, ...reach },
    ...more,
  };
}

export function drop(dataset: string, column: string, more: Partial<Change> = {}): Change {
  return changeOf(
    dataset,
    { columns: [column.split('.')] },
    { rule: 'column-removed', field: column, ...more },
  );
}

type Scene = Raw[] | (Partial<World> & Pick<World, 'base'>);

export function worldOf(scene: Scene) {
  const given = Array.isArray(scene) ? { base: [project(scene)] } : scene;
  const sides = { head: given.base, outside: [], ...given };
  const dbt = (projects: Project[]) => projects.find((each) => 'warehouse' in each) ?? toProject([]);
  return { ...sides, models: analyzers(dbt(sides.base), dbt(sides.head)) };
}

/** Traces changes, and keeps the SQL that was parsed on the way. */
export function traceAll(changes: Change[], scene: Scene, stopAtContracts = true) {
  const world = worldOf(scene);
  return { traced: traceChanges(changes, world, stopAtContracts), parsed: world.models.parsed };
}

export function traceConsumers(change: Change, scene: Scene, stopAtContracts = true) {
  const [{ consumers }] = traceAll([change], scene, stopAtContracts).traced;
  return Object.fromEntries(consumers.map((consumer) => [consumer.node.name, consumer]));
}

/** Each consumer's impact, by its name. */
export function impactsOf(change: Change, scene: Scene, stopAtContracts = true) {
  const consumers = Object.entries(traceConsumers(change, scene, stopAtContracts));
  return Object.fromEntries(consumers.map(([name, { impact }]) => [name, impact]));
}
