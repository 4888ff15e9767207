import { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import type { DbtProject } from '../dbt/project.js';
import { isLatest, versionlessKey } from '../dbt/versions.js';
import type { Change, Reach, Side } from '../model/change.js';
import type { Consumer } from '../model/consumer.js';
import { NODE_KINDS } from '../model/project.js';
import { addTo, cached, groupBy, once, remembered } from '../support/maps.js';
import { WHOLE, type Signal } from './effect.js';
import { baseGraph, headGraph } from './graph/build.js';
import { onlyPassesOn, type Graph, type Vertex, type World } from './graph/vertex.js';
import { modelEffect } from './model-effect.js';
import { propagate, RANK, type NodeImpact } from './propagate.js';
import { touchedReaders } from './readers.js';
import { withColumnsRestored } from './restore.js';

export interface Traced {
  change: Change;
  consumers: Consumer[];
}

/** Finds what each change means for every node downstream of it. */
export function traceChanges(changes: Change[], world: World, stopAtContracts: boolean): Traced[] {
  const tracer = once(() => new Tracer(changes, world, stopAtContracts));
  const trace = (change: Change, sides: Side[]): Consumer[] => tracer().consumersOf(change, sides);
  return changes.map((change) => {
    if (change.reach.readers === 'none') return { change, consumers: [] };
    const { ifStillRead, ...retirement } = change;
    const remaining = ifStillRead ? trace(change, ['head']) : [];
    if (remaining.some((consumer) => consumer.impact === 'affected')) {
      return { change: { ...retirement, ...ifStillRead }, consumers: provenOnly(remaining) };
    }
    return { change, consumers: change.severity === 'info' ? [] : trace(change, ['base', 'head']) };
  });
}

/** Those who had their notice are asked again only on proof. */
function provenOnly(consumers: Consumer[]): Consumer[] {
  const affected = new Set(consumers.filter((it) => it.impact === 'affected').map((it) => it.node.id));
  return consumers.filter(
    ({ impact, shieldedBy }) =>
      impact !== 'possible' && (shieldedBy === undefined || affected.has(shieldedBy)),
  );
}

class Tracer {
  private readonly graphs: Record<Side, Graph>;
  private readonly analyzers: Record<Side, (project: DbtProject) => ModelAnalyzer>;
  /** Each node of the base as the head has it. */
  private readonly after = new Map<Vertex, Vertex>();
  private readonly latest: Map<string, Vertex[]>;
  private readonly traced = new Map<string, Consumer[]>();

  constructor(
    changes: Change[],
    world: World,
    private readonly stopAtContracts: boolean,
  ) {
    const base = baseGraph(world);
    const head = headGraph(world, base);
    for (const vertex of head.values()) if (vertex.before) this.after.set(vertex.before, vertex);
    this.latest = groupBy(head.values(), ({ node, outside, removed }) =>
      !outside && !removed && isLatest(node) ? versionlessKey(node) : undefined,
    );
    this.graphs = { base, head };
    const changed = new Map<string, string[]>();
    for (const change of changes) {
      const id = this.originOf(change, 'head')?.id;
      for (const [name] of change.reach.columns ?? []) if (id && name) addTo(changed, id, name);
    }
    const { models } = world;
    this.analyzers = {
      base: analyzersAround(models.base),
      head: analyzersAround(withColumnsRestored(changed, models.base, models.head), (project) =>
        this.analyzers.base(project),
      ),
    };
  }

  consumersOf(change: Change, sides: Side[]): Consumer[] {
    const key = JSON.stringify([change.dataset, change.headDataset, change.reach, sides]);
    return remembered(this.traced, key, () => this.trace(change, sides));
  }

  private trace(change: Change, sides: Side[]): Consumer[] {
    const worst = new Map<Vertex, NodeImpact>();
    for (const side of sides) {
      const origin = this.originOf(change, side);
      if (!origin) continue;
      const outcomes = this.spreadFrom(origin, change, side);
      for (const vertex of downstreamOf(origin)) {
        const outcome = outcomes.get(vertex) ?? { impact: 'cleared' };
        const same = vertex.before ?? vertex;
        const known = worst.get(same);
        if (!known || RANK[outcome.impact] > RANK[known.impact]) worst.set(same, outcome);
      }
    }
    return [...worst]
      .filter(([{ id }]) => id !== change.dataset)
      .map(([vertex, outcome]): Consumer => {
        const node = vertex.id === vertex.node.id ? vertex.node : { ...vertex.node, id: vertex.id };
        return { node, onBase: this.graphs.base.get(vertex.id) === vertex, ...outcome };
      })
      .sort(inOrder);
  }

  private originOf({ dataset, headDataset, reach }: Change, side: Side): Vertex | undefined {
    const before = this.graphs.base.get(dataset);
    if (side === 'base') return before;
    // On the head, whoever is not pinned reads the new latest version.
    const latest =
      before && reach.readers === 'unpinned' && this.latest.get(versionlessKey(before.node))?.[0];
    return latest || (this.graphs.head.get(headDataset ?? dataset) ?? (before && this.after.get(before)));
  }

  private spreadFrom(origin: Vertex, { dataset, reach }: Change, side: Side): Map<Vertex, NodeImpact> {
    const onHead = (vertex: Vertex): Vertex | undefined =>
      side === 'head' ? vertex : this.after.get(vertex);
    const isEnforced = (vertex: Vertex | undefined): boolean =>
      vertex?.node.dataset?.enforced === true && !vertex.removed;
    const mayShield = this.stopAtContracts && reach.shieldable;
    const edges = touchedReaders(origin, reach.readers, (vertex) => onHead(vertex)?.node);
    return propagate(
      { id: dataset, vertex: origin, edges, signals: signalsOf(reach) },
      {
        effectOn: ({ from, to, parent = '' }, signal) =>
          modelEffect(
            this.analyzers[side](to.project),
            to.node,
            to.project.nodes.get(parent) ?? from.node,
            signal,
          ),
        anticipate: ({ node, project }) => this.analyzers[side](project).anticipate(node),
        shields: (vertex) => mayShield && isEnforced(onHead(vertex)) && isEnforced(onHead(vertex)?.before),
      },
    );
  }
}

function signalsOf({ columns }: Reach): Signal[] {
  return columns?.length ? columns.map((column) => ({ kind: 'column', column })) : [WHOLE];
}

function downstreamOf(origin: Vertex): Vertex[] {
  const seen = new Set([origin]);
  for (const vertex of seen) for (const { to } of vertex.readers) seen.add(to);
  return [...seen].filter((vertex) => vertex !== origin && !onlyPassesOn(vertex));
}

function inOrder(a: Consumer, b: Consumer): number {
  const kind = ({ node }: Consumer): number => NODE_KINDS.indexOf(node.kind);
  return RANK[b.impact] - RANK[a.impact] || kind(a) - kind(b) || (a.node.id < b.node.id ? -1 : 1);
}

/** Our own project's analyzer, and one for each project that reads it. */
function analyzersAround(
  upstream: ModelAnalyzer,
  earlier?: (project: DbtProject) => ModelAnalyzer,
): (project: DbtProject) => ModelAnalyzer {
  return cached((project) =>
    project === upstream.project
      ? upstream
      : new ModelAnalyzer(project, upstream.parser, { upstream, earlier: earlier?.(project) }),
  );
}
