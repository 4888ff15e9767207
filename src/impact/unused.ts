import type { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import type { DbtNode } from '../dbt/project.js';
import { folded } from '../model/names.js';
import { displayName } from '../model/project.js';
import { cached } from '../support/maps.js';
import type { Effect } from './effect.js';
import type { Vertex, World } from './graph/vertex.js';
import { ownColumnEffect } from './setting-effect.js';
import { Tracer } from './tracer.js';

/** A model, and those of its known columns that nothing reads. */
export interface UnusedColumns {
  id: string;
  name: string;
  columns: string[];
  hasConsumers: boolean;
}

/**
 * A doubt counts as a use, and so does a `*` that passes the column on. A test does not. It is quickest to `visit` each
 * model while its query is at hand.
 */
export function unusedColumnFinder(world: World): {
  visit: (node: DbtNode) => void;
  list: () => UnusedColumns[];
} {
  const analyzer = world.models.base;
  const tracer = new Tracer([], world, false);
  const graph = tracer.graphs.base;
  const findUnused = cached(({ node, outside }: Vertex): Set<string> => {
    const isOwn = !outside && node.kind === 'model' && node.package === analyzer.project.name;
    const names = isOwn ? analyzer.listColumns(node.id).names : [];
    return new Set(names.filter((name) => !isUsedByItself(node, name, analyzer)));
  });
  const strikeUsed = cached((vertex: Vertex | undefined): void => {
    if (!vertex) return;
    findUnused(vertex);
    for (const edge of vertex.inputs) {
      const unused = findUnused(edge.from);
      for (const name of unused) if (isUse(tracer.findDirectEffect(edge, [name]))) unused.delete(name);
    }
  });
  return {
    visit: ({ id }) => strikeUsed(graph.get(id)),
    list() {
      for (const vertex of graph.values()) strikeUsed(vertex);
      return [...graph.values()]
        .filter((vertex) => findUnused(vertex).size > 0)
        .map((vertex) => ({
          id: vertex.id,
          name: displayName(vertex.node),
          columns: [...findUnused(vertex)],
          hasConsumers: vertex.consumers.length > 0,
        }))
        .sort((a, b) => (a.id < b.id ? -1 : 1));
    },
  };
}

function isUse({ usage, doubt, flows }: Effect): boolean {
  return usage !== undefined || doubt !== undefined || flows.length > 0;
}

/** As a key, in a setting or a hook, or in what an incremental model reads from its own table. */
function isUsedByItself(node: DbtNode, name: string, analyzer: ModelAnalyzer): boolean {
  const keys = node.dataset?.constraints.filter(({ kind }) => kind === 'primary_key' || kind === 'unique');
  if (keys?.some(({ columns }) => columns.map(folded).includes(folded(name)))) return true;
  if (isUse(ownColumnEffect({ node, analyzer }, name))) return true;
  if (node.dataset?.materialization !== 'incremental') return false;
  const { variants, queries } = analyzer.readSql(node);
  return [...variants, ...queries].some(
    ({ query }) =>
      query.tables.includes(node.id) && analyzer.dependence(node, query, node.id, [name]).kind !== 'none',
  );
}
