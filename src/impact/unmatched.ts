import type { Node } from '../model/project.js';
import type { NamedRead } from '../model/reading.js';
import { baseGraph, headGraph } from './graph/build.js';
import { datasetFinder } from './graph/named.js';
import { tableFinder } from './graph/tables.js';
import type { World } from './graph/vertex.js';

export interface UnmatchedRead {
  consumer: Node;
  read: NamedRead;
}

/** What declared consumers say they read, and neither side has: most likely a typo, which protects nobody. */
export function unmatchedReads(world: World): UnmatchedRead[] {
  const isDeclared = (node: Node): boolean => node.kind === 'declared';
  if (!world.outside.some((project) => [...project.nodes.values()].some(isDeclared))) return [];
  // The head's graph keeps what the pull request removes.
  const graph = headGraph(world, baseGraph(world), new Map());
  const find = datasetFinder(graph, tableFinder(graph, world.productionNames));
  return [...graph.values()].flatMap((vertex) => {
    const consumer = vertex.node;
    const reads = isDeclared(consumer) && consumer.reading?.by === 'name' ? consumer.reading.reads : [];
    return reads.filter((read) => find(read, vertex).length === 0).map((read) => ({ consumer, read }));
  });
}
