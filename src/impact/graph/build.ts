import type { Node, Project } from '../../model/project.js';
import { groupBy } from '../../support/maps.js';
import { connectNamedReaders, addWrittenTables } from './named.js';
import { connectParents } from './parents.js';
import { connectSemanticLayer } from './semantic.js';
import { connectSources } from './sources.js';
import { tableFinder } from './tables.js';
import { familyOf, type Graph, type Vertex, type World } from './vertex.js';

/** Who reads what on the base. */
export function baseGraph(world: World): Graph {
  return connected(verticesOf(world.base, world), world);
}

/** Who reads what on the head. `moved` gives the head's id of each dataset that has a new one. */
export function headGraph(world: World, base: Graph, moved: Map<string, string>): Graph {
  const head = verticesOf(world.head, world);
  const families = groupBy(head.values(), (vertex) => (vertex.outside ? undefined : familyOf(vertex.node)));
  for (const before of base.values()) {
    const after =
      head.get(before.id) ??
      head.get(moved.get(before.id) ?? '') ??
      firstVersion(before.node, families.get(familyOf(before.node)) ?? []);
    if (after && (after.id === before.id || !base.has(after.id))) after.before = before;
    else if (before.node.dataset && !before.written) {
      head.set(before.id, { ...before, before, removed: true, inputs: [], readers: [] });
    }
  }
  return connected(head, world);
}

/** The version that a model became when it took up versions: the one that keeps its table, else the lowest. */
function firstVersion(model: Node, versions: Vertex[]): Vertex | undefined {
  if (model.kind !== 'model' || model.dataset?.version !== undefined) return undefined;
  const number = (vertex: Vertex): string => vertex.node.dataset?.version ?? '';
  return (
    versions.find(({ node }) => node.dataset?.relation?.name === model.dataset?.relation?.name) ??
    versions.toSorted((a, b) => number(a).localeCompare(number(b), 'en', { numeric: true }))[0]
  );
}

function verticesOf(own: Project[], world: World): Graph {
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
      graph.set(id, { id, node, project, outside, inputs: [], readers: [] });
    }
  }
  return graph;
}

/** Whether it belongs to another of the projects that we have, and so stands for the node there. */
function isOfAnother(node: Node, project: Project, projects: Set<string | undefined>): boolean {
  if (project.name === undefined || node.package === undefined) return false;
  return node.package !== project.name && projects.has(node.package);
}

function isStub({ reading, dataset }: Node): boolean {
  return reading?.by === 'code' && reading.digest === undefined && !dataset?.enforced;
}

function connected(graph: Graph, world: World): Graph {
  connectParents(graph);
  connectSemanticLayer(graph);
  addWrittenTables(graph);
  const findTables = tableFinder(graph, world.productionNames);
  connectSources(graph, findTables);
  connectNamedReaders(graph, findTables);
  return graph;
}
