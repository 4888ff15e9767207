import { addTo } from '../../support/maps.js';
import type { DbtNode } from '../project.js';

export function childrenById(nodes: Iterable<DbtNode>): Map<string, DbtNode[]> {
  const children = new Map<string, DbtNode[]>();
  for (const node of nodes) for (const parent of node.parents) addTo(children, parent, node);
  return children;
}

/** These nodes and all below them, level by level, each after its parents. Those in or below a cycle come last. */
export function parentsFirst(starts: DbtNode[], childrenOf: (node: DbtNode) => DbtNode[]): DbtNode[] {
  const parentsLeft = new Map(starts.map((node) => [node, 0]));
  for (const node of parentsLeft.keys()) {
    for (const child of childrenOf(node)) parentsLeft.set(child, (parentsLeft.get(child) ?? 0) + 1);
  }
  const ordered = starts.filter((node) => parentsLeft.get(node) === 0);
  for (const node of ordered) {
    for (const child of childrenOf(node)) {
      const left = (parentsLeft.get(child) ?? 0) - 1;
      parentsLeft.set(child, left);
      if (left === 0) ordered.push(child);
    }
  }
  return [...new Set([...ordered, ...parentsLeft.keys()])];
}

/** How many models the parser is given before they are needed. Rendering one may take its parents' columns, out of turn. */
const MOST_AHEAD = { withParentsRead: 200, others: 16 };

/**
 * Gives a function to call with each place in `order`, before that node is read. It offers the next nodes to
 * `anticipate`, which says whether it took them.
 */
export function lookAhead(order: DbtNode[], anticipate: (node: DbtNode) => boolean): (place: number) => void {
  const places = new Map(order.map(({ id }, place) => [id, place]));
  const taken: number[] = [];
  let looked = 0;
  return (place) => {
    while ((taken[0] ?? place) < place) taken.shift();
    for (let next; (next = order[looked]); looked++) {
      const isReady = next.parents.every((id) => (places.get(id) ?? -1) < place);
      if (taken.length >= MOST_AHEAD[isReady ? 'withParentsRead' : 'others']) return;
      if (anticipate(next)) taken.push(looked);
    }
  };
}
