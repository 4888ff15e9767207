import { findPointer } from '../../dbt/pointers.js';
import { isEphemeral } from '../../dbt/project.js';
import type { Doubt } from '../../model/consumer.js';
import type { TableName } from '../../model/dataset.js';
import { splitParts, sameTable } from '../../model/names.js';
import { groupBy, once } from '../../support/maps.js';
import type { Graph, Vertex } from './vertex.js';

export interface TableMatch {
  vertex: Vertex;
  doubt?: Doubt;
  /** It is matched by the view that follows its model's latest version. */
  unpinned?: boolean;
}

/** The datasets that a consumer may mean by a table's name. */
export type TableFinder = (name: string | TableName, consumer: Vertex) => TableMatch[];

/** The vertices whose table's name ends in the same part as this one. */
type NamesakeFinder = (parts: string[]) => Vertex[];

const BY_NAME_ALONE: Doubt = { reason: "the table's name matches, but its schema is missing or differs" };

export function tableFinder(graph: Graph, productionNames: boolean | undefined): TableFinder {
  const vertices = [...graph.values()];
  const findNamesakes = namesakeFinder(vertices);
  const hasProductionNames = once(() => productionNames ?? looksLikeProduction(vertices, findNamesakes));
  const byPointer = groupBy(vertices, ({ node, project }) => findPointer(node, project)?.key);
  const findPointers = (parts: string[], consumer: Vertex): TableMatch[] =>
    (byPointer.get(parts.at(-1) ?? '') ?? []).flatMap((vertex) => {
      const isExact = parts.length > 1 && sameTable(findTable(vertex).slice(0, -1), parts.slice(0, -1));
      const mayMatch = parts.length === 1 || (consumer.outside && !hasProductionNames());
      if (vertex === consumer || !(isExact || mayMatch)) return [];
      return { vertex, unpinned: true, doubt: isExact ? undefined : BY_NAME_ALONE };
    });
  const findTables = (parts: string[], consumer: Vertex): TableMatch[] => {
    const namesakes = findNamesakes(parts).filter((vertex) => vertex !== consumer);
    const isExact = (vertex: Vertex): boolean => sameTable(findTable(vertex), parts);
    const built = namesakes.filter((vertex) => vertex.node.kind !== 'source');
    const isAnotherTable = (model: Vertex): boolean =>
      (parts.length > 1 && built.some((vertex) => isBuiltByDbt(vertex) && isExact(vertex))) ||
      namesakes.some(
        (it) => !it.outside && it.node.kind === 'source' && isExact(it) && meansSource(parts, it, model),
      );
    return built.flatMap((vertex): TableMatch[] => {
      const isVague =
        vertex.node.kind !== 'contract' && Math.min(parts.length, findTable(vertex).length) === 1;
      if (isExact(vertex)) return [{ vertex, doubt: isVague ? BY_NAME_ALONE : undefined }];
      // A removed model belongs to the base's copy of the consumer's project.
      const isOwnProject = !consumer.outside && vertex.project.name === consumer.project.name;
      // Where either was built under another target, only the table's own name can match.
      const mayDiffer = isBuiltByDbt(vertex)
        ? !vertex.outside && !isOwnProject && !isAnotherTable(vertex)
        : vertex.node.kind === 'contract' && !consumer.outside;
      return mayDiffer && !hasProductionNames() ? [{ vertex, doubt: BY_NAME_ALONE }] : [];
    });
  };
  return (name, consumer) => {
    const parts = splitParts(name);
    return [...findTables(parts, consumer), ...findPointers(parts, consumer)];
  };
}

export function namesakeFinder(vertices: Vertex[], findName = findTable): NamesakeFinder {
  const byName = once(() => groupBy(vertices, (vertex) => findName(vertex).at(-1)));
  return (parts) => byName().get(parts.at(-1) ?? '') ?? [];
}

/** The parts of its table's name. The base's, since the head is seldom built under production's target. */
export function findTable(vertex: Vertex): string[] {
  const first = vertex.before ?? vertex;
  const { node } = first;
  return (first.tableParts ??= splitParts((!isEphemeral(node) && node.dataset?.relation) || ''));
}

export function isBuiltByDbt({ node }: Vertex): boolean {
  return node.kind === 'model' || node.kind === 'snapshot' || node.kind === 'seed';
}

/**
 * Whether a name that fits a source cannot be the model's too. With no database it can, if the two are in different
 * ones: production may have a schema of that name beside the model.
 */
export function meansSource(parts: string[], source: Vertex, model: Vertex): boolean {
  return parts.length > 2 || findTable(source).at(-3) === findTable(model).at(-3);
}

function looksLikeProduction(vertices: Vertex[], findNamesakes: NamesakeFinder): boolean {
  const isOurs = (vertex: Vertex): boolean => !vertex.outside && vertex.node.kind === 'model';
  const places = vertices.filter(isOurs).map((vertex) => joinPlace(findTable(vertex)));
  const placed = places.filter((place) => place !== '');
  if (placed.length > 0 && placed.every(saysProduction)) return true;
  return vertices
    .filter((vertex) => vertex.outside)
    .flatMap(tablesReadBy)
    .filter((parts) => parts.length > 1)
    .some((parts) => findNamesakes(parts).some((it) => isOurs(it) && sameTable(findTable(it), parts)));
}

export function joinPlace(table: string[]): string {
  return table.slice(0, -1).join('.');
}

/** `prod.dbt_pr_12` and `non_prod.sales` are not production, whatever they say. */
export function saysProduction(place: string): boolean {
  const words = place.split(/[^a-z]+/);
  const has = (...some: string[]): boolean => words.some((word) => some.includes(word));
  return has('prod', 'production', 'prd') && !has('ci', 'pr', 'dev', 'test', 'non', 'pre', 'dbt');
}

function tablesReadBy(vertex: Vertex): string[][] {
  const { kind, usage } = vertex.node;
  // Code, and above all a query log, also names the tables of developers and of CI.
  if (usage) return usage.reads.flatMap((read) => (read.code ? [] : [splitParts(read.target)]));
  return kind === 'source' && !vertex.written ? [findTable(vertex)] : [];
}
