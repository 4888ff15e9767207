import type { DbtNode, DbtProject } from '../../dbt/project.js';
import { firstVersion, groupVersions, versionlessKey } from '../../dbt/versions.js';
import { addWrittenTables, connectNamedReaders } from './named.js';
import { connectParents } from './parents.js';
import { connectSemanticLayer } from './semantic.js';
import { connectSources } from './sources.js';
import { tableFinder } from './tables.js';
import type { Graph, World } from './vertex.js';

/** Who reads what on the base. */
export function baseGraph(world: World): Graph {
  return connected(verticesOf(world.base, world), world);
}

/** Who reads what on the head. */
export function headGraph(world: World, base: Graph): Graph {
  const head = verticesOf(world.head, world);
  const versionLists = groupVersions(world.head.flatMap(({ nodes }) => [...nodes.values()]));
  for (const before of base.values()) {
    const versions = versionLists.get(versionlessKey(before.node)) ?? [];
    const after = head.get(before.id) ?? head.get(firstVersion(before.node, versions)?.id ?? '');
    if (after && (after.id === before.id || !base.has(after.id))) after.before = before;
    else if (before.node.dataset && !before.written) {
      head.set(before.id, { ...before, before, removed: true, inputs: [], readers: [] });
    }
  }
  return connected(head, world);
}

function verticesOf(own: DbtProject[], world: World): Graph {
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
function isOfAnother(node: DbtNode, project: DbtProject, projects: Set<string | undefined>): boolean {
  if (project.name === undefined || node.package === undefined) return false;
  return node.package !== project.name && projects.has(node.package);
}

function isStub({ code, dataset }: DbtNode): boolean {
  return code !== undefined && code.digest === undefined && !dataset?.enforced;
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
