import type { SemanticUsage } from '../../dbt/project.js';
import type { ColumnPath, Harm } from '../../model/change.js';
import { folded, mentions } from '../../model/names.js';
import { groupBy } from '../../support/maps.js';
import {
  columnFlow,
  combined,
  NO_EFFECT,
  reachesAllConsumers,
  uncertain,
  withHarm,
  type Effect,
} from '../effect.js';
import { addEdge, groupByNames, type Edge, type Graph, type Vertex } from './vertex.js';

/** A semantic model's elements are its columns. A manifest leaves out what filters join, so those edges are added. */
export function connectSemanticLayer(graph: Graph): void {
  const layer = [...graph.values()].filter((vertex) => vertex.node.semantic && !vertex.removed);
  const definitions = groupByNames(layer, listElements);
  const metrics = groupBy(layer, ({ node }) => (node.kind === 'metric' ? node.name : undefined));
  const owned = new Map(layer.map((vertex) => [vertex, semanticModelsUnder(vertex)]));
  for (const to of layer) {
    const usage = to.node.semantic;
    if (!usage) continue;
    const inProject = (vertex: Vertex): boolean => vertex.project === to.project;
    const paths = usage.uses.map((path) => path.map(folded));
    const joined = paths.flatMap((path) =>
      path
        .slice(1)
        .flatMap((name, index) =>
          (definitions.get(name) ?? []).filter(
            (vertex) => inProject(vertex) && listElements(vertex).includes(path[index] ?? ''),
          ),
        ),
    );
    const own = owned.get(to) ?? [];
    const models = usage.expressions.length > 0 ? own.flatMap(({ inputs }) => inputs) : [];
    const filtering = usage.metrics.flatMap((name) => metrics.get(name) ?? []).filter(inProject);
    const known = new Set(to.inputs.map((edge) => edge.from));
    for (const from of new Set([...own, ...joined, ...filtering]))
      if (!known.has(from)) addEdge({ from, to });
    for (const { from, unpinned } of models) if (!known.has(from)) addEdge({ from, to, unpinned });
    for (const edge of to.inputs) edge.follow = (column, harm) => semanticEffect(usage, edge, column, harm);
  }
}

function listElements(vertex: Vertex): string[] {
  return vertex.node.semantic?.elements.map((element) => folded(element.name)) ?? [];
}

function semanticModelsUnder(start: Vertex): Vertex[] {
  const seen = new Set([start]);
  for (const vertex of seen) for (const { from } of vertex.inputs) if (from.node.semantic) seen.add(from);
  return [...seen].filter((vertex) => vertex !== start && vertex.node.kind === 'semantic_model');
}

function semanticEffect(
  usage: SemanticUsage,
  { from, parent }: Edge,
  column: ColumnPath,
  harm?: Harm['kind'],
): Effect {
  // Whoever queries a metric may group it by any dimension, which the metric itself need not name.
  const passedOn: Effect = {
    flows: harm === 'missing' && from.node.semantic ? withHarm([columnFlow(column)], harm) : [],
  };
  if (from.node.kind !== 'semantic_model') return combined([columnEffect(usage, column), passedOn]);
  const [element = ''] = column;
  const used = usage.uses.flat().map(folded);
  if (used.includes(folded(element)) || names(usage.expressions, element))
    return reachesAllConsumers(['named']);
  const isUnderstood = parent === undefined || listElements(from).some((name) => used.includes(name));
  return isUnderstood ? passedOn : uncertain({ reason: 'nothing shows which measure it uses' });
}

function columnEffect(usage: SemanticUsage, [column = '']: ColumnPath): Effect {
  const elements = usage.elements.filter((element) => names(element.expressions, column));
  return combined([
    ...elements.map(({ name }): Effect => ({ usage: ['selected'], flows: [columnFlow([name])] })),
    names(usage.expressions, column) ? reachesAllConsumers(['selected']) : NO_EFFECT,
  ]);
}

function names(expressions: string[], column: string): boolean {
  return expressions.some((sql) => mentions(sql.replace(/'[^'\\]*'/g, ' '), column));
}
