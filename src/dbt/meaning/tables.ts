import type { Side } from '../../model/change.js';
import type { SideTables } from '../../sql/meaning/compare.js';
import { cached } from '../../support/maps.js';
import { ModelAnalyzer } from '../analyzer/analyzer.js';
import type { ProjectPair } from '../pairing/projects.js';
import { SqlPair } from '../pairing/sql-pair.js';
import type { DbtNode, DbtProject } from '../project.js';
import { runSettings } from './text.js';

/** More would cost time, and a step seldom moves further. */
const MOST_INLINED = 25;

/** The tables that one model reads on each side. Those in `inlined` are seen through, like CTEs. */
export function sideTables(
  base: DbtNode,
  head: DbtNode,
  projects: ProjectPair,
  inlined = new Set<string>(),
): Record<Side, SideTables> {
  const { sql } = projects;
  const hasNewNames =
    inlined.size > 0 ||
    [head.id, ...head.parents].some((id) => keyOnHead(id, sql) !== id || sql.formerNames(id).size > 0);
  const side = (analyzer: ModelAnalyzer, consumer: DbtNode, isHead: boolean): SideTables => {
    const { nodes } = analyzer.project;
    const tables: SideTables = {
      listColumns: analyzer.findInputs(consumer),
      tableKey: isHead && hasNewNames ? (id) => keyOnHead(id, sql) : undefined,
      formerName: isHead && hasNewNames ? (id, column) => sql.formerNames(id).get(column) : undefined,
      inline: cached((id) => {
        const node = inlined.has(id) ? nodes.get(id) : undefined;
        const model =
          node?.kind === 'model' && node.code && id !== consumer.id ? analyzer.readSql(node) : undefined;
        const [only, other] = model?.rendered() ?? [];
        const isPlain =
          node &&
          only &&
          !other &&
          !only.query.tables.includes(id) &&
          runSettings(node, isHead ? projects.head : projects.base).length === 0;
        return isPlain ? only.query.bind(tables, true) : undefined;
      }),
    };
    return tables;
  };
  return { base: side(sql.base, base, false), head: side(sql.head, head, true) };
}

/** A table's id on the base, unless it is a source that now names another table. */
export function keyOnHead(id: string, sql: SqlPair): string {
  const node = sql.head.project.nodes.get(id);
  if (sql.head.edits?.isRepointed(id)) return `${id} ${node?.dataset?.relation?.name ?? ''}`;
  return (node && sql.findPredecessor(node)?.id) ?? id;
}

/** The nearest models upstream that a step may have moved into or out of: those that differ, or that only one side reads. */
export function modelsToInline(base: DbtNode, head: DbtNode, { sql }: ProjectPair): Set<string> {
  const [before, after] = [ancestorIds(base, sql.base.project), ancestorIds(head, sql.head.project)];
  const inlined = new Set<string>();
  const pending = new Set([...base.parents, ...head.parents].sort());
  for (const id of pending) {
    const isSettled = before.has(id) && after.has(id) && !sql.touched(id);
    const versions = [sql.base, sql.head].flatMap(({ project }) => project.nodes.get(id) ?? []);
    if (isSettled || inlined.size === MOST_INLINED || !versions.some(({ kind }) => kind === 'model'))
      continue;
    inlined.add(id);
    for (const parent of versions.flatMap(({ parents }) => parents).sort()) pending.add(parent);
  }
  return inlined;
}

function ancestorIds({ parents }: DbtNode, { nodes }: DbtProject): Set<string> {
  const ids = new Set(parents);
  for (const id of ids) for (const parent of nodes.get(id)?.parents ?? []) ids.add(parent);
  return ids;
}
