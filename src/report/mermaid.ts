import {
  askedWithPaths,
  nodeIn,
  type Analysis,
  type ConsumerSummary,
  type TracedChange,
} from '../model/analysis.js';
import { cached, groupBy } from '../support/maps.js';
import { mermaidLabel } from './escape.js';

/** The paths from each change to those who are asked, the nearest first. Dotted: only possible. */
export function renderMermaid(changes: TracedChange[], analysis: Analysis, mostEdges: number): string {
  const ids = new Map<string, string>();
  const lines: string[] = [];
  const declare = (id: string): string => {
    const known = ids.get(id);
    if (known) return known;
    const { kind, name } = nodeIn(analysis, id);
    const short = `n${ids.size}`;
    ids.set(id, short);
    lines.push(kind === 'exposure' ? `${short}([${mermaidLabel(name)}])` : `${short}[${mermaidLabel(name)}]`);
    return short;
  };

  const edges = listEdges(changes);
  for (const { id, via, impact } of edges.slice(0, mostEdges)) {
    if (!via) continue;
    const [from, to] = [declare(via.from), declare(id)];
    const label = via.column ? `|${mermaidLabel(via.column)}|` : '';
    lines.push(`${from} ${impact === 'possible' ? '-.->' : '-->'}${label} ${to}`);
  }
  if (edges.length > mostEdges) lines.push(`more[${mermaidLabel(`and ${edges.length - mostEdges} more`)}]`);
  const changed = [...new Set(changes.flatMap(({ dataset }) => ids.get(dataset) ?? []))];
  if (changed.length > 0)
    lines.push('classDef changed stroke:#cf222e,stroke-width:3px', `class ${changed.join(',')} changed`);
  return ['flowchart LR', ...lines.map((line) => `  ${line}`)].join('\n');
}

/** Each hop once, however many changes pass along it. */
function listEdges(changes: TracedChange[]): ConsumerSummary[] {
  const reachedFrom = cached<string, Set<string>>(() => new Set());
  return changes.flatMap((change) =>
    sortNearestFirst(change).filter(({ id, via }) => {
      const reached = reachedFrom(JSON.stringify([via?.from, via?.column]));
      return !reached.has(id) && reached.add(id);
    }),
  );
}

function sortNearestFirst(change: TracedChange): ConsumerSummary[] {
  const asked = askedWithPaths(change);
  const below = groupBy(asked, ({ via }) => via?.from);
  const nearestFirst = new Set(below.get(change.dataset));
  for (const consumer of nearestFirst)
    for (const next of below.get(consumer.id) ?? []) nearestFirst.add(next);
  return [...new Set([...nearestFirst, ...asked])];
}
