import type { Statement } from '../../consumers/sql/statement.js';
import type { ModelAnalyzer } from '../../dbt/analyzer/analyzer.js';
import type { DbtNode, DbtProject } from '../../dbt/project.js';
import type { ColumnPath, Harm, Side } from '../../model/change.js';
import type { Doubt } from '../../model/consumer.js';
import { addTo } from '../../support/maps.js';
import type { Effect, Signal } from '../effect.js';

export interface World {
  /** This repository's projects: dbt, contract files, and the views, cubes and files that read them. */
  base: DbtProject[];
  head: DbtProject[];
  /** Other dbt projects, declared consumers, jobs, other repositories' files and a warehouse's users. */
  outside: DbtProject[];
  /** For the SQL of this repository's dbt project. */
  models: Record<Side, ModelAnalyzer>;
  /** Whether the base's tables bear the names that they have in production. Absent where that is not known. */
  productionNames?: boolean;
  /** Kept by `connectTypedNames` for the next graph, by the names that were looked for and the SQL. */
  typedStatements?: Map<string, Statement[]>;
}

/** A node in its place on one side. */
export interface Vertex {
  /** The node's id, after its project's name where another project has the same. */
  id: string;
  node: DbtNode;
  project: DbtProject;
  outside: boolean;
  /** On the head: the same node on the base. */
  before?: Vertex;
  /** On the head: it is gone, and stands here for those who still name it. */
  removed?: boolean;
  /** A table that a job writes. It only passes a change on, and nobody is asked about it. */
  written?: boolean;
  /** Kept by `findTable`. */
  tableParts?: string[];
  inputs: Edge[];
  consumers: Edge[];
}

export interface Edge {
  from: Vertex;
  to: Vertex;
  /** The id by which the consumer's manifest knows it, where it reads through `ref()` or `source()`. */
  parent?: string;
  /** The consumer names the table, and so does not follow a move. */
  byName?: boolean;
  /** The consumer gets whichever version is the latest. */
  unpinned?: boolean;
  /** It is not certain that the consumer means this dataset. */
  doubt?: Doubt;
  /** What a change of one column does to the consumer. Absent where its code decides. */
  follow?: (column: ColumnPath, harm?: Harm['kind']) => Effect;
  /** What the consumer's code does with a column or with the table, where that code names the table itself. */
  readCode?: (signal: Extract<Signal, { kind: 'whole' | 'column' }>) => Effect;
  /** On the head: an exposure read this on the base. Editing its YAML does not change the dashboard. */
  isOfBase?: boolean;
}

export type Graph = Map<string, Vertex>;

export function addEdge(edge: Edge): void {
  if (edge.from === edge.to) return;
  edge.from.consumers.push(edge);
  edge.to.inputs.push(edge);
}

/** Each vertex under each of its names. */
export function groupByNames(
  vertices: Iterable<Vertex>,
  listNames: (vertex: Vertex) => string[],
): Map<string, Vertex[]> {
  const groups = new Map<string, Vertex[]>();
  for (const vertex of vertices) for (const name of listNames(vertex)) addTo(groups, name, vertex);
  return groups;
}

/** A source that is read only passes a change on. Its consumers' owners are asked, and its own is not. */
export function onlyPassesOn(vertex: Vertex): boolean {
  return vertex.written === true || (vertex.node.kind === 'source' && vertex.consumers.length > 0);
}

/** Anything but the project's own models, whose tables are read only for the sake of others. */
export function readsFromOutside({ node, outside }: Vertex): boolean {
  return outside || (!node.code && node.kind !== 'semantic_model');
}
