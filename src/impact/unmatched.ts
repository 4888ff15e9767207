import { quote } from '../model/change.js';
import type { Node } from '../model/project.js';
import { baseGraph, headGraph } from './graph/build.js';
import { datasetFinder } from './graph/named.js';
import { tableFinder } from './graph/tables.js';
import type { World } from './graph/vertex.js';

/** A note for each dataset that a declared consumer reads and neither side has: most likely a typo, which protects nobody. */
export function noteUnmatchedReads(world: World): string[] {
  const isDeclared = (node: Node): boolean => node.kind === 'declared';
  if (!world.outside.some((project) => [...project.nodes.values()].some(isDeclared))) return [];
  // The head's graph keeps what the pull request removes.
  const graph = headGraph(world, baseGraph(world));
  const find = datasetFinder(graph, tableFinder(graph, world.productionNames));
  return [...graph.values()]
    .filter(({ node }) => isDeclared(node))
    .flatMap((vertex) =>
      (vertex.node.usage?.reads ?? [])
        .filter((read) => find(read, vertex).length === 0)
        .map(
          ({ target }) =>
            `The config says that ${quote(vertex.node.name)} reads ${quote(typeof target === 'string' ? target : target.name)}, but no dataset here has that name.`,
        ),
    );
}
