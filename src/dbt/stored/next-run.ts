import { isDeepStrictEqual } from 'node:util';
import { mentions } from '../../model/names.js';
import type { Value } from '../../sql/bind/bound.js';
import { findTableColumn } from '../../sql/outputs.js';
import { once, remembered } from '../../support/maps.js';
import { DBT_STORED } from '../../warehouses/stored.js';
import { textsIn } from '../analyzer/config.js';
import type { ModelAnalyzer } from '../analyzer/analyzer.js';
import { checkCode, type PlacedMistake } from '../failures/code.js';
import { checkSettings } from '../failures/settings.js';
import { findMoves } from '../pairing/moves.js';
import { pairInferred } from '../pairing/inferred.js';
import type { ProjectPair } from '../pairing/projects.js';
import type { SqlPair } from '../pairing/sql-pair.js';
import { isEphemeral, type DbtNode } from '../project.js';
import { isModel } from '../versions.js';
import { aboutEach, OUTCOMES, type RunEffect } from './effect.js';
import { ColumnValues } from './formulas.js';
import { runIncremental } from './incremental.js';
import { isSeedOverView, runSeed } from './seed.js';
import { compareShapes } from './shape.js';
import { runSnapshot } from './snapshot.js';
import { readConfig, type StoredTable } from './table.js';

/** Gives what the head's next ordinary run does to a table that the base built, worst first. */
export function runPredictor(projects: ProjectPair): (base: DbtNode, head: DbtNode) => RunEffect[] {
  const values = new ColumnValues(projects.sql);
  const effects = new Map<DbtNode, RunEffect[]>();
  return (base, head) => {
    // Tables below it will ask, when its query is no longer at hand.
    values.isRecomputed(head.id);
    return keepsTable(base, head)
      ? remembered(effects, head, () => predictRun(base, head, projects, values))
      : [];
  };
}

/** Whether the head's next run meets what the base made. An incremental model replaces a view. */
function keepsTable(base: DbtNode, head: DbtNode): boolean {
  if (head.kind === 'seed' || head.kind === 'snapshot') return !isEphemeral(base);
  return (
    head.dataset?.materialization === 'incremental' &&
    /^(incremental|table)$/.test(base.dataset?.materialization ?? '')
  );
}

function predictRun(base: DbtNode, head: DbtNode, projects: ProjectPair, values: ColumnValues): RunEffect[] {
  const { sql, warehouse } = projects;
  const mayBeRecomputed = Boolean(head.dataset?.uniqueKey?.length) && values.isRecomputed(head.id);
  if (!sql.touched(head.id) && !mayBeRecomputed && !sql.head.edits?.mayDiffer(head)) return [];
  const [before, after] = [readConfig(base, sql.base.project), readConfig(head, sql.head.project)];
  const isMoved =
    isModel(base) && isModel(head) && findMoves(pairInferred(base, head, projects), projects).length > 0;
  if (isMoved) return [];
  if (base.kind !== head.kind && (head.kind === 'snapshot' || isSeedOverView(base, head))) {
    const relation = base.dataset?.materialization === 'view' ? 'view' : 'table';
    return aboutEach('fails', [head.kind], () => [
      `The next run fails: it has become a ${head.kind}, and dbt does not replace the ${relation} that has its name`,
      `drop or rename the ${relation}`,
    ]);
  }
  if (after.full_refresh === true && head.kind !== 'snapshot') return [];
  const stored = warehouse.stored ?? DBT_STORED;
  const readBack = once(() => listReadBack(head, sql.head));
  const table: StoredTable = {
    ...compareShapes(base, head, sql),
    // Settings that differ with no edit are those of another target.
    before: isOwnEdit(base, head, projects) ? before : after,
    after,
    warehouse,
    stored,
    isReadBack: (column) => readBack().includes(column),
    isRequired: (column) => !warehouse.unenforced.includes('not_null') && hasNotNull(base, column),
    compareValues: (from, to) => values.compare(base, from, head, to),
    isRecomputed: (column) => mayBeRecomputed && values.compare(base, column, head) === 'other',
  };
  // What also fails when it is built from nothing is a failure, and no refresh would help.
  const isLost = ({ column, subject }: PlacedMistake): boolean => table.lost.includes(column ?? subject);
  if (table.lost.length > 0 && checkSettings(head, sql.head).some(isLost)) return [];
  if (table.lost.some(table.isReadBack) && checkCode(head, sql.head).some(isLost)) return [];
  const effects = head.seed
    ? runSeed(base, head, after, sql, stored)
    : (head.kind === 'snapshot' ? runSnapshot : runIncremental)(table);
  return effects.sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
}

function hasNotNull({ dataset }: DbtNode, column: string): boolean {
  const constraints = dataset?.enforced ? dataset.constraints : [];
  return constraints.some(({ kind, columns }) => kind === 'not_null' && mentions(columns.join(), column));
}

/** The columns that a model's query reads from `this`. Where it is also in scope, an outer table's column comes second. */
function listReadBack(node: DbtNode, analyzer: ModelAnalyzer): string[] {
  const queries = node.code ? analyzer.readSql(node).variants.map(({ query }) => query) : [];
  return queries
    .flatMap((query) => (query.tables.includes(node.id) && analyzer.boundWith(node, query)?.references) || [])
    .flatMap(({ target }) => {
      const [nearest, ...others] = target.kind === 'either' ? target.values : [target];
      const column = others.every(isOfOuterQuery) ? findTableColumn(nearest) : undefined;
      return column?.table === node.id ? column.name : [];
    });
}

function isOfOuterQuery(value: Value): boolean {
  return value.kind === 'passed' && (value.through.kind === 'outer query' || isOfOuterQuery(value.value));
}

/** Whether the pull request edits a node's own file, YAML entry or config. A macro or a var is not its own. */
export function isOwnEdit(base: DbtNode, head: DbtNode, projects: ProjectPair): boolean {
  if (base === head) return false;
  if (head.seed || base.code?.digest !== head.code?.digest) return true;
  const [before, after] = [base, head].map(({ dataset }) => [
    dataset?.columns,
    dataset?.constraints,
    dataset?.description,
  ]);
  // What dbt resolves also differs with its version and the target, and what it leaves unrendered with its version.
  const [written, rewritten] = [
    projects.base.project.entries?.().get(base.id),
    projects.head.project.entries?.().get(head.id),
  ].map((read) => read?.().unrendered_config);
  const isReconfigured =
    base.code?.settingsDigest !== head.code?.settingsDigest &&
    (written === undefined || !isDeepStrictEqual(written, rewritten));
  return isReconfigured || !isDeepStrictEqual(before, after);
}

/** The edits that changed the columns which it reads, or else all of those above it. */
export function listEditedAbove(node: DbtNode, sql: SqlPair): DbtNode[] {
  const { nodes } = sql.head.project;
  const causes = sql.touched(node.id)?.causes;
  const ids = new Set(causes?.size ? causes : node.parents);
  if (!causes?.size) for (const id of ids) for (const parent of nodes.get(id)?.parents ?? []) ids.add(parent);
  return [...ids]
    .sort()
    .flatMap((id) => nodes.get(id) ?? [])
    .filter((each) => causes?.has(each.id) || sql.isEdited(each));
}

/** Whether a node of the head names this column of a table, also where a `*` has carried it further. */
export function isNamedBelow(table: DbtNode, column: string, { head, children }: SqlPair): boolean {
  const carriers = new Set([table]);
  for (const { id } of carriers) {
    for (const child of children().get(id) ?? []) {
      if (mentions(textsIn([child.listedColumns, child.semantic]).join(' '), column)) return true;
      for (const { query } of child.code ? head.readSql(child).variants : []) {
        const use = query.dependenceOn(id, [column], head.findInputs(child));
        if (use.kind === 'used' && use.isNamed) return true;
        if (use.kind === 'used' && use.outputs.some(([name]) => name === column)) carriers.add(child);
      }
    }
  }
  return false;
}
