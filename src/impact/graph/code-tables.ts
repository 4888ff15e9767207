import type { TableName } from '../../model/dataset.js';
import { splitParts, sameTable } from '../../model/names.js';
import { once } from '../../support/maps.js';
import { PLACEHOLDER } from '../../warehouses/warehouse.js';
import type { DatasetFinder } from './named.js';
import { findProduction } from './production.js';
import { isBuiltByDbt, meansSource, findTable, namesakeFinder, type TableMatch } from './tables.js';
import type { Graph, Vertex } from './vertex.js';

export interface CodeMatch extends TableMatch {
  /** The consumer uses the name that the table has only on the head. */
  followsMove?: boolean;
}

export type CodeTableFinder = (name: string | TableName, consumer: Vertex) => CodeMatch[];

/** What a placeholder profile calls its database. DuckDB's is in memory. */
const PLACEHOLDER_DATABASES = [PLACEHOLDER, 'memory'];

/** The datasets that code may mean by a name. Code has production's names, and a base that we built has a placeholder's. */
export function codeTableFinder(graph: Graph, findDatasets: DatasetFinder): CodeTableFinder {
  const own = [...graph.values()].filter(
    (it) => !it.outside && (isBuiltByDbt(it) || it.node.kind === 'source'),
  );
  const [findNamesakes, findHeadNamesakes] = [namesakeFinder(own), namesakeFinder(own, findHeadTable)];
  const fitting = (parts: string[]): Vertex[] =>
    findNamesakes(parts).filter((vertex) => fits(findTable(vertex), parts));
  const production = once(() => findProduction(graph, fitting));
  return (name, consumer) => {
    const parts = splitParts(name);
    const isCopy = (vertex: Vertex): boolean =>
      !sameTable(findTable(vertex), parts) && production().isCopy(vertex, parts, consumer);
    const exact = fitting(parts).filter((vertex) => !isCopy(vertex));
    const moved = findHeadNamesakes(parts).filter(
      (vertex) =>
        !isCopy(vertex) &&
        !exact.includes(vertex) &&
        [findHeadTable(vertex), [...findTable(vertex).slice(0, -1), ...parts.slice(-1)]].some((it) =>
          fits(it, parts),
        ),
    );
    const isAnotherTable = (vertex: Vertex): boolean =>
      exact.some((it) => isBuiltByDbt(it) || meansSource(parts, it, vertex)) ||
      moved.includes(vertex) ||
      isCopy(vertex) ||
      production().isElsewhere(vertex, parts);
    const others = findDatasets({ target: name, certain: false }, { ...consumer, outside: true }).filter(
      ({ vertex, doubt }) =>
        !exact.includes(vertex) && !(doubt && isBuiltByDbt(vertex) && isAnotherTable(vertex)),
    );
    const isFilled = (vertex: Vertex): boolean => isBuiltByDbt(vertex) || vertex.inputs.length > 0;
    return [
      ...exact.filter(isFilled).map((vertex) => ({ vertex })),
      ...moved.filter(isBuiltByDbt).map((vertex) => ({ vertex, followsMove: true })),
      ...others,
    ];
  };
}

/** Nothing for a node that is not on both sides. */
function findHeadTable({ node, before }: Vertex): string[] {
  return before && node.dataset?.relation ? splitParts(node.dataset.relation) : [];
}

/** Whether a name with a schema is that table's. dbt puts a model's own schema after the target's: `placeholder_marts`. */
function fits(table: string[], written: string[]): boolean {
  const [name, schema = '', database = ''] = table.toReversed();
  const writtenSchema = written.at(-2);
  if (writtenSchema === undefined || table.length < 2) return false;
  const ending = schema.startsWith(`${PLACEHOLDER}_`) ? schema.slice(PLACEHOLDER.length) : undefined;
  const inProduction = ending !== undefined && `_${writtenSchema}`.endsWith(ending) ? writtenSchema : schema;
  const known = [PLACEHOLDER_DATABASES.includes(database) ? '' : database, inProduction, name ?? ''];
  return sameTable(known.filter(Boolean), written);
}
