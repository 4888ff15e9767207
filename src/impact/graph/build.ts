import type { DbtNode, DbtProject } from '../../dbt/project.js';
import { findSuccessors } from '../../dbt/versions.js';
import type { Side } from '../../model/change.js';
import { once } from '../../support/maps.js';
import { codeTableFinder, type CodeTableFinder } from './code-tables.js';
import { connectCodeConsumers, connectTypedNames } from './code.js';
import { addWrittenTables, connectNamedConsumers, datasetFinder } from './named.js';
import { connectParents } from './parents.js';
import { connectSemanticLayer } from './semantic.js';
import { connectSources } from './sources.js';
import { tableFinder } from './tables.js';
import { addEdge, type Graph, type Vertex, type World } from './vertex.js';

/** Who reads what on the base. */
export function baseGraph(world: World): Graph {
  return connected(buildVertices(world.base, world), world, 'base');
}

/** Who reads what on the head. */
export function headGraph(world: World, base: Graph): Graph {
  const head = buildVertices(world.head, world);
  const successors = findSuccessors(
    world.base.flatMap(({ nodes }) => [...nodes.values()]),
    new Map(world.head.flatMap(({ nodes }) => [...nodes])),
  );
  const after = new Map<Vertex, Vertex>();
  for (const before of base.values()) {
    const isKept =
      !before.written && (before.node.dataset ?? before.node.semantic ?? before.node.kind === 'exposure');
    const next =
      head.get(before.id) ??
      head.get(successors.get(before.id)?.id ?? '') ??
      (isKept ? { ...before, removed: true, inputs: [], consumers: [] } : undefined);
    if (!next) continue;
    head.set(next.id, Object.assign(next, { before }));
    after.set(before, next);
  }
  connected(head, world, 'head');
  for (const [before, to] of after) {
    for (const edge of before.node.kind === 'exposure' ? before.inputs : []) {
      const from = after.get(edge.from);
      if (from) addEdge({ ...edge, from, to, isOfBase: true });
    }
  }
  return head;
}

function buildVertices(own: DbtProject[], world: World): Graph {
  const graph: Graph = new Map();
  const projects = [...own, ...world.outside];
  const names = new Set(projects.map((project) => project.name));
  const ours = [...world.base, ...world.head];
  for (const [index, project] of projects.entries()) {
    const outside = index >= own.length;
    for (const node of project.nodes.values()) {
      if (isOfAnother(node, project, names) && (outside || isStub(node))) continue;
      const taken = graph.has(node.id) || (outside && ours.some(({ nodes }) => nodes.has(node.id)));
      let id = taken ? `${project.name ?? 'outside'}/${node.id}` : node.id;
      while (graph.has(id)) id += '+';
      graph.set(id, { id, node, project, outside, inputs: [], consumers: [] });
    }
  }
  return graph;
}

/** Whether it belongs to another of the projects that we have, and so stands for the node there. */
function isOfAnother(node: DbtNode, project: DbtProject, projects: Set<string | undefined>): boolean {
  if (project.name === undefined || node.package === undefined) return false;
  return node.package !== project.name && projects.has(node.package);
}

function isStub({ code, dataset }: DbtNode): boolean {
  return code !== undefined && code.digest === undefined && !dataset?.enforced;
}

function connected(graph: Graph, world: World, side: Side): Graph {
  connectParents(graph);
  connectSemanticLayer(graph);
  addWrittenTables(graph);
  const findTables = tableFinder(graph, world.productionNames);
  connectSources(graph, findTables);
  connectNamedConsumers(graph, findTables);
  const findForCode = once(() => codeFinderFor(graph, world));
  world.typedStatements ??= new Map();
  connectTypedNames(graph, findForCode, world.models[side], world.typedStatements);
  connectCodeConsumers(graph, findForCode);
  return graph;
}

export function codeFinderFor(graph: Graph, world: World): CodeTableFinder {
  return codeTableFinder(graph, datasetFinder(graph, tableFinder(graph, world.productionNames)));
}
