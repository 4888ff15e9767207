import type { ColumnPath } from '../../model/change.js';
import type { Doubt } from '../../model/consumer.js';
import type { CodeUse } from '../../model/usage.js';
import { folded, mentions } from '../../model/names.js';
import { listReads } from '../../sql/outputs.js';
import { unknownTables, UNKNOWN_NAME, type Query } from '../../sql/query.js';
import { readQuery } from '../../sql/read.js';
import { tokenize, type Token } from '../../sql/tokens.js';
import type { ReadContext } from '../reader.js';
import { hasUnknownColumn } from './placeholders.js';
import { rewriteAsQueries, joinTokens } from './queries.js';
import { splitStatements } from './script.js';
import {
  followsKeyword,
  hasSchema,
  tableKey,
  splitTableKey,
  TableNames,
  type Mention,
} from './table-names.js';
import { expandTemplate, lineBreaks } from './template.js';

export type SqlContext = Pick<ReadContext, 'tables' | 'warehouse' | 'parser'>;

/** What SQL does with a table, or with one of its columns. */
export interface SqlUse extends CodeUse {
  /** The output columns computed from it. Absent where it may change any of them, or the rows. */
  outputs?: ColumnPath[];
}

interface ParsedStatement {
  queries: { query: Query; hasUnknownColumn: boolean }[];
  /** The tables that it names where no query shows how they are used. */
  doubts: Map<string, Doubt>;
  /** Its text, if it only keeps a table in order: then a doubt is only about the columns that it names. */
  upkeep?: string;
}

/** A driver's numbered value. Elsewhere, Snowflake's `$1` is a column. */
const NUMBERED_VALUE = /(?<=[\s(=<>,]):\d+|(?<=[=<>]\s?)\$\d+/g;
/** Snowflake and Databricks take a name from a string, or from a variable. */
const NAME_IN_STRING = /\b(?:identifier|table)\s*\(\s*'([\w$."`]+)'\s*\)|\bidentifier(?=\s*\()/gi;
/** These ask the catalog about a table, and read none of its rows. */
const CATALOG_FUNCTION = /^(get_ddl|object_id|to_regclass|has_\w+_privilege|pg_\w+|system\$\w+)$/i;
const IN_TEXT: Doubt = { reason: 'it names the table outside a query' };
const UNKNOWN_COLUMN: Doubt = { reason: 'a placeholder in its SQL may stand for a column' };
const UNCLOSED: Doubt = { reason: 'a comment in its SQL is never closed', unreadable: true };

/** A context in which these names are tables too. */
export function withTables(context: SqlContext, names: string[]): SqlContext {
  return names.length > 0
    ? { ...context, tables: new TableNames([...context.tables.names, ...names]) }
    : context;
}

/** The statements that name one of the tables. `script` may hold several. */
export function statementsIn(script: string, context: SqlContext): Statement[] {
  const text = script.replace(NAME_IN_STRING, (call, name?: string) =>
    name ? ` ${name}${lineBreaks(call)}` : UNKNOWN_NAME,
  );
  let [offset, line] = [0, 1];
  return splitStatements(tokenizeCode(text, context), text).flatMap((tokens) => {
    const [first, last] = [tokens[0], tokens.at(-1)];
    if (!first || !last) return [];
    line += countLines(text.slice(offset, first.start));
    offset = first.start;
    const tables = tablesNamedIn(joinTokens(tokens), context);
    const sql = text.slice(first.start, last.start + last.text.length);
    return tables.length > 0 ? new Statement(sql, line, tables, context) : [];
  });
}

/** The same for SQL with Jinja, Liquid or a scheduler's placeholders. Every branch counts. */
export function statementsInTemplate(template: string, context: SqlContext): Statement[] {
  const { variants, hidden } = expandTemplate(template, context.warehouse.dialect);
  const all = variants.flatMap((sql) => statementsIn(sql, context));
  const hiddenTables = context.tables.mentionsIn(hidden).filter(isSurelyTable);
  return [
    ...new Map(all.map((statement) => [statement.sql, statement])).values(),
    ...hiddenTables.map(({ table }) => new Statement(table, 1, [table], context)),
  ];
}

/** The tables that SQL may read. Only parsing can tell them from CTEs and columns of the same name. */
export function tablesNamedIn(sql: string, { tables }: SqlContext): string[] {
  const mentions = tables.mentionsIn(sql).filter((it) => isSurelyTable(it) || /^[,(]$/.test(it.before));
  return [...new Set(mentions.map(({ table }) => table))];
}

function isSurelyTable(mention: Mention): boolean {
  return hasSchema(mention) || followsKeyword(mention);
}

/** A comment that is never closed stays, since it may hide code. */
function tokenizeCode(sql: string, { warehouse }: SqlContext): Token[] {
  return tokenize(sql, warehouse.dialect).filter(
    ({ kind, text }) => kind !== 'comment' || (text.startsWith('/*') && !text.endsWith('*/')),
  );
}

/** A string may be SQL that is run later, unless it is a column's value, a name to compare with, or a question to the catalog. */
function mayBeRun({ kind, text }: Token, index: number, tokens: Token[]): boolean {
  const at = (offset: number): string => tokens[index + offset]?.text.toLowerCase() ?? '';
  if (kind !== 'string' || at(1) === 'as' || at(3) === 'regclass') return false;
  if (/^(=|i?like)$/.test(at(-1)) && at(-3) !== '@' && !/\s/.test(text)) return false;
  return !CATALOG_FUNCTION.test(at(at(-1) === ',' ? -4 : -2));
}

export function countLines(text: string): number {
  return text.split(/\r\n?|\n/).length - 1;
}

/** Nothing where none of them depends on it. */
export function mergeUses(all: (SqlUse | undefined)[]): SqlUse | undefined {
  const uses = all.filter((use) => use !== undefined);
  if (uses.length < 2) return uses[0];
  const certain = uses.filter(({ usage }) => usage);
  const outputs = new Map(uses.flatMap((use) => use.outputs ?? []).map((path) => [path.join('.'), path]));
  return {
    usage: certain.length > 0 ? [...new Set(certain.flatMap(({ usage = [] }) => usage))] : undefined,
    doubt: uses.find(({ doubt }) => doubt)?.doubt,
    isNamed: uses.some(({ isNamed }) => isNamed),
    outputs: uses.every((use) => use.outputs) ? [...outputs.values()] : undefined,
  };
}

/** One statement of any kind. It is parsed when it is first asked about one of its tables, and once. */
export class Statement {
  private parsed?: ParsedStatement;

  constructor(
    readonly sql: string,
    private readonly line: number,
    /** As `tableKey` gives them. */
    readonly tables: string[],
    private readonly context: SqlContext,
  ) {}

  /** With no column, its use of the table as a whole. Nothing where it provably has none. */
  findUse(table: string, column?: ColumnPath): SqlUse | undefined {
    if (!this.tables.includes(table)) return undefined;
    const { queries, doubts, upkeep } = this.parse();
    const uses = queries.flatMap(({ query, hasUnknownColumn }) =>
      this.listSpellings(table, query).flatMap((id): (SqlUse | undefined)[] =>
        column
          ? [columnUse(query, id, column, this.sql), hasUnknownColumn ? { doubt: UNKNOWN_COLUMN } : undefined]
          : [{ usage: [], isNamed: true }],
      ),
    );
    const doubt = doubts.get(table);
    const isSpared =
      doubt === IN_TEXT && upkeep !== undefined && !(column && mentions(upkeep, column[0] ?? ''));
    return mergeUses([...uses, doubt && !isSpared ? { doubt } : undefined]);
  }

  /** The columns that it provably takes from the table by name. */
  columnsNamed(table: string): string[] {
    if (!this.tables.includes(table)) return [];
    return this.parse().queries.flatMap(({ query }) =>
      listReads(query.bind({ listColumns: unknownTables }, true))
        .filter((read) => read.table === table && !read.name.includes(UNKNOWN_NAME))
        .map(({ name }) => name),
    );
  }

  /** The queries that stand for it. Those of an UPDATE, say, are not as it is written. */
  listQueries(): { sql: string; isAsWritten: boolean }[] {
    const tokens = tokenizeCode(this.sql, this.context);
    return rewriteAsQueries(tokens)
      .queries.filter((sql) => this.context.tables.areIn(sql))
      .map((sql) => ({
        sql: sql.replace(NUMBERED_VALUE, '0'),
        isAsWritten: joinTokens(tokens).includes(sql),
      }));
  }

  /** Why it could not be read, if it could not. */
  problem(): string | undefined {
    return [...this.parse().doubts.values()].find(({ unreadable }) => unreadable)?.reason;
  }

  /** Where the column's name first stands in it, or else the table's. */
  findLine(table: string, column?: ColumnPath): number {
    const tokens = tokenizeCode(this.sql, this.context).filter(({ kind }) => kind !== 'string');
    const [token] = [...(column?.slice(0, 1) ?? []), splitTableKey(table).name].flatMap(
      (name) => tokens.find(({ text }) => folded(text).split('.').includes(folded(name))) ?? [],
    );
    return this.line + countLines(this.sql.slice(0, token?.start ?? 0));
  }

  /** The parser may read an unusual name in another way than the search for it did. */
  private listSpellings(table: string, query: Query): string[] {
    const { name } = splitTableKey(table);
    return query.tables.filter(
      (id) => id === table || (!this.tables.includes(id) && splitTableKey(id).name === name),
    );
  }

  private parse(): ParsedStatement {
    if (this.parsed) return this.parsed;
    const { tables, warehouse, parser } = this.context;
    const parsed: ParsedStatement = (this.parsed = { queries: [], doubts: new Map() });
    const addDoubts = (text: string, doubt: Doubt, isTable = isSurelyTable): void => {
      for (const { table } of tables.mentionsIn(text).filter(isTable)) parsed.doubts.set(table, doubt);
    };
    const tokens = tokenizeCode(this.sql, this.context);
    if (tokens.at(-1)?.kind === 'comment') {
      addDoubts(this.sql, UNCLOSED, () => true);
      return parsed;
    }
    const { queries, rest, isUpkeep } = rewriteAsQueries(tokens);
    if (isUpkeep) parsed.upkeep = this.sql;
    const strings = tokens.filter(mayBeRun);
    for (const text of [rest, ...(queries.length > 0 ? strings.map((it) => it.text) : [])])
      addDoubts(text, IN_TEXT);
    for (const sql of queries.filter((each) => tables.areIn(each))) {
      const query = readQuery(sql.replace(NUMBERED_VALUE, '0'), warehouse, tableKey, parser);
      if ('reason' in query) addDoubts(sql, { reason: query.reason, unreadable: true }, () => true);
      else {
        const isUnknown = sql.includes(UNKNOWN_NAME) && hasUnknownColumn(tokenizeCode(sql, this.context));
        parsed.queries.push({ query, hasUnknownColumn: isUnknown });
      }
    }
    return parsed;
  }
}

function columnUse(query: Query, table: string, column: ColumnPath, sql: string): SqlUse | undefined {
  const dependence = query.dependenceOn(table, column, unknownTables);
  if (dependence.kind === 'none') return undefined;
  // The reason may quote the SQL, which must not be shown for a query from a log.
  if (dependence.kind === 'unknown') return { doubt: { reason: 'its SQL does not show whether it uses it' } };
  const { usage, decidesRows, outputs } = dependence;
  // A function of the whole row still runs without the column.
  const isNamed = dependence.isNamed && mentions(sql, column[0] ?? '');
  return { usage, isNamed, outputs: decidesRows ? undefined : outputs };
}
