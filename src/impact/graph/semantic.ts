import type { ColumnPath } from '../../model/change.js';
import type { SemanticReading } from '../../model/reading.js';
import { groupBy } from '../../support/maps.js';
import { columnFlow, combined, doubted, NO_EFFECT, wholly, type Effect } from '../effect.js';
import { folded, mentions } from '../../model/names.js';
import { connect, type Edge, type Graph, type Vertex } from './vertex.js';

/** A semantic model's elements are its columns. A manifest leaves out what filters join, so those edges are added. */
export function connectSemanticLayer(graph: Graph): void {
  const layer = [...graph.values()].filter((vertex) => readingOf(vertex));
  const definitions = groupBy(
    layer.flatMap((vertex) => elementsOf(vertex).map((name) => ({ name, vertex }))),
    ({ name }) => name,
  );
  const metrics = groupBy(layer, ({ node }) => (node.kind === 'metric' ? node.name : undefined));
  const owned = new Map(layer.map((vertex) => [vertex, semanticModelsUnder(vertex)]));
  for (const to of layer) {
    const reading = readingOf(to);
    if (!reading) continue;
    const inProject = (vertex: Vertex): boolean => vertex.project === to.project;
    const paths = reading.uses.map((path) => path.map(folded));
    const joined = paths.flatMap((path) =>
      path
        .slice(1)
        .flatMap((name, index) =>
          (definitions.get(name) ?? [])
            .map(({ vertex }) => vertex)
            .filter((vertex) => inProject(vertex) && elementsOf(vertex).includes(path[index] ?? '')),
        ),
    );
    const own = owned.get(to) ?? [];
    const models = reading.expressions.length > 0 ? own.flatMap(({ inputs }) => inputs) : [];
    const filtering = reading.metrics.flatMap((name) => metrics.get(name) ?? []).filter(inProject);
    const known = new Set(to.inputs.map((edge) => edge.from));
    for (const from of new Set([...own, ...joined, ...filtering]))
      if (!known.has(from)) connect({ from, to });
    for (const { from, unpinned } of models) if (!known.has(from)) connect({ from, to, unpinned });
    for (const edge of to.inputs) edge.follow = (column) => effectOf(reading, edge, column);
  }
}

function readingOf({ node }: Vertex): SemanticReading | undefined {
  return node.reading?.by === 'semantic' ? node.reading : undefined;
}

function elementsOf(vertex: Vertex): string[] {
  return readingOf(vertex)?.elements.map((element) => folded(element.name)) ?? [];
}

function semanticModelsUnder(start: Vertex): Vertex[] {
  const seen = new Set([start]);
  for (const vertex of seen) for (const { from } of vertex.inputs) if (readingOf(from)) seen.add(from);
  return [...seen].filter((vertex) => vertex !== start && vertex.node.kind === 'semantic_model');
}

function effectOf(reading: SemanticReading, { from, parent }: Edge, column: ColumnPath): Effect {
  if (from.node.kind !== 'semantic_model') return columnEffect(reading, column);
  const [element = ''] = column;
  const used = reading.uses.flat().map(folded);
  if (used.includes(folded(element)) || names(reading.expressions, element)) return wholly(['named']);
  const isUnderstood = parent === undefined || elementsOf(from).some((name) => used.includes(name));
  return isUnderstood ? NO_EFFECT : doubted({ reason: 'nothing shows which measure it uses' });
}

function columnEffect(reading: SemanticReading, [column = '']: ColumnPath): Effect {
  const elements = reading.elements.filter((element) => names(element.expressions, column));
  return combined([
    ...elements.map(({ name }): Effect => ({ usage: ['selected'], flows: [columnFlow([name])] })),
    names(reading.expressions, column) ? wholly(['selected']) : NO_EFFECT,
  ]);
}

function names(expressions: string[], column: string): boolean {
  return expressions.some((sql) => mentions(sql.replace(/'[^'\\]*'/g, ' '), column));
}
