import type { DbtNode } from '../../dbt/project.js';
import { isLatest, versionlessKey } from '../../dbt/versions.js';
import { groupBy, once } from '../../support/maps.js';
import { exposureEffect } from './exposures.js';
import { addEdge, type Graph, type Vertex } from './vertex.js';

/** Joins each node to those that its manifest says it reads, in its own project or through a stub in another. */
export function connectParents(graph: Graph): void {
  const byId = groupBy(graph.values(), ({ node }) => node.id);
  const isAtHome = ({ node, project }: Vertex): boolean => project.name === node.package;
  const latest = once(() =>
    groupBy(graph.values(), (vertex) =>
      isAtHome(vertex) && !vertex.removed && isLatest(vertex.node) ? versionlessKey(vertex.node) : undefined,
    ),
  );

  function verticesFor(parent: DbtNode, consumer: Vertex, { pinned, unpinned }: Pinning): Vertex[] {
    const candidates = byId.get(parent.id) ?? [];
    const local = candidates.filter(({ project }) => project === consumer.project);
    if (local.length > 0) return local;
    // Another project's manifest may be older than ours: its unpinned ref means what is the latest now.
    const current = (unpinned && latest().get(versionlessKey(parent))) || [];
    const named = pinned || current.length === 0 ? candidates.filter(isAtHome) : [];
    return [...new Set([...named, ...current])];
  }

  for (const to of graph.values()) {
    const byName = to.node.kind === 'exposure';
    for (const id of to.removed ? [] : to.node.parents) {
      const parent = to.project.nodes.get(id);
      if (!parent) continue;
      const pinning = readPinning(to.node, parent);
      for (const from of verticesFor(parent, to, pinning)) {
        const unpinned = pinning.unpinned && isLatest(from.node);
        const follow = byName ? exposureEffect(to, from.node) : undefined;
        addEdge({ from, to, parent: parent.id, byName, unpinned, follow });
      }
    }
  }
}

/** A model may have both kinds of ref to the same parent. */
interface Pinning {
  pinned: boolean;
  unpinned: boolean;
}

function readPinning(consumer: DbtNode, parent: DbtNode): Pinning {
  const refs = (consumer.refs ?? []).filter(
    (ref) => ref.name === parent.name && (ref.package ?? parent.package) === parent.package,
  );
  const pinned = refs.some(({ version }) => version !== undefined && version === parent.dataset?.version);
  return {
    pinned,
    unpinned: !pinned || (isLatest(parent) && refs.some(({ version }) => version === undefined)),
  };
}
