import type { NamedFile } from '../../dbt/manifest/bytes.js';
import type { TableName } from '../../model/dataset.js';
import type { Node } from '../../model/project.js';
import type { NamedRead, NamedWrite } from '../../model/usage.js';
import { asFields, asList, asText, type Fields } from '../../support/json.js';
import { remembered } from '../../support/maps.js';
import type { ConsumerReader } from '../reader.js';
import { eventsIn } from './events.js';

type Lineage = NonNullable<NamedWrite['columns']>;

/** All that its events say of one job. Runs differ in what they touch, so they add up. */
interface LineageJob {
  name: string;
  owners: string[];
  ownersTime: number;
  isDbt: boolean;
  inputs: Map<string, TableName>;
  outputs: Map<string, { table: TableName; lineage: Map<string, Lineage[number]>; hasRowLineage: boolean }>;
}

const TOPICS = /^(kafka|pubsub|kinesis|pulsar)\b/i;

/** The jobs in a file of run events, as consumers of the tables and topics that they read. */
export const readOpenLineage = ((file): Node[] => {
  const jobs = new Map<string, LineageJob>();
  for (const event of eventsIn(file)) {
    const raw = asFields(event.job);
    const [namespace = '', name] = [asText(raw.namespace), asText(raw.name)?.trim()];
    if (name === undefined) continue;
    const id = `job.${namespace}.${name}`;
    const job = remembered(jobs, id, (): LineageJob => ({
      name,
      owners: [],
      ownersTime: -Infinity,
      isDbt: false,
      inputs: new Map(),
      outputs: new Map(),
    }));
    record(event, job);
  }
  const consumers = [...jobs].filter(([, job]) => job.inputs.size > 0 && !isDbtTest(job));
  return consumers.map(([id, job]) => toNode(id, job));
}) satisfies ConsumerReader<NamedFile, void>;

function record(event: Fields, job: LineageJob): void {
  const facets = asFields(asFields(event.job).facets);
  const owners = ownersIn(facets);
  const time = Date.parse(asText(event.eventTime) ?? '') || 0;
  if (owners.length > 0 && time >= job.ownersTime) Object.assign(job, { owners, ownersTime: time });
  job.isDbt ||=
    /^dbt$/i.test(asText(asFields(facets.jobType).integration) ?? '') ||
    /\/integration\/dbt\b/.test(asText(event.producer) ?? '');
  for (const table of asList(event.inputs).map(asFields).flatMap(listTables))
    job.inputs.set(toKey(table), table);
  for (const dataset of asList(event.outputs).map(asFields)) {
    const facet = asFields(asFields(dataset.facets).columnLineage);
    const lineage = readLineage(facet);
    for (const { from } of lineage) job.inputs.set(toKey(from), from);
    if (job.owners.length === 0) job.owners = ownersIn(asFields(dataset.facets));
    for (const table of listTables(dataset)) {
      const output = job.outputs.get(toKey(table)) ?? { table, lineage: new Map(), hasRowLineage: false };
      job.outputs.set(toKey(table), output);
      for (const line of lineage)
        output.lineage.set(JSON.stringify([toKey(line.from), line.column, line.to]), line);
      output.hasRowLineage ||= tellsOfRows(facet);
    }
  }
}

/** Owners are written `team:finance` or `user:some-login`; the kind is dropped so that `aliases` can name the rest. */
function ownersIn(facets: Fields): string[] {
  return asList(asFields(facets.ownership).owners).flatMap(
    (owner) => asText(asFields(owner).name)?.replace(/^(team|user|group|application):\s*/i, '') ?? [],
  );
}

/** A dataset's own name, and those that its `symlinks` facet gives it, such as the table over a folder. */
function listTables(dataset: Fields): TableName[] {
  const links = asList(asFields(asFields(dataset.facets).symlinks).identifiers).map(asFields);
  return [dataset, ...links].flatMap((it) => readTable(it) ?? []);
}

function readTable(dataset: Fields): TableName | undefined {
  const written = asText(dataset.name)?.trim();
  if (written === undefined) return undefined;
  if (TOPICS.test(asText(dataset.namespace) ?? '')) return { name: written.replace(/^topic:[^:]+:/, '') };
  // AWS Glue writes `table/database/name`. Any other name with a slash is a path.
  const dotted = written.replace(/^table\/([^/]+)\/([^/]+)$/, '$1.$2');
  if (dotted.includes('/')) return { name: written };
  const [name = written, schema, database] = dotted.replace(/["`]/g, '').split('.').reverse();
  return { database, schema, name };
}

function toKey({ database, schema, name }: TableName): string {
  return [database, schema, name].join('.').toLowerCase();
}

function readLineage(facet: Fields): Lineage {
  const listLineageEdges = (inputs: unknown, to?: string): Lineage =>
    asList(inputs)
      .map(asFields)
      .flatMap((input) => {
        const [from, column] = [readTable(input), asText(input.field)];
        return from && column !== undefined
          ? [{ from, column, to: decidesRows(input) ? undefined : to }]
          : [];
      });
  const fields = Object.entries(asFields(facet.fields)).flatMap(([to, field]) =>
    listLineageEdges(asFields(field).inputFields, to),
  );
  return [...fields, ...listLineageEdges(facet.dataset)];
}

function listTransformations(input: unknown): Fields[] {
  return asList(asFields(input).transformations).map(asFields);
}

function decidesRows(input: Fields): boolean {
  return listTransformations(input).some(
    ({ type, subtype }) => type === 'INDIRECT' && subtype !== 'CONDITIONAL' && subtype !== 'WINDOW',
  );
}

/** Older producers list only the columns that reach the output, and say nothing of filters and joins. */
function tellsOfRows(facet: Fields): boolean {
  const inputs = Object.values(asFields(facet.fields)).flatMap((field) =>
    asList(asFields(field).inputFields),
  );
  return asList(facet.dataset).length > 0 || inputs.some((input) => listTransformations(input).length > 0);
}

function isDbtTest(job: LineageJob): boolean {
  return job.isDbt && job.outputs.size === 0;
}

/** dbt's jobs are named `database.schema.project.model`. Where we have that project's manifest, it speaks for them. */
function findDbtProject({ name, isDbt }: LineageJob): string | undefined {
  return isDbt
    ? name
        .replace(/(\.v\d+)?(\.build\.\w+|\.snapshot)?$/, '')
        .split('.')
        .at(-2)
    : undefined;
}

function toNode(id: string, job: LineageJob): Node {
  const outputs = [...job.outputs.values()];
  const lines = outputs.flatMap(({ lineage }) => [...lineage.values()]);
  const isComplete = outputs.every(({ hasRowLineage }) => hasRowLineage);
  const reads = [...job.inputs].map(([key, target]): NamedRead => {
    const columns = [...new Set(lines.filter(({ from }) => toKey(from) === key).map(({ column }) => column))];
    return { target, columns: isComplete && columns.length > 0 ? columns : undefined, certain: false };
  });
  const writes = outputs.map(({ table, lineage }): NamedWrite => ({
    table,
    columns: lineage.size > 0 ? [...lineage.values()] : undefined,
  }));
  return {
    id,
    kind: 'job',
    name: job.name,
    package: findDbtProject(job),
    owners: job.owners.length === 0 ? [] : [{ origin: 'openlineage', names: job.owners }],
    parents: [],
    usage: { reads, writes },
  };
}
