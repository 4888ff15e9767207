import { quote } from '../model/change.js';
import type { Consumer, Doubt, Hop } from '../model/consumer.js';
import { displayName } from '../model/project.js';
import {
  NO_EFFECT,
  reachesAllReaders,
  signalKey,
  uncertain,
  type Effect,
  type Flow,
  type Signal,
} from './effect.js';
import { onlyPassesOn, type Edge, type Vertex } from './graph/vertex.js';

/** What a change means for one node on one side. */
export type NodeImpact = Omit<Consumer, 'node' | 'onBase'>;

export interface Start {
  /** The changed dataset's id, as the change gives it. */
  id: string;
  vertex: Vertex;
  /** Those of its readers that the change touches. */
  edges: Edge[];
  signals: Signal[];
}

export interface TraceContext {
  /** What a reader's code does with a signal. */
  effectOn(edge: Edge, signal: Exclude<Signal, { kind: 'whole' }>): Effect;
  /** Told of a reader whose code a column is about to reach. */
  anticipate(reader: Vertex): void;
  shields(vertex: Vertex): boolean;
}

/** What a signal has been through. */
interface SignalPath {
  doubt?: Doubt;
  shieldedBy?: string;
  hop: Hop;
}

/** A signal on its way out of a node. */
interface PendingSignal extends SignalPath {
  signal: Signal;
  edges: Edge[];
}

export const RANK = { cleared: 0, shielded: 1, possible: 2, affected: 3 } as const;

/**
 * Follows a change to all that it reaches. A signal leaves a node again only when it comes back stronger,
 * so each leaves each node three times at most, whatever the graph's shape.
 */
export function propagate(start: Start, context: TraceContext): Map<Vertex, NodeImpact> {
  const outcomes = new Map<Vertex, NodeImpact>();
  const sent = new Map<Vertex, Map<string, number>>();
  const queue = start.signals.map((signal): PendingSignal => ({
    signal,
    edges: start.edges,
    hop: hopOf(start.id, signal),
  }));
  const rankAt = (vertex: Vertex): number => RANK[outcomes.get(vertex)?.impact ?? 'cleared'];

  function arrive(edge: Edge, pending: PendingSignal): void {
    const { to } = edge;
    const history: SignalPath = {
      doubt: pending.doubt ?? edge.doubt,
      shieldedBy: pending.shieldedBy,
      hop: pending.hop,
    };
    // Once all of a node's readers are reached, its code need not be read.
    const settled = Math.min(rankAt(to), sent.get(to)?.get('whole') ?? 0);
    if (to === start.vertex || settled >= RANK[impactOf(history)]) return;
    const effect = applySignal(edge, pending.signal, context);
    const outcome = outcomeOf(effect, history);
    if (RANK[outcome.impact] > rankAt(to)) outcomes.set(to, outcome);
    for (const flow of effect.flows)
      leave(to, flow, { ...history, doubt: history.doubt ?? below(to, flow, effect) });
  }

  function leave(from: Vertex, { signal, only }: Flow, history: SignalPath): void {
    const { id } = from.before ?? from;
    // A node that only passes a payload on is not asked, so it is neither a step of the evidence nor a shield.
    const isSilent = onlyPassesOn(from) || signal.kind === 'payload';
    const pending: PendingSignal = {
      signal,
      edges: only === undefined ? from.readers : from.readers.filter(({ to }) => to.id === only),
      doubt: history.doubt,
      shieldedBy: history.shieldedBy ?? (!isSilent && context.shields(from) ? id : undefined),
      hop: isSilent ? history.hop : hopOf(id, signal),
    };
    const ranks = sent.get(from) ?? new Map<string, number>();
    const [key, rank] = [signalKey(signal) + (only ?? ''), RANK[impactOf(pending)]];
    if ((ranks.get(key) ?? 0) >= rank) return;
    sent.set(from, ranks.set(key, rank));
    queue.push(pending);
    announce(pending);
  }

  function announce({ signal, edges }: PendingSignal): void {
    if (signal.kind !== 'column') return;
    for (const { to } of edges) {
      if (to.node.code && !sent.get(to)?.has('whole')) context.anticipate(to);
    }
  }

  queue.forEach(announce);
  for (const pending of queue) for (const edge of pending.edges) arrive(edge, pending);
  return outcomes;
}

function applySignal(edge: Edge, signal: Signal, context: TraceContext): Effect {
  if (signal.kind === 'whole') return reachesAllReaders([]);
  if (edge.to.node.code) return context.effectOn(edge, signal);
  if (signal.kind !== 'column') return NO_EFFECT;
  return edge.follow?.(signal.column) ?? uncertain({ reason: 'nothing shows which columns it uses' });
}

function impactOf({ doubt, shieldedBy }: SignalPath): NodeImpact['impact'] {
  if (shieldedBy !== undefined) return 'shielded';
  return doubt ? 'possible' : 'affected';
}

function outcomeOf({ usage, doubt: own }: Effect, history: SignalPath): NodeImpact {
  if (!usage && !own) return { impact: 'cleared' };
  const doubt = usage ? history.doubt : own;
  const impact = impactOf({ ...history, doubt });
  const via = usage?.length ? { ...history.hop, usage } : history.hop;
  return impact === 'shielded' ? { impact, shieldedBy: history.shieldedBy, via } : { impact, ...doubt, via };
}

function hopOf(from: string, signal: Signal): Hop {
  return signal.kind === 'column' ? { from, column: signal.column.join('.') } : { from };
}

/** A flow's doubt, as those below are told. */
function below({ node }: Vertex, { doubt }: Flow, effect: Effect): Doubt | undefined {
  if (!doubt || doubt.reason !== effect.doubt?.reason) return doubt;
  return { ...doubt, reason: `it lies below ${quote(displayName(node))} (${doubt.reason})` };
}
