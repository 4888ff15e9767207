import { displayName } from '../../model/project.js';
import type { FailurePlace } from '../../model/failure.js';
import { checkQuery } from '../../sql/failures/check.js';
import type { CheckedQuery, Mistake } from '../../sql/failures/mistake.js';
import { checkSyntax } from '../../sql/failures/syntax.js';
import { identifyUse, listTypedUses } from '../../sql/failures/typed-uses.js';
import type { ColumnLookup, Query } from '../../sql/query.js';
import { tokenize } from '../../sql/tokens.js';
import { groupBy, once } from '../../support/maps.js';
import type { ModelAnalyzer } from '../analyzer/analyzer.js';
import type { SqlText } from '../analyzer/read.js';
import type { SqlPair } from '../pairing/sql-pair.js';
import { isEphemeral, type DbtNode } from '../project.js';

/** A mistake, with each place in the node's files where it is made. */
export interface PlacedMistake extends Omit<Mistake, 'span'> {
  places: FailurePlace[];
}

/** What the base's version of a node tells. */
export interface Past {
  isUseOld?: CheckedQuery['isUseOld'];
  hadCte: (name: string) => boolean;
}

export function mistakeKey({ kind, subject }: Pick<Mistake, 'kind' | 'subject'>): string {
  return `${kind} ${subject}`;
}

/** The mistakes in a node's own SQL that some run of dbt is sure to meet. */
export function checkCode(
  node: DbtNode,
  analyzer: ModelAnalyzer,
  listColumns = withOwnTable(node, analyzer),
  past?: Past,
): PlacedMistake[] {
  // A function's arguments look like columns.
  if (node.code?.language !== 'sql' || node.kind === 'function') return [];
  const { texts, ways, isSketch } = analyzer.readSql(node).runs();
  const found = texts.flatMap((text) => {
    const { sql, query } = text;
    const syntax = isSketch
      ? []
      : [
          ...checkSyntax(sql, analyzer.warehouse.dialect, query !== undefined),
          ...checkSemicolon(sql, node, analyzer),
        ];
    const mistakes =
      query && syntax.length === 0
        ? checkBound(query, node, analyzer, listColumns, past)
        : syntax.slice(0, 1);
    return mistakes.flatMap((mistake) =>
      mayBeMisrendered(mistake, text, analyzer) ? [] : { mistake, text },
    );
  });
  return [...groupBy(found, ({ mistake }) => mistakeKey(mistake)).values()].flatMap((same) => {
    const [first] = same;
    const isMet = ways().some((way) => way.every((sql) => same.some(({ text }) => text.sql === sql)));
    return first && isMet ? { ...first.mistake, places: listPlaces(same, node, analyzer) } : [];
  });
}

function checkSemicolon(sql: string, { kind, dataset }: DbtNode, { warehouse }: ModelAnalyzer): Mistake[] {
  const isBracketed =
    kind === 'model' && /^(table|view|incremental|ephemeral)$/.test(dataset?.materialization ?? '');
  if (!warehouse.dialect.refuses?.semicolon || !isBracketed || !sql.includes(';')) return [];
  const { text, start = 0 } = tokenize(sql, warehouse.dialect).findLast((it) => it.kind !== 'comment') ?? {};
  const message = 'A model cannot end in `;`, since dbt puts its query in brackets.';
  return text === ';' ? [{ kind: 'syntax', subject: '', span: { start, end: start + 1 }, message }] : [];
}

/** Where the manifest lacks the adapter's macros, dbt's defaults stand in for them, and may write other types. */
function mayBeMisrendered(
  { spans = [] }: Mistake,
  text: SqlText,
  { project, warehouse }: ModelAnalyzer,
): boolean {
  const isWritten = spans.some((span) => text.findOrigins(span).some(({ isLiteral }) => !isLiteral));
  return isWritten && !project.macros?.().some((macro) => macro.package === `dbt_${warehouse.name}`);
}

/** The uses of types that the base has too are as good as they were, unless a parent's types have changed. */
export function readPast(node: DbtNode, before: DbtNode | undefined, sql: SqlPair): Past | undefined {
  if (!before?.code) return undefined;
  const ids = once(() => {
    const listColumns = withOwnTable(before, sql.base);
    const queries = sql.base
      .readSql(before)
      .runs()
      .texts.flatMap(({ query }) => (query && sql.base.boundWith(before, query, listColumns)) ?? []);
    return new Set(queries.flatMap((bound) => listTypedUses(bound).map((use) => identifyUse(use, bound))));
  });
  return {
    isUseOld: sql.touched(node.id)?.hasRetypedInput ? undefined : (id) => ids().has(id),
    hadCte: (name) =>
      sql.base
        .readSql(before)
        .variants.some(
          ({ query }) => query.cteNames.includes(name) && !query.strayTables.some((it) => it.name === name),
        ),
  };
}

/** The next run after a build from nothing finds the model's own columns in its table. */
export function withOwnTable(node: DbtNode, analyzer: ModelAnalyzer): ColumnLookup {
  const isIncremental = node.dataset?.materialization === 'incremental';
  return isIncremental ? analyzer.listColumns : analyzer.findInputs(node);
}

function checkBound(
  query: Query,
  node: DbtNode,
  analyzer: ModelAnalyzer,
  listColumns: ColumnLookup,
  past: Past | undefined,
): Mistake[] {
  const bound = analyzer.boundWith(node, query, listColumns);
  const { nodes } = analyzer.project;
  const nameTable = (id: string): string => {
    const table = nodes.get(id);
    return table ? displayName(table) : id;
  };
  const mayHaveKey = (id: string): boolean => {
    const table = nodes.get(id);
    const isDeclared = table?.dataset?.constraints.some(({ kind }) => kind === 'primary_key');
    return !table?.code || isDeclared === true || analyzer.settings(table).hooks.length > 0;
  };
  const isStored = node.dataset !== undefined && !isEphemeral(node);
  // A hook or a header may make a temporary table.
  const isNoTable = (name: string): boolean =>
    !/\bcreate\b|sql_header/i.test(
      analyzer
        .settings(node)
        .hooks.map(({ sql }) => sql)
        .join() + analyzer.readSql(node).raw,
    ) &&
    (analyzer.warehouse.dialect.refuses?.bareTables === true ||
      (past?.hadCte(name) === true &&
        ![...nodes.values()].some(({ dataset }) => dataset?.relation?.name.toLowerCase() === name)));
  const isUseOld = past?.isUseOld;
  return bound ? checkQuery({ query, bound, nameTable, mayHaveKey, isStored, isNoTable, isUseOld }) : [];
}

function listPlaces(
  found: { mistake: Mistake; text: SqlText }[],
  node: DbtNode,
  analyzer: ModelAnalyzer,
): FailurePlace[] {
  const places = found.flatMap(
    ({ mistake: { span }, text }) => (span && analyzer.findPlace(node, text, span)) ?? [],
  );
  const distinct = new Map(
    places.map(({ file, line, column, lineText, inMacro }) => [
      `${line} ${column}`,
      { file, line, column, lineText, inMacro },
    ]),
  );
  const sorted = [...distinct.values()].sort((a, b) => a.line - b.line || a.column - b.column);
  return sorted.length > 0 || node.file === undefined ? sorted : [{ file: node.file }];
}
