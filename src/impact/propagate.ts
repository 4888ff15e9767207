import { isReached } from '../model/analysis.js';
import { quote } from '../model/change.js';
import type { Consumer, Doubt, Evidence, Hop } from '../model/consumer.js';
import { displayName } from '../model/project.js';
import {
  NO_EFFECT,
  reachesAllConsumers,
  signalKey,
  uncertain,
  WHOLE,
  withHarm,
  type Effect,
  type SignalFlow,
  type Signal,
} from './effect.js';
import { onlyPassesOn, readsFromOutside, type Edge, type Vertex } from './graph/vertex.js';

/** What a change means for one node on one side. */
export interface NodeImpact extends Omit<Consumer, 'node' | 'onBase'> {
  /** `itself`: its code names what is gone, or it reads the change from outside the project's models. */
  broken?: 'itself' | 'below';
  /** It would be broken even with every failure fixed. */
  staysBroken?: boolean;
}

export interface Start {
  /** The changed dataset's id, as the change gives it. */
  id: string;
  vertex: Vertex;
  /** Those of its consumers that the change touches. */
  edges: Edge[];
  signals: Signal[];
}

export interface TraceContext {
  /** What a consumer's code does with a signal. */
  effectOn(edge: Edge, signal: Exclude<Signal, { kind: 'whole' }>): Effect;
  /** Told of a consumer whose code a column is about to reach. */
  anticipate(consumer: Vertex): void;
  shields(vertex: Vertex, signal: Signal): boolean;
  /** Whether it is one of the project's own models, whose failure the author will fix. */
  isFixable(vertex: Vertex): boolean;
  /** Whether a change travels along it. */
  follows(edge: Edge): boolean;
}

/** What a signal has been through. */
interface SignalPath {
  doubt?: Doubt;
  shieldedBy?: string;
  hop: Hop;
  /** It came through code that may or may not use it. */
  hasCodeDoubt?: boolean;
  isBelowBroken?: boolean;
  /** It came through a model that the author will fix. */
  isBelowFailure?: boolean;
}

/** A signal on its way out of a node. */
interface PendingSignal extends SignalPath {
  signal: Signal;
  edges: Edge[];
}

export const RANK = { cleared: 0, shielded: 1, possible: 2, affected: 3 } as const;

/**
 * Follows a change to all that it reaches. A signal leaves a node again only when it comes back stronger,
 * so each leaves each node a few times at most, whatever the graph's shape.
 */
export function propagate(start: Start, context: TraceContext): Map<Vertex, NodeImpact> {
  const outcomes = new Map<Vertex, NodeImpact>();
  const sent = new Map<Vertex, Map<string, number>>();
  const queue = start.signals.map((signal): PendingSignal => ({
    signal,
    edges: start.edges,
    hop: makeHop(start.id, signal),
  }));
  const rankAt = (vertex: Vertex): number => RANK[outcomes.get(vertex)?.impact ?? 'cleared'];

  function arrive(edge: Edge, pending: PendingSignal): void {
    const { to } = edge;
    const { signal } = pending;
    const path: SignalPath = pending.doubt || !edge.doubt ? pending : { ...pending, doubt: edge.doubt };
    const hasHarm = 'harm' in signal && signal.harm !== undefined;
    // Once all of a node's consumers are reached, its code need not be read, unless to see whether it fails.
    const done = hasHarm ? 0 : Math.min(rankAt(to), sent.get(to)?.get(sentKey(WHOLE, path)) ?? 0);
    if (to === start.vertex || !context.follows(edge) || done >= RANK[classifyImpact(path)]) return;
    const effect = applySignal(edge, signal, context);
    const outcome = describeOutcome(effect, path);
    if (effect.onlyLists && !path.doubt && !outcomes.has(to))
      outcomes.set(to, { ...outcome, onlyLists: true, via: path.hop });
    if (outcome.impact === 'cleared' && effect.flows.length === 0) return;
    const isCode = to.node.code !== undefined;
    const isProven = isReached(outcome) && !path.hasCodeDoubt && (!isCode || effect.usage !== undefined);
    const isBroken = isProven && !onlyPassesOn(to) && (effect.fails === true || readsFromOutside(to));
    const isBelowBroken = path.isBelowBroken && isReached(outcome);
    const isFixed = path.isBelowFailure === true || (effect.fails === true && context.isFixable(to));
    const merged = mergeImpacts(outcomes.get(to), {
      broken: isBroken ? 'itself' : isBelowBroken ? 'below' : undefined,
      staysBroken: (isBroken || isBelowBroken === true) && !isFixed,
      willFail: (effect.fails && outcome.impact === 'affected') || undefined,
      ...outcome,
      ...effect.evidence,
    });
    if (merged.impact !== 'cleared') outcomes.set(to, merged);
    for (const flow of effect.flows) {
      leave(to, flow, {
        hop: path.hop,
        shieldedBy: path.shieldedBy,
        doubt: path.doubt ?? below(to, flow, effect),
        hasCodeDoubt: path.hasCodeDoubt === true || (isCode && flow.doubt !== undefined),
        isBelowBroken: path.isBelowBroken === true || isBroken,
        isBelowFailure: isFixed,
      });
    }
  }

  function leave(from: Vertex, { signal, only }: SignalFlow, path: SignalPath): void {
    const { id } = from.before ?? from;
    // A node that only passes a payload on is not asked, so it is neither a step of the evidence nor a shield.
    const isSilent = onlyPassesOn(from) || signal.kind === 'payload';
    const pending: PendingSignal = {
      doubt: path.doubt,
      hasCodeDoubt: path.hasCodeDoubt,
      isBelowBroken: path.isBelowBroken,
      isBelowFailure: path.isBelowFailure,
      signal,
      edges: only === undefined ? from.consumers : from.consumers.filter(({ to }) => to.id === only),
      shieldedBy: path.shieldedBy ?? (!isSilent && context.shields(from, signal) ? id : undefined),
      hop: isSilent ? path.hop : makeHop(id, signal),
    };
    const ranks = sent.get(from) ?? new Map<string, number>();
    const [key, rank] = [sentKey(signal, path) + (only ?? ''), RANK[classifyImpact(pending)]];
    if ((ranks.get(key) ?? 0) >= rank) return;
    sent.set(from, ranks.set(key, rank));
    queue.push(pending);
    announce(pending);
  }

  function announce({ signal, edges }: PendingSignal): void {
    if (signal.kind !== 'column') return;
    for (const { to } of edges) {
      if (to.node.code && !['whole', 'whole!', 'whole!!'].some((key) => sent.get(to)?.has(key)))
        context.anticipate(to);
    }
  }

  queue.forEach(announce);
  for (const pending of queue) for (const edge of pending.edges) arrive(edge, pending);
  return outcomes;
}

/** The stronger evidence stands, and a node that any path breaks stays broken. */
function mergeImpacts(known: NodeImpact | undefined, next: NodeImpact): NodeImpact {
  if (!known) return next;
  const isNewlyBroken = next.broken === 'itself' && known.broken !== 'itself';
  const isStronger =
    RANK[next.impact] > RANK[known.impact] || (isNewlyBroken && next.impact === known.impact);
  return {
    ...(isStronger ? next : known),
    ...(next.impact === known.impact && mergeEvidence(known, next)),
    broken: isNewlyBroken ? 'itself' : (known.broken ?? next.broken),
    staysBroken: known.staysBroken === true || next.staysBroken,
    willFail: known.willFail ?? next.willFail,
  };
}

function mergeEvidence(one: Evidence, other: Evidence): Evidence {
  const all = [...(one.places ?? []), ...(other.places ?? [])];
  const places = [...new Map(all.map((place) => [JSON.stringify(place), place])).values()];
  const lastRun = [one.lastRun, other.lastRun].filter(Boolean).sort().at(-1);
  return { ...(places.length > 0 && { places }), ...(lastRun && { lastRun }) };
}

function sentKey(signal: Signal, { isBelowBroken, isBelowFailure }: SignalPath): string {
  return signalKey(signal) + (isBelowFailure ? '!!' : isBelowBroken ? '!' : '');
}

export function applySignal(edge: Edge, signal: Signal, context: Pick<TraceContext, 'effectOn'>): Effect {
  const { to, readCode } = edge;
  if (readCode) return signal.kind === 'whole' || signal.kind === 'column' ? readCode(signal) : NO_EFFECT;
  if (signal.kind !== 'whole' && to.node.code) return context.effectOn(edge, signal);
  if (signal.kind !== 'whole' && signal.kind !== 'column') return NO_EFFECT;
  const effect =
    signal.kind === 'whole'
      ? reachesAllConsumers([])
      : (edge.follow?.(signal.column, signal.harm) ??
        uncertain({ reason: 'nothing shows which columns it uses' }));
  if (onlyPassesOn(to)) return { ...effect, flows: withHarm(effect.flows, signal.harm) };
  return signal.harm === 'missing' && effect.usage ? { ...effect, fails: true } : effect;
}

function classifyImpact({ doubt, shieldedBy }: Omit<SignalPath, 'hop'>): NodeImpact['impact'] {
  if (shieldedBy !== undefined) return 'shielded';
  return doubt ? 'possible' : 'affected';
}

function describeOutcome({ usage, doubt: own }: Effect, path: SignalPath): NodeImpact {
  if (!usage && !own) return { impact: 'cleared' };
  const doubt = usage ? path.doubt : own;
  const impact = classifyImpact({ shieldedBy: path.shieldedBy, doubt });
  const via = usage?.length ? { from: path.hop.from, column: path.hop.column, usage } : path.hop;
  return impact === 'shielded' ? { impact, shieldedBy: path.shieldedBy, via } : { impact, ...doubt, via };
}

function makeHop(from: string, signal: Signal): Hop {
  return signal.kind === 'column' ? { from, column: signal.column.join('.') } : { from };
}

/** A flow's doubt, as those below are told. */
function below({ node }: Vertex, { doubt }: SignalFlow, effect: Effect): Doubt | undefined {
  if (!doubt || doubt.reason !== effect.doubt?.reason) return doubt;
  return {
    ...doubt,
    reason: `it is downstream of ${quote(displayName(node))}, which is in doubt: ${doubt.reason}`,
  };
}
