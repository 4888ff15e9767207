import { quote } from '../../model/change.js';
import { UNKNOWN_NAME } from '../../sql/query.js';
import { addTo, groupBy } from '../../support/maps.js';
import { UnreadableFile, type Field, type Source, type ToolContext, type Use } from '../dashboards/model.js';
import { replace, slice, standIn, type Written } from '../dashboards/written.js';
import type { Definition } from './definitions.js';
import { Evaluator, type Scope } from './evaluate.js';
import { listTexts, only, type Evaluation, type Values } from './values.js';

const IDENTIFIER = /#"((?:[^"]|"")*)"|[\p{L}_][\p{L}\d_.]*/gu;
const SHARED = 'a shared function or list names it, and may serve other tables too';
const QUALIFIER = /[\w-]+(?=["`\]]?\.)/g;

/** What a query gives, and all that it needs on the way. */
interface Result extends Field {
  values: Values;
  code: Written[];
}

/** The queries of one model. Only those that lead to one of the tables are parsed, with those that they use. */
export class Queries implements Evaluation {
  private readonly byName: Map<string, Definition[]>;
  private readonly trees = new Map<Written, unknown>();
  private readonly results = new Map<string, Result>();
  /** The values of parameters that name no database or schema that we know. */
  private readonly placeholders = new Set<string>();
  private running: Result = { uses: [], values: [], code: [] };

  constructor(
    private readonly definitions: Definition[],
    private readonly context: ToolContext,
  ) {
    this.byName = groupBy(definitions, ({ name }) => name);
  }

  /** Gives the names of those that can lead to one of the tables. */
  async parse(): Promise<Set<string>> {
    const [uses, usedBy] = [new Map<string, string[]>(), new Map<string, string[]>()];
    const reached = new Set<string>();
    for (const { name, queries, sql, entities } of this.definitions) {
      const code = [...queries, ...sql, ...entities].map(({ text }) => text).join('\n');
      if (this.context.tables.areIn(code)) reached.add(name);
      for (const other of new Set(listIdentifiers(code).filter((word) => this.byName.has(word)))) {
        addTo(uses, name, other);
        addTo(usedBy, other, name);
      }
    }
    for (const name of reached) usedBy.get(name)?.forEach((other) => reached.add(other));
    const needed = new Set(reached);
    for (const name of needed) uses.get(name)?.forEach((other) => needed.add(other));
    for (const code of [...needed]
      .flatMap((name) => this.byName.get(name) ?? [])
      .flatMap((it) => it.queries)) {
      const { parseM } = await import('./m-parser.js');
      this.trees.set(code, await parseM(code.text));
    }
    return reached;
  }

  /** The rows that a table loads, and what its refresh needs. */
  load(name: string): { source: Source; uses: Use[] } {
    const { values, uses } = this.evaluate(name);
    return { source: { inputs: only('table', values).map(({ source }) => source) }, uses };
  }

  readonly need = (use: Use): void => {
    const at = 'column' in use ? use.column?.locate(0) : undefined;
    const isOwn = (code: Written): boolean => {
      const [start, end] = [code.locate(0), code.locate(code.text.length - 1)];
      return start.file === at?.file && start.offset <= at.offset && at.offset <= end.offset;
    };
    this.running.uses.push(!at || this.running.code.some(isOwn) ? use : { ...use, editProblem: SHARED });
  };

  readonly withoutPlaceholders = (written: Written): Written[] => {
    const isPlaceholder = ([word]: RegExpExecArray): boolean => this.placeholders.has(word);
    if (![...written.text.matchAll(QUALIFIER)].some(isPlaceholder)) return [written];
    return [
      written,
      replace(written, QUALIFIER, (match) => (isPlaceholder(match) ? UNKNOWN_NAME : undefined)),
    ];
  };

  private readonly scope: Scope = (name) => {
    if (!this.byName.has(name)) return undefined;
    const result = this.evaluate(name);
    if (result.uses.length > 0 && result !== this.running) this.need({ field: result });
    return result.values;
  };

  private evaluate(name: string): Result {
    const known = this.results.get(name);
    if (known) return known;
    const [outer, own] = [this.running, this.byName.get(name) ?? []];
    const result: Result = { uses: [], values: [], code: own.flatMap(({ queries }) => queries) };
    // Also the answer for a cycle.
    this.results.set(name, (this.running = result));
    for (const { queries, sql, entities } of own) {
      const sources = [...sql.map((it) => ({ sql: [it] })), ...entities.map((table) => ({ table }))];
      const values = queries.flatMap((code) => this.evaluateCode(name, code));
      result.values.push(...values, ...sources.map((source) => ({ kind: 'table' as const, source })));
    }
    this.running = outer;
    return result;
  }

  private evaluateCode(name: string, code: Written): Values {
    const running = this.running;
    try {
      const tree = this.trees.get(code);
      if (!tree) throw new UnreadableFile(`the query ${quote(name)} is not valid M`);
      const values = new Evaluator(code, this).evaluate(tree, this.scope);
      for (const { text } of /\bIsParameterQuery\b/.test(code.text) ? listTexts(values) : [])
        if (!this.context.isKnownPlace(text)) this.placeholders.add(text);
      return values;
    } catch (error) {
      if (!(error instanceof UnreadableFile || error instanceof RangeError)) throw error;
      this.running = running;
      const reason =
        error instanceof RangeError
          ? `the query ${quote(name)} is nested too deeply to follow`
          : error.message;
      return this.guess(code, reason);
    }
  }

  /** Code that cannot be followed may use any column of the tables and the queries that it names. */
  private guess(code: Written, reason: string): Values {
    const others = listIdentifiers(code.text).flatMap((name) => this.scope(name) ?? []);
    const named = this.context.tables
      .mentionsIn(code.text)
      .map(({ table, index }) => ({ table: standIn(table, slice(code, index)) }));
    const source = { inputs: [...named, ...only('table', others).map((it) => it.source)] };
    this.need({ source, doubt: { reason, unreadable: true }, at: code });
    return [];
  }
}

function listIdentifiers(code: string): string[] {
  return Array.from(code.matchAll(IDENTIFIER), ([word, quoted]) => quoted?.replaceAll('""', '"') ?? word);
}
