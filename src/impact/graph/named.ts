import type { DbtNode } from '../../dbt/project.js';
import { isLatest, versionlessKey } from '../../dbt/versions.js';
import type { ColumnPath } from '../../model/change.js';
import type { Doubt } from '../../model/consumer.js';
import type { TableName } from '../../model/dataset.js';
import { folded, overlaps, partsOf, sameTable } from '../../model/names.js';
import { displayName } from '../../model/project.js';
import type { NamedRead, NamedWrite } from '../../model/usage.js';
import { groupBy } from '../../support/maps.js';
import { columnFlow, WHOLE, type Effect, type Flow } from '../effect.js';
import { isBuiltByDbt, tableOf, type Match, type TableFinder } from './tables.js';
import { connect, type Graph, type Vertex } from './vertex.js';

const UNKNOWN_INPUTS: Doubt = { reason: 'it does not say which columns it reads' };
const UNKNOWN_OUTPUTS: Doubt = { reason: 'a job on the way reports no column lineage' };

/** Adds each table that a job writes, but for those that dbt builds: dbt's own lineage speaks for them. */
export function addWrittenTables(graph: Graph): void {
  const built = groupBy([...graph.values()].filter(isBuiltByDbt), (vertex) => tableOf(vertex).at(-1));
  for (const job of [...graph.values()]) {
    for (const { table } of job.node.usage?.writes ?? []) {
      const parts = partsOf(table);
      const namesakes = parts.length > 1 ? (built.get(parts.at(-1) ?? '') ?? []) : [];
      if (namesakes.some((vertex) => sameTable(tableOf(vertex), parts))) continue;
      const to = graph.get(idOf(table)) ?? writtenTable(table, job);
      graph.set(to.id, to);
      connect({ from: job, to, follow: (column) => ({ usage: [], flows: [columnFlow(column)] }) });
    }
  }
}

function idOf(table: TableName): string {
  return `table ${partsOf(table).join('.')}`;
}

function writtenTable(relation: TableName, { project }: Vertex): Vertex {
  const id = idOf(relation);
  const dataset = { enforced: false, columns: [], constraints: [], description: '', meta: {}, relation };
  const node: DbtNode = { id, kind: 'job', name: id, owners: [], parents: [], dataset };
  return { id, node, project, outside: true, written: true, inputs: [], readers: [] };
}

/** Joins declared consumers and jobs to what they read. */
export function connectNamedReaders(graph: Graph, findTables: TableFinder): void {
  if (![...graph.values()].some(({ node }) => node.usage)) return;
  const find = datasetFinder(graph, findTables);
  for (const to of graph.values()) {
    const { usage } = to.node;
    for (const read of usage?.reads.filter(({ code }) => !code) ?? []) {
      for (const { vertex: from, doubt, unpinned } of find(read, to)) {
        const follow = (column: ColumnPath): Effect => readEffect(read, usage?.writes ?? [], column);
        connect({ from, to, byName: true, unpinned, doubt, follow });
      }
    }
  }
}

export type DatasetFinder = (read: NamedRead, reader: Vertex) => Match[];

export function datasetFinder(graph: Graph, findTables: TableFinder): DatasetFinder {
  const datasets = [...graph.values()].filter(({ node, written }) => node.dataset && !written);
  const byName = groupBy(
    datasets.flatMap((vertex) => namesOf(vertex).map((name) => ({ name, vertex }))),
    ({ name }) => name,
  );
  const sources = groupBy(datasets, (it) => (it.node.kind === 'source' ? tableOf(it).at(-1) : undefined));
  return ({ target, version }, reader) => {
    if (typeof target !== 'string') {
      // A contract may be known by its table only through the source that it feeds.
      const parts = partsOf(target);
      const fed = (sources.get(parts.at(-1) ?? '') ?? []).filter(
        (it) => sameTable(tableOf(it), parts) && it.inputs.some(({ from }) => from.node.kind === 'contract'),
      );
      return [...findTables(target, reader), ...fed.map((vertex) => ({ vertex }))];
    }
    const name = folded(target.trim());
    const named = (byName.get(name) ?? []).map(({ vertex }) => vertex);
    const tables = findTables(target, reader);
    if (named.length === 0) return tables.filter(({ vertex }) => pinned([vertex], version).length > 0);
    if (version !== undefined) return pinned(named, version).map((vertex) => ({ vertex }));
    const isBare = ({ node }: Vertex): boolean => name.endsWith(folded(node.name));
    const isSucceeded = ({ removed, node }: Vertex): boolean =>
      removed === true &&
      named.some((other) => !other.removed && versionlessKey(other.node) === versionlessKey(node));
    const meant = named.filter(
      (vertex) => !isBare(vertex) || (isLatest(vertex.node) && !isSucceeded(vertex)),
    );
    // An old version often keeps the bare name for its table.
    const old = tables.filter(({ vertex }) => named.includes(vertex) && !meant.includes(vertex));
    return [...meant.map((vertex) => ({ vertex, unpinned: isBare(vertex) })), ...old];
  };
}

function namesOf(vertex: Vertex): string[] {
  const names = [vertex, vertex.before ?? vertex].flatMap(({ node }) => {
    const short = [node.name, displayName(node)];
    return [node.id, ...short, ...short.map((name) => `${node.package ?? ''}.${name}`)];
  });
  return [...new Set(names.map(folded))];
}

/** Those that a pin such as `2.x` means. Within a major version, it reads what is there now. */
function pinned(datasets: Vertex[], pin: string | undefined): Vertex[] {
  if (pin === undefined) return datasets;
  const numbersOf = (version: string): string[] =>
    folded(version)
      .replace(/^[v^~]/, '')
      .split('.');
  const fits = (wanted: string[]) => (vertex: Vertex) => {
    const version = (vertex.before ?? vertex).node.dataset?.version;
    if (version === undefined) return true;
    const numbers = numbersOf(version);
    return wanted.every((part, index) => part === 'x' || part === '*' || part === (numbers[index] ?? '0'));
  };
  const exact = datasets.filter(fits(numbersOf(pin)));
  return exact.length > 0 ? exact : datasets.filter(fits(numbersOf(pin).slice(0, 1)));
}

function readEffect(read: NamedRead, writes: NamedWrite[], column: ColumnPath): Effect {
  const lineageOf = (write: NamedWrite): NonNullable<NamedWrite['columns']> =>
    (write.columns ?? []).filter(({ from }) => sameTable(partsOf(from), partsOf(read.target)));
  const traced = writes.flatMap((write) =>
    lineageOf(write)
      .filter((line) => overlaps(line.column, column))
      .map(({ to }): Flow => ({
        ...(to === undefined ? { signal: WHOLE } : columnFlow(to.split('.'))),
        only: idOf(write.table),
      })),
  );
  const isRead = traced.length > 0 || (read.columns?.some((name) => overlaps(name, column)) ?? read.certain);
  if (!isRead && read.columns) return { flows: [] };
  const untraced = writes
    .filter((write) => lineageOf(write).length === 0)
    .map((write): Flow => ({ signal: WHOLE, doubt: UNKNOWN_OUTPUTS, only: idOf(write.table) }));
  const flows = [...traced, ...untraced];
  return isRead ? { usage: ['named'], flows } : { doubt: UNKNOWN_INPUTS, flows };
}
