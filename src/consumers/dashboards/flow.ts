import type { ColumnPath } from '../../model/change.js';
import { findMentions, folded, mentions, overlaps } from '../../model/names.js';
import { cached } from '../../support/maps.js';
import {
  mergeUses,
  statementsInTemplate,
  withTables,
  type SqlContext,
  type SqlUse,
  type Statement,
} from '../sql/statement.js';
import { splitTableKey, tableKey } from '../sql/table-names.js';
import { aroundField, OWN_TABLE } from '../views/definition.js';
import { passOn } from '../views/sources.js';
import type { Source, SourceUse } from './model.js';
import { join, slice, standIn, type Written } from './written.js';

/** A statement of a source, or one that stands for an expression. */
export interface WrittenStatement {
  written: Written;
  statement: Statement;
  /** Its tables, each with the name by which the statement knows it. */
  tables: [table: string, asWritten: string][];
}

export interface FoundUse extends SqlUse {
  /** The text that shows it. */
  at?: Written;
  /** It reaches the source as a whole, and so every use of that. */
  isOfRows?: boolean;
}

/** What can read a column without naming it: a `*`, or a placeholder. */
const READS_UNNAMED = /(?:\.|select|(?<!count)\()\s*\*|\{\{/i;

/** Follows a table or one of its columns through sources, to where they are used. SQL is parsed when first needed. */
export class Flow {
  /** Its tables include `OWN_TABLE`. */
  readonly expressionContext: SqlContext;

  constructor(private readonly context: SqlContext) {
    this.expressionContext = withTables(context, [OWN_TABLE]);
  }

  /** Those of the context's tables that it reads. */
  listTables(use: SourceUse): string[] {
    const inSubqueries = this.listSubqueries(use).flatMap(({ tables }) => tables.map(([table]) => table));
    return [...this.tablesBehind(use.source), ...inSubqueries.filter((table) => table !== OWN_TABLE)];
  }

  readonly readSource = cached((source: Source): WrittenStatement[] =>
    'sql' in source ? source.sql.flatMap((sql) => readStatements(sql, this.context, source.schema)) : [],
  );

  readonly readExpression = cached(({ sql, alias }: SourceUse): WrittenStatement[] => {
    if (!sql) return [];
    const [start, end] = aroundField(alias);
    return readStatements(join(standIn(start, sql), sql, standIn(end, sql)), this.expressionContext);
  });

  listSubqueries(use: SourceUse): WrittenStatement[] {
    const { text = '' } = use.sql ?? {};
    return /\bfrom\b/i.test(text) && this.context.tables.areIn(text) ? this.readExpression(use) : [];
  }

  /** What any use of a source comes to for a table, or for one of its columns. */
  useFinder(table: string, column?: ColumnPath): (use: SourceUse) => FoundUse | undefined {
    const useBySource = cached((source: Source): FoundUse | undefined => {
      if (!this.tablesBehind(source).includes(table)) return undefined;
      if ('table' in source)
        return { usage: [], isNamed: !column, outputs: column && [column], at: source.table };
      if ('sql' in source) return findInStatements(this.readSource(source), table, column);
      const use = merge(source.inputs.map(useBySource));
      const outputs = use?.outputs?.flatMap(([name = '', ...fields]) =>
        (source.rename?.(folded(name)) ?? [name]).map((output) => [output, ...fields]),
      );
      return use && { ...use, outputs };
    });
    return (use) => {
      const given = useBySource(use.source);
      const { column: name, sql } = use;
      const isOwn = given?.outputs?.some((output) => this.findOutputUse(use, output));
      const own = given && isOwn ? passOn(given, column, (it) => this.findOutputUse(use, it)) : undefined;
      const ofRows = given && (given.isNamed || !given.outputs) ? given : undefined;
      return merge([
        own && { ...own, at: sql ? findMention(sql, column?.[0]) : (name ?? use.at) },
        findInStatements(this.listSubqueries(use), table, column),
        ofRows && { ...ofRows, at: use.at ?? ofRows.at, isOfRows: true },
      ]);
    };
  }

  private findOutputUse(use: SourceUse, output: ColumnPath): SqlUse | undefined {
    const { column, sql, doubt, usage = 'named' } = use;
    if (doubt) return !column || overlaps(column.text, output) ? { doubt } : undefined;
    if (column) return overlaps(column.text, output) ? { usage: [usage], isNamed: true } : undefined;
    if (!sql || !(mentions(sql.text, output[0] ?? '') || READS_UNNAMED.test(sql.text))) return undefined;
    const found = mergeUses(this.readExpression(use).map((it) => it.statement.findUse(OWN_TABLE, output)));
    return found?.usage ? { ...found, usage: [usage] } : found;
  }

  private readonly tablesBehind = cached((source: Source): string[] => {
    if ('inputs' in source) return [...new Set(source.inputs.flatMap(this.tablesBehind))];
    if ('sql' in source)
      return this.readSource(source).flatMap(({ tables }) => tables.map(([table]) => table));
    const table = tableKey(source.table.text);
    return this.context.tables.areIn(splitTableKey(table).name) ? [table] : [];
  });
}

export function withSchema(table: string, schema?: string): string {
  return schema && !table.includes('.') ? tableKey(`${schema}.${table}`) : table;
}

function readStatements(written: Written, context: SqlContext, schema?: string): WrittenStatement[] {
  if (!context.tables.areIn(written.text)) return [];
  return statementsInTemplate(written.text, context).map((statement) => ({
    written,
    statement,
    tables: statement.tables.map((table) => [withSchema(table, schema), table]),
  }));
}

function findInStatements(all: WrittenStatement[], table: string, column?: ColumnPath): FoundUse | undefined {
  return merge(
    all.flatMap(({ written, statement, tables }) =>
      tables.map(([each, asWritten]) => {
        const use = each === table ? statement.findUse(asWritten, column) : undefined;
        if (!use) return undefined;
        const linesAbove = written.text.split('\n', statement.findLine(asWritten, column) - 1);
        const line = slice(written, linesAbove.join('').length + linesAbove.length);
        return { ...use, at: findMention(line, (use.isNamed && column?.[0]) || splitTableKey(table).name) };
      }),
    ),
  );
}

function findMention(written: Written, name?: string): Written {
  const [first] = name ? findMentions(written.text, name) : [];
  return slice(written, first?.start ?? 0);
}

function merge(uses: (FoundUse | undefined)[]): FoundUse | undefined {
  const use = mergeUses(uses);
  const { at, isOfRows } = uses.find((it) => it?.isNamed) ?? uses.find(Boolean) ?? {};
  return use && { ...use, at, isOfRows };
}
