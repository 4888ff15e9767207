import type { Node, Project } from '../../model/project.js';
import { addTo } from '../../support/maps.js';
import { pairBy, type Pairing } from '../common/pairing.js';
import { listLooseNames, onlyLetters, readRelation, type ReadContract } from './read.js';

type PairingKey = (reading: ReadContract) => string | undefined;

/** Pairs by place and name, then by name wherever the file went, then by whatever else is left of it. */
export function pairReadings(
  base: ReadContract[],
  head: ReadContract[],
  findFile: (reading: ReadContract) => string,
): Pairing<ReadContract> {
  const keys: PairingKey[] = [
    (it) => `${findFile(it)} ${it.fullName}`,
    (it) => it.digest && `${it.digest} ${it.fullName}`,
    (it) => `${findFile(it)} ${it.name}`,
    (it) => it.fullName,
    (it) => it.identities[0],
    (it) => it.identities[1],
    (it) => it.identities[2],
    (it) => (it.sole ? findFile(it) : undefined),
    (it) => (it.sole ? it.schemaFile : undefined),
    (it) => (it.sole ? it.digest : undefined),
  ];
  const inOneFormat = keys.map((key) => (it: ReadContract) => key(it) && `${it.format} ${key(it)}`);
  return pairBy(base, head, ...inOneFormat);
}

/** The head takes the base's id, so an id outlives a move or a rename. Namesakes are told apart by their files. */
export function assignIds({ pairs, removed, added }: Pairing<ReadContract>): Map<ReadContract, string> {
  const ids = new Map<ReadContract, string>();
  const counts = new Map<string, number>();
  for (const readings of [[...pairs.map(([before]) => before), ...removed], added]) {
    for (const { fullName } of readings) counts.set(fullName, (counts.get(fullName) ?? 0) + 1);
    for (const reading of readings) {
      const suffix = counts.get(reading.fullName) === 1 ? '' : `@${reading.source.path}`;
      ids.set(reading, `contract.${reading.fullName}${suffix}`);
    }
  }
  for (const [before, after] of pairs) ids.set(after, ids.get(before) ?? '');
  return ids;
}

export function toProject(readings: ReadContract[], ids: Map<ReadContract, string>): Project {
  const feeds = listFeeds(readings);
  const nodes = readings.map((reading) => toNode(reading, ids.get(reading) ?? '', feeds.get(reading) ?? []));
  return { nodes: new Map(nodes.map((node) => [node.id, node])) };
}

function toNode(reading: ReadContract, id: string, feeds: string[]): Node {
  const { name, fullName, owners = [], source } = reading;
  return {
    id,
    kind: 'contract',
    name,
    package: fullName.endsWith(`.${name}`) ? fullName.slice(0, -name.length - 1) : undefined,
    file: source.path,
    owners: owners.length === 0 ? [] : [{ origin: 'contract', names: owners }],
    parents: [],
    dataset: {
      enforced: true,
      columns: reading.columns,
      constraints: [],
      contractFile: source.path,
      description: reading.description ?? '',
      meta: {},
      relation: readRelation(reading),
      version: reading.version,
      deprecationDate: reading.sunset?.date,
      feeds,
    },
  };
}

/** Of the datasets that one glob matches, a source is fed by those that bear its name, or failing that by all. */
function listFeeds(readings: ReadContract[]): Map<ReadContract, string[]> {
  const feeds = new Map<ReadContract, string[]>();
  for (const entry of new Set(readings.flatMap((reading) => reading.source.entries))) {
    const matched = readings.filter((reading) => reading.source.entries.includes(entry));
    for (const source of entry.feeds ?? []) {
      const table = onlyLetters(source.split('.').at(-1));
      const namesakes = matched.filter((it) => listLooseNames(it).includes(table));
      for (const reading of namesakes.length > 0 ? namesakes : matched) addTo(feeds, reading, source);
    }
  }
  return feeds;
}
