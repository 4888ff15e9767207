import { quote } from '../contract/change.js';
import type { Consumer, Hop } from '../contract/consumer.js';
import { displayName } from '../contract/project.js';
import { doubted, WHOLE, wholly, type Doubt, type Effect, type Flow, type Signal } from './effect.js';
import { isLink, type Edge, type Vertex } from './graph/vertex.js';

/** What a change means for one node on one side. */
export type Outcome = Omit<Consumer, 'node' | 'onBase'>;

export interface Terrain {
  /** What the reader's code does with a signal. */
  effectOn(edge: Edge, signal: Signal): Effect;
  shields(vertex: Vertex): boolean;
}

/** A signal on its way out of a node, with what it has been through. */
interface Wave extends Flow {
  edges: Edge[];
  shieldedBy?: string;
  hop: Hop;
}

export const RANK = { cleared: 0, shielded: 1, possible: 2, affected: 3 } as const;

/**
 * Follows signals from some of a dataset's readers to all that they reach. A signal leaves a node again only
 * when it comes back stronger, so each leaves each node three times at most, whatever the graph's shape.
 */
export function spread(
  origin: { id: string; vertex: Vertex },
  edges: Edge[],
  signals: Signal[],
  terrain: Terrain,
): Map<Vertex, Outcome> {
  const outcomes = new Map<Vertex, Outcome>();
  const sent = new Map<string, number>();
  const idOf = (vertex: Vertex): string => (vertex.before ?? vertex).id;
  const keyOf = (vertex: Vertex, { signal, only }: Flow): string =>
    JSON.stringify([vertex.id, only, signal.kind === 'payload' ? signal.field : signal]);
  const waves: Wave[] = signals.map((signal) => ({ signal, edges, hop: hopOf(origin.id, signal) }));

  for (const wave of waves) {
    for (const edge of wave.edges) {
      const { to } = edge;
      const arrival = { doubt: wave.doubt ?? edge.doubt, shieldedBy: wave.shieldedBy };
      const isSettled = (sent.get(keyOf(to, { signal: WHOLE })) ?? 0) >= RANK[impactOf(arrival)];
      if (
        to === origin.vertex ||
        (isSettled && RANK[outcomes.get(to)?.impact ?? 'cleared'] >= RANK[impactOf(arrival)])
      )
        continue;
      const effect = effectOf(edge, wave.signal, terrain);
      if (effect.usage ?? effect.doubt) {
        const outcome = outcomeOf(
          { ...arrival, doubt: effect.usage ? arrival.doubt : (effect.doubt ?? arrival.doubt) },
          wave.hop,
          effect,
        );
        if (RANK[outcome.impact] > RANK[outcomes.get(to)?.impact ?? 'cleared']) outcomes.set(to, outcome);
      }
      for (const flow of effect.flows) {
        const next: Wave = {
          signal: flow.signal,
          doubt: arrival.doubt ?? (flow.doubt && below(flow.doubt, to, effect)),
          shieldedBy:
            wave.shieldedBy ?? (terrain.shields(to) && isShape(flow.signal, effect) ? idOf(to) : undefined),
          edges: flow.only === undefined ? to.readers : to.readers.filter((it) => it.to.id === flow.only),
          hop: isLink(to) || !outcomes.has(to) ? wave.hop : hopOf(idOf(to), flow.signal),
        };
        const [key, rank] = [keyOf(to, flow), RANK[impactOf(next)]];
        if ((sent.get(key) ?? 0) >= rank) continue;
        sent.set(key, rank);
        waves.push(next);
      }
    }
  }
  return outcomes;
}

/** A contract that merely passes a payload on is not asked, so it cannot answer for those behind it. */
function isShape(signal: Signal, effect: Effect): boolean {
  return signal.kind !== 'payload' || effect.usage !== undefined;
}

function effectOf(edge: Edge, signal: Signal, terrain: Terrain): Effect {
  if (signal.kind === 'whole') return wholly([]);
  if (edge.follow) return signal.kind === 'column' ? edge.follow(signal.column) : { flows: [] };
  if (edge.to.node.reading?.by === 'code') return terrain.effectOn(edge, signal);
  return doubted({ reason: 'nothing shows which columns it uses' });
}

type History = Pick<Wave, 'doubt' | 'shieldedBy'>;

function impactOf({ doubt, shieldedBy }: History): Outcome['impact'] {
  if (shieldedBy !== undefined) return 'shielded';
  return doubt ? 'possible' : 'affected';
}

function outcomeOf(history: History, hop: Hop, { usage }: Effect): Outcome {
  const impact = impactOf(history);
  const via = usage?.length ? { ...hop, usage } : hop;
  if (impact === 'shielded') return { impact, shieldedBy: history.shieldedBy, via };
  return { impact, ...history.doubt, via };
}

function hopOf(from: string, signal: Signal): Hop {
  return signal.kind === 'column' ? { from, column: signal.column.join('.') } : { from };
}

/** A node's own doubt, as those below it are told. */
function below(doubt: Doubt, { node }: Vertex, effect: Effect): Doubt {
  if (doubt !== effect.doubt) return doubt;
  return { ...doubt, reason: `it lies below ${quote(displayName(node))}: ${doubt.reason}` };
}
