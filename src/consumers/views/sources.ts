import type { ColumnPath } from '../../model/change.js';
import type { Place } from '../../model/consumer.js';
import { folded } from '../../model/names.js';
import { cached, remembered } from '../../support/maps.js';
import {
  mergeUses,
  statementsInTemplate,
  withTables,
  type SqlContext,
  type SqlUse,
  type Statement,
} from '../sql/statement.js';
import { splitTableKey } from '../sql/table-names.js';
import { joinWithOr, OTHER_FIELD, replaceSources, type ViewDefinition } from './definition.js';
import type { ViewFinder } from './inherit.js';

/** The schema of the name that stands for a view's query in other SQL. */
const VIEW_SCHEMA = '__view__';
const IS_QUERY = /\(|__source_of_/;

/** A piece of a view's SQL. */
export interface ViewSql {
  statements: Statement[];
  /** The views whose queries it reads, by the name that stands for each. */
  inputs: Map<string, ViewDefinition>;
}

type UseFinder = (sql: ViewSql) => SqlUse | undefined;

/** Follows a table or a column through views that read each other's queries. Each is read once, however many use it. */
export class ViewSources {
  private readonly finders = new Map<string, UseFinder>();

  constructor(
    private readonly find: ViewFinder,
    private readonly context: SqlContext,
  ) {}

  /** The view's table or query, and its other statements. */
  readonly readOwn = cached((view: ViewDefinition): (ViewSql & { place: Place; isStatement?: boolean })[] =>
    listSources(view).map(({ sql, place, isStatement }) => ({
      place,
      isStatement,
      ...this.read([`${isStatement ? '' : 'select * from '}${sql}`], view),
    })),
  );

  read(templates: string[], from: ViewDefinition, context = this.context): ViewSql {
    const inputs = new Map<string, ViewDefinition>();
    const texts = templates.map((template) =>
      replaceSources(template, (name, isWholeQuery) => {
        const view = this.find(name, from);
        const sources = view ? listSources(view) : [];
        if (!view || sources.length === 0) return OTHER_FIELD;
        const own = sources.flatMap(({ sql, isStatement }) => (isStatement ? [] : sql));
        // A table's name is put in as it is, since the SQL may use its last part as an alias.
        const isTable = own.length > 0 && !own.some((sql) => IS_QUERY.test(sql));
        const table = isTable ? `${joinWithOr(own)}\n` : `${VIEW_SCHEMA}.${name.toLowerCase()}`;
        if (!isTable) inputs.set(table, view);
        return isWholeQuery ? `select * from ${table}` : table;
      }),
    );
    const names = [...inputs.keys()].map((table) => splitTableKey(table).name);
    const withInputs = withTables(context, names);
    return { inputs, statements: texts.flatMap((text) => statementsInTemplate(text, withInputs)) };
  }

  /** Those of the context's tables that it reads, itself or through other views. */
  tablesReadBy({ statements, inputs }: ViewSql): string[] {
    const own = statements
      .flatMap(({ tables }) => tables)
      .filter((table) => !inputs.has(table) && this.context.tables.areIn(splitTableKey(table).name));
    return [...new Set([...own, ...[...inputs.values()].flatMap((view) => this.tablesBehind(view) ?? [])])];
  }

  /** What any SQL does with a table, or with one of its columns. */
  useFinder(table: string, column?: ColumnPath): UseFinder {
    return remembered(this.finders, JSON.stringify([table, column]), () => this.createFinder(table, column));
  }

  private createFinder(table: string, column?: ColumnPath): UseFinder {
    const useBehind = this.inputsFirst((view) => mergeUses(this.listQueries(view).map(useIn)));
    function useIn({ statements, inputs }: ViewSql): SqlUse | undefined {
      return mergeUses(
        statements.flatMap((statement) => [
          statement.findUse(table, column),
          ...[...inputs].map(([id, view]) => {
            const use = useBehind(view);
            return (
              use && statement.findUse(id) && passOn(use, column, (output) => statement.findUse(id, output))
            );
          }),
        ]),
      );
    }
    return useIn;
  }

  private readonly tablesBehind = this.inputsFirst((view): string[] =>
    this.listQueries(view).flatMap((sql) => this.tablesReadBy(sql)),
  );

  /** Like `cached`, but a view's inputs are computed before it, so that a long chain needs no deep stack. A cycle is cut. */
  private inputsFirst<Value>(
    compute: (view: ViewDefinition) => Value,
  ): (view: ViewDefinition) => Value | undefined {
    const [seen, memory] = [new Set<ViewDefinition>(), new Map<ViewDefinition, Value>()];
    return (start) => {
      const stack = seen.has(start) ? [] : [start];
      for (let view = stack.pop(); view; view = stack.pop()) {
        if (!seen.has(view)) {
          seen.add(view);
          const inputs = this.listQueries(view).flatMap((sql) => [...sql.inputs.values()]);
          stack.push(view, ...inputs.filter((it) => !seen.has(it)));
        } else if (!memory.has(view)) memory.set(view, compute(view));
      }
      return memory.get(start);
    };
  }

  /** What gives its rows. A trigger does not, and statements do only where they are all that it has. */
  private listQueries(view: ViewDefinition): ViewSql[] {
    const queries = this.readOwn(view).filter(({ isStatement }) => !isStatement);
    return queries.length > 0 ? queries : this.readOwn(view);
  }
}

/** The use by SQL that reads a query, from that query's own use. */
export function passOn(
  use: SqlUse,
  column: ColumnPath | undefined,
  useOfOutput: (output: ColumnPath) => SqlUse | undefined,
): SqlUse | undefined {
  if (!use.outputs) return use;
  const uses = use.outputs.map((output) => {
    const next = useOfOutput(output);
    // An output of another name is still there without the column, unless the query itself fails.
    return next && folded(output[0] ?? '') !== folded(column?.[0] ?? '') ? { ...next, isNamed: false } : next;
  });
  return mergeUses([...uses, use.isNamed ? { ...use, outputs: [] } : undefined]);
}

export function listSources({
  sources,
  defaultTable,
  file,
  line,
}: ViewDefinition): ViewDefinition['sources'] {
  return sources.length > 0 || !defaultTable ? sources : [{ sql: defaultTable, place: file.findPlace(line) }];
}
