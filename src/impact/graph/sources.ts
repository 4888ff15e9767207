import type { DbtNode } from '../../dbt/project.js';
import type { ColumnPath } from '../../model/change.js';
import { folded, overlaps } from '../../model/names.js';
import { columnFlow, NO_EFFECT, type Effect, type SignalFlow } from '../effect.js';
import { findEventColumns } from './event-columns.js';
import type { TableMatch, TableFinder } from './tables.js';
import { addEdge, groupByNames, onlyPassesOn, type Graph, type Vertex } from './vertex.js';

/** Joins each dbt source to the model, contract or job that fills its table. */
export function connectSources(graph: Graph, findTables: TableFinder): void {
  const feeds = groupByNames(graph.values(), (vertex) => {
    const names = [vertex, vertex.before].flatMap((it) => it?.node.dataset?.feeds ?? []);
    return [...new Set(names)].map(folded);
  });
  for (const to of graph.values()) {
    const relation = to.node.dataset?.relation;
    if (to.node.kind !== 'source' || to.written || to.removed) continue;
    const declared: TableMatch[] = feeds.get(folded(to.node.name))?.map((vertex) => ({ vertex })) ?? [];
    const found = relation ? findTables(relation, to) : [];
    const others = found.filter((match) => !declared.some(({ vertex }) => vertex === match.vertex));
    for (const { vertex: from, doubt, unpinned } of [...declared, ...others]) {
      const follow = (column: ColumnPath): Effect => sourceEffect(from.node, to, column);
      addEdge({ from, to, byName: true, unpinned, doubt, follow });
    }
  }
}

function sourceEffect(filler: DbtNode, source: Vertex, column: ColumnPath): Effect {
  const flows =
    filler.kind === 'contract' ? findEventColumns(column, filler, source.node) : [columnFlow(column)];
  // A source that nothing reads is its own consumer, of the columns that it declares.
  const isDeclared = ({ signal, doubt }: SignalFlow): boolean =>
    signal.kind === 'column' &&
    !doubt &&
    (source.node.dataset?.columns ?? []).some(({ name }) => overlaps(name, signal.column));
  return onlyPassesOn(source) || flows.some(isDeclared) ? { usage: ['named'], flows } : NO_EFFECT;
}
