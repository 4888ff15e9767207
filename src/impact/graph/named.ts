import type { DbtNode } from '../../dbt/project.js';
import { isLatest, versionlessKey } from '../../dbt/versions.js';
import type { ColumnPath } from '../../model/change.js';
import type { Doubt } from '../../model/consumer.js';
import type { TableName } from '../../model/dataset.js';
import { folded, overlaps, splitParts, sameTable } from '../../model/names.js';
import { displayName } from '../../model/project.js';
import type { NamedRead, NamedWrite } from '../../model/usage.js';
import { columnFlow, WHOLE, type Effect, type SignalFlow } from '../effect.js';
import { isBuiltByDbt, findTable, namesakeFinder, type TableMatch, type TableFinder } from './tables.js';
import { addEdge, groupByNames, type Graph, type Vertex } from './vertex.js';

const UNKNOWN_INPUTS: Doubt = { reason: 'it does not say which columns it reads' };
const UNKNOWN_OUTPUTS: Doubt = { reason: 'a job on the way reports no column lineage' };

/** Adds each table that a job writes, but for those that dbt builds: dbt's own lineage speaks for them. */
export function addWrittenTables(graph: Graph): void {
  const findBuilt = namesakeFinder([...graph.values()].filter(isBuiltByDbt));
  for (const job of [...graph.values()]) {
    for (const { table } of job.node.usage?.writes ?? []) {
      const parts = splitParts(table);
      if (parts.length > 1 && findBuilt(parts).some((vertex) => sameTable(findTable(vertex), parts)))
        continue;
      const to = graph.get(findId(table)) ?? writtenTable(table, job);
      graph.set(to.id, to);
      addEdge({ from: job, to, follow: (column) => ({ usage: [], flows: [columnFlow(column)] }) });
    }
  }
}

function findId(table: TableName): string {
  return `table ${splitParts(table).join('.')}`;
}

function writtenTable(relation: TableName, { project }: Vertex): Vertex {
  const id = findId(relation);
  const dataset = { enforced: false, columns: [], constraints: [], description: '', meta: {}, relation };
  const node: DbtNode = { id, kind: 'job', name: id, owners: [], parents: [], dataset };
  return { id, node, project, outside: true, written: true, inputs: [], consumers: [] };
}

/** Joins declared consumers and jobs to what they read. */
export function connectNamedConsumers(graph: Graph, findTables: TableFinder): void {
  if (![...graph.values()].some(({ node }) => node.usage)) return;
  const find = datasetFinder(graph, findTables);
  for (const to of graph.values()) {
    const { usage } = to.node;
    for (const read of usage?.reads.filter(({ code }) => !code) ?? []) {
      for (const { vertex: from, doubt, unpinned } of find(read, to)) {
        const follow = (column: ColumnPath): Effect => readEffect(read, usage?.writes ?? [], column);
        addEdge({ from, to, byName: true, unpinned, doubt, follow });
      }
    }
  }
}

export type DatasetFinder = (read: NamedRead, consumer: Vertex) => TableMatch[];

export function datasetFinder(graph: Graph, findTables: TableFinder): DatasetFinder {
  const datasets = [...graph.values()].filter(({ node, written }) => node.dataset && !written);
  const byName = groupByNames(datasets, listNames);
  const findSources = namesakeFinder(datasets.filter(({ node }) => node.kind === 'source'));
  return ({ target, version }, consumer) => {
    if (typeof target !== 'string') {
      // A contract may be known by its table only through the source that it feeds.
      const parts = splitParts(target);
      const fed = findSources(parts).filter(
        (it) =>
          sameTable(findTable(it), parts) && it.inputs.some(({ from }) => from.node.kind === 'contract'),
      );
      return [...findTables(target, consumer), ...fed.map((vertex) => ({ vertex }))];
    }
    const name = folded(target.trim());
    const named = byName.get(name) ?? [];
    const tables = findTables(target, consumer);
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

function listNames(vertex: Vertex): string[] {
  const names = [vertex, vertex.before ?? vertex].flatMap(({ node }) => {
    const short = [node.name, displayName(node)];
    return [node.id, ...short, ...short.map((name) => `${node.package ?? ''}.${name}`)];
  });
  return [...new Set(names.map(folded))];
}

/** Those that a pin such as `2.x` means. Within a major version, it reads what is there now. */
function pinned(datasets: Vertex[], pin: string | undefined): Vertex[] {
  if (pin === undefined) return datasets;
  const splitNumbers = (version: string): string[] =>
    folded(version)
      .replace(/^[v^~]/, '')
      .split('.');
  const fits = (wanted: string[]) => (vertex: Vertex) => {
    const version = (vertex.before ?? vertex).node.dataset?.version;
    if (version === undefined) return true;
    const numbers = splitNumbers(version);
    return wanted.every((part, index) => part === 'x' || part === '*' || part === (numbers[index] ?? '0'));
  };
  const exact = datasets.filter(fits(splitNumbers(pin)));
  return exact.length > 0 ? exact : datasets.filter(fits(splitNumbers(pin).slice(0, 1)));
}

function readEffect(read: NamedRead, writes: NamedWrite[], column: ColumnPath): Effect {
  const readLineage = (write: NamedWrite): NonNullable<NamedWrite['columns']> =>
    (write.columns ?? []).filter(({ from }) => sameTable(splitParts(from), splitParts(read.target)));
  const traced = writes.flatMap((write) =>
    readLineage(write)
      .filter((line) => overlaps(line.column, column))
      .map(({ to }): SignalFlow => ({
        ...(to === undefined ? { signal: WHOLE } : columnFlow(to.split('.'))),
        only: findId(write.table),
      })),
  );
  const isRead = traced.length > 0 || (read.columns?.some((name) => overlaps(name, column)) ?? read.certain);
  if (!isRead && read.columns) return { flows: [] };
  const untraced = writes
    .filter((write) => readLineage(write).length === 0)
    .map((write): SignalFlow => ({ signal: WHOLE, doubt: UNKNOWN_OUTPUTS, only: findId(write.table) }));
  const flows = [...traced, ...untraced];
  return isRead ? { usage: ['named'], flows } : { doubt: UNKNOWN_INPUTS, flows };
}
