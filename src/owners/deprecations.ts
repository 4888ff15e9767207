import type { World } from '../impact/graph/vertex.js';
import { traceChanges } from '../impact/trace.js';
import { isReached, summarizeNode } from '../model/analysis.js';
import type { Change } from '../model/change.js';
import type { Impact } from '../model/consumer.js';
import { daysBetween, readDate } from '../model/date.js';
import { displayName, type Node, type NodeKind } from '../model/project.js';
import { groupBy } from '../support/maps.js';
import type { Directory } from './directory.js';
import { ownersKey } from './handle.js';

/** An announced removal. `audit --format json` prints these keys. */
export interface Deprecation {
  dataset: string;
  name: string;
  field?: string;
  date: string;
  /** Negative once the date has passed. */
  daysLeft: number;
  readers: { owners: string[]; consumers: { id: string; kind: NodeKind; name: string; impact: Impact }[] }[];
}

export function listAnnounced({ dataset }: Node): { field?: string; date: string }[] {
  const announced = [
    { field: undefined, written: dataset?.deprecationDate },
    ...(dataset?.columns ?? []).map(({ name, meta }) => ({ field: name, written: meta.remove_after })),
  ];
  return announced.flatMap(({ field, written }) => {
    const { day } = readDate(written);
    return day === undefined ? [] : { field, date: day };
  });
}

/** The soonest first. Its readers are all that its removal would reach, with those that read it directly first. */
export function findDeprecations(world: World, directory: Directory, today: string): Deprecation[] {
  const { nodes, name } = world.models.base.project;
  const removals = [...nodes.values()]
    .filter((node) => node.package === name)
    .flatMap((node) =>
      listAnnounced(node).map(({ field, date }) => ({ node, field, date, change: imagineLoss(node, field) })),
    );
  const traced = new Map(
    traceChanges(
      removals.map(({ change }) => change),
      world,
      false,
    ).map((each) => [each.change, each.consumers]),
  );
  return removals
    .map(({ node, field, date, change }) => {
      const reached = (traced.get(change) ?? [])
        .filter(isReached)
        .sort((a, b) => Number(b.via?.from === node.id) - Number(a.via?.from === node.id))
        .map(({ node: reader, impact }) => ({
          owners: directory.findOwners(summarizeNode(reader)).owners,
          consumer: { id: reader.id, kind: reader.kind, name: displayName(reader), impact },
        }));
      const readers = [...groupBy(reached, ({ owners }) => ownersKey(owners)).values()].map((same) => ({
        owners: same[0]?.owners ?? [],
        consumers: same.map(({ consumer }) => consumer),
      }));
      return {
        dataset: node.id,
        name: displayName(node),
        field,
        date,
        daysLeft: daysBetween(today, date),
        readers,
      };
    })
    .sort((a, b) => a.daysLeft - b.daysLeft || a.dataset.localeCompare(b.dataset, 'en'));
}

function imagineLoss({ id }: Node, field: string | undefined): Change {
  return {
    rule: field ? 'column-removed' : 'model-removed',
    severity: 'breaking',
    dataset: id,
    field,
    message: 'It would be removed.',
    reach: { consumers: 'all', columns: field ? [field.split('.')] : undefined, shieldable: false },
  };
}
