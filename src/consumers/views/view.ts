import type { ColumnPath } from '../../model/change.js';
import type { Place } from '../../model/consumer.js';
import { mentions, overlaps } from '../../model/names.js';
import type { Node } from '../../model/project.js';
import type { CodeUse, NamedRead } from '../../model/usage.js';
import { cached, once } from '../../support/maps.js';
import {
  mergeUses,
  statementsInTemplate,
  type SqlContext,
  type SqlUse,
  type Statement,
} from '../sql/statement.js';
import { tableNameOf, TableNames } from '../sql/table-names.js';
import { strongestOf } from '../sql/uses.js';
import {
  anyOf,
  INHERITED,
  OTHER_FIELD,
  OWN_TABLE,
  replaceSources,
  type FieldDefinition,
  type ViewDefinition,
} from './definition.js';
import { viewFinder, withInherited } from './inherit.js';

interface View {
  definition: ViewDefinition;
  sources: { statements: Statement[]; place: Place }[];
  fields: Field[];
}

interface Field {
  view: View;
  definition: FieldDefinition;
  sql: string[];
  statements: () => Statement[];
  /** Columns that its SQL takes from a view's table by that view's name. */
  columns: () => { view: View; column: string }[];
}

/** How much of other views' SQL is put into one piece of SQL. */
const MAX_INLINED_CHARACTERS = 2 ** 20;
const ONE_NAME = new RegExp(String.raw`^\s*(?:${OWN_TABLE}\.)?["\`]?(\w+)["\`]?\s*$`);
const BY_VIEW_NAME = /(?<![\w.])["`]?(\w+)["`]?\.["`]?(\w+)/g;
/** What can read a column without naming it: a `*`, the whole row, or a placeholder. */
const READS_UNNAMED = new RegExp(
  String.raw`(?:\.|select|(?<!count)\()\s*\*|${OWN_TABLE}(?!\s*\.)|\{\{|\{%-?\s*parameter`,
  'i',
);

/** The views that read one of the tables, as consumers. */
export function viewNodes(kind: 'lookml' | 'cube', written: ViewDefinition[], context: SqlContext): Node[] {
  const views = new Views(withInherited(written), context);
  return views.all.flatMap((view): Node | [] => {
    const { name, file } = view.definition;
    const reads = views.readsOf(view);
    return reads.length > 0
      ? { id: `${kind}.${name}`, kind, name, ...file.ownership, parents: [], usage: { reads } }
      : [];
  });
}

/** A project's views, which may be built on each other's tables and fields. */
class Views {
  readonly all: View[];
  private readonly find: (name: string, from: ViewDefinition) => ViewDefinition | undefined;
  private readonly views: Map<ViewDefinition | undefined, View>;
  private readonly fieldContext: SqlContext;

  constructor(
    definitions: ViewDefinition[],
    private readonly context: SqlContext,
  ) {
    this.find = viewFinder(definitions);
    this.fieldContext = { ...context, tables: new TableNames([...context.tables.names, OWN_TABLE]) };
    this.all = definitions.map((definition) => this.viewOf(definition));
    this.views = new Map(this.all.map((view) => [view.definition, view]));
  }

  readsOf(view: View): NamedRead[] {
    const fields = new Set(view.fields.flatMap((field) => this.builtOn(field)));
    const others = [...fields].flatMap((field) => [field, ...field.columns()].map((each) => each.view));
    const statements = [
      ...[...new Set([view, ...others])].flatMap(({ sources }) => sources.flatMap((it) => it.statements)),
      ...[...fields].flatMap((field) => this.subqueriesOf(field)),
    ];
    const tables = new Set(statements.flatMap((statement) => statement.tables));
    tables.delete(OWN_TABLE);
    // A query may add columns of its own to those of its table.
    const isOverOneTable = !sourcesOf(view.definition).some(({ sql }) => /\(|\{%|__source_of_/.test(sql));
    return [...tables].map((table) => ({
      target: tableNameOf(table),
      certain: false,
      code: {
        useOf: (column) => this.useOf(view, table, column),
        columnsNamed: () =>
          [
            ...statements.flatMap((statement) => statement.columnsNamed(table)),
            ...view.fields.filter((it) => isOverOneTable && !it.definition.isShared).flatMap(ownColumnsNamed),
          ].filter((name) => name !== OTHER_FIELD && name !== INHERITED),
      },
    }));
  }

  private useOf(view: View, table: string, column?: ColumnPath): CodeUse | undefined {
    const sourceUse = cached(({ sources }: View) =>
      mergeUses(sources.flatMap(({ statements }) => statements.map((it) => it.useOf(table, column)))),
    );
    const directUse = cached((field: Field): SqlUse | undefined => {
      const through = (
        from: View,
        useOfOutput: (output: ColumnPath) => SqlUse | undefined,
      ): SqlUse | undefined => {
        const source = sourceUse(from);
        // What reaches a view's source as a whole is shown once, at the source.
        if (!source?.outputs) return from === view ? undefined : source;
        return mergeUses([
          ...source.outputs.map(useOfOutput),
          from !== view && source.isNamed ? source : undefined,
        ]);
      };
      return mergeUses([
        through(field.view, (output) => ownColumnUse(field, output)),
        ...field
          .columns()
          .map((each) =>
            through(each.view, (output) =>
              overlaps(each.column, output) ? { usage: [], isNamed: true } : undefined,
            ),
          ),
        ...this.subqueriesOf(field).map((statement) => statement.useOf(table, column)),
      ]);
    });
    const { doubt, file, line } = view.definition;
    return strongestOf([
      ...view.sources.map(({ statements, place }) => {
        const use = mergeUses(statements.map((statement) => statement.useOf(table, column)));
        // A `*` offers the column to the fields, and only they can depend on it.
        return use && (use.isNamed || !use.outputs) ? { ...use, places: [place] } : undefined;
      }),
      ...view.fields.map((field) => {
        const use = mergeUses(this.builtOn(field).map(directUse));
        const { place, name } = field.definition;
        return use && { ...use, usage: use.usage && ['named' as const], places: [{ ...place, field: name }] };
      }),
      doubt && { doubt, places: [file.placeOf(line)] },
    ]);
  }

  /** The field itself, and all that it is built on. */
  private readonly builtOn = cached((start: Field): Field[] => {
    const found = new Set([start]);
    for (const field of found) for (const other of this.referredTo(field)) found.add(other);
    return [...found];
  });

  private readonly referredTo = cached(({ view: own, definition }: Field): Field[] =>
    definition.references.flatMap((reference) => {
      const [name = '', viewName] = reference.toLowerCase().split('.').reverse();
      const view = viewName === undefined ? own : this.views.get(this.find(viewName, own.definition));
      const named = (test: (field: string, isGroup?: boolean) => boolean | undefined): Field[] =>
        (view?.fields ?? []).filter((it) => test(it.definition.name.toLowerCase(), it.definition.isGroup));
      const exact = named((field) => field === name);
      if (exact.length > 0) return exact;
      const groups = named(
        (it, isGroup) => isGroup && (name.startsWith(`${it}_`) || name.endsWith(`_${it}`)),
      );
      const longest = Math.max(...groups.map((group) => group.definition.name.length));
      return groups.filter((group) => group.definition.name.length === longest);
    }),
  );

  private readonly subqueriesOf = cached((field: Field): Statement[] =>
    field.sql.some((sql) => /\bfrom\b/i.test(sql) && this.context.tables.areIn(sql))
      ? field.statements()
      : [],
  );

  private viewOf(definition: ViewDefinition): View {
    const sources = sourcesOf(definition).map(({ sql, place, isStatement }) => ({
      place,
      statements: statementsInTemplate(
        `${isStatement ? '' : 'select * from '}${this.inlined(sql, definition)}`,
        this.context,
      ),
    }));
    const view: View = { definition, sources, fields: [] };
    view.fields = definition.fields.map((field) => {
      const own =
        field.sql.length === 0 && field.hasDefaultColumn ? [`${OWN_TABLE}.${field.name}`] : field.sql;
      const sql = own.map((text) => this.inlined(text, definition));
      const query = (text: string): string => `select (${text}\n) as ${OTHER_FIELD} from ${OWN_TABLE}`;
      return {
        view,
        definition: field,
        sql,
        statements: once(() => sql.flatMap((text) => statementsInTemplate(query(text), this.fieldContext))),
        columns: once(() =>
          [
            ...own
              .join(' ')
              .replace(/'[^']*'|\{%[^]*?%\}|--.*/g, '')
              .matchAll(BY_VIEW_NAME),
          ].flatMap(([, name = '', column = '']) => {
            const other = this.views.get(this.find(name, definition));
            return other ? { view: other, column } : [];
          }),
        ),
      };
    });
    return view;
  }

  /** Puts in the table or query of each view that the SQL reads from. */
  private inlined(
    sql: string,
    from: ViewDefinition,
    budget = { left: MAX_INLINED_CHARACTERS },
    seen: ViewDefinition[] = [],
  ): string {
    return replaceSources(sql, (name) => {
      const view = this.find(name, from);
      if (!view) return OTHER_FIELD;
      const texts = sourcesOf(view).flatMap((source) => (source.isStatement ? [] : source.sql));
      if (seen.includes(view) || texts.length === 0) return OTHER_FIELD;
      const text = anyOf(texts);
      budget.left -= text.length;
      return budget.left < 0 ? anyOf([]) : `${this.inlined(text, view, budget, [...seen, view])}\n`;
    });
  }
}

function sourcesOf({ sources, defaultTable, file, line }: ViewDefinition): ViewDefinition['sources'] {
  return sources.length > 0 || !defaultTable ? sources : [{ sql: defaultTable, place: file.placeOf(line) }];
}

/** Most fields are one column or one other field, and need not be parsed. */
function ownColumnsNamed(field: Field): string[] {
  const names = field.sql.map((sql) => ONE_NAME.exec(sql)?.[1]?.toLowerCase());
  return names.every((name) => name !== undefined)
    ? names
    : field.statements().flatMap((it) => it.columnsNamed(OWN_TABLE));
}

/** An expression that does not name the column need not be parsed. */
function ownColumnUse(field: Field, column: ColumnPath): SqlUse | undefined {
  const [name = ''] = column;
  if (!field.sql.some((sql) => mentions(sql, name) || READS_UNNAMED.test(sql))) return undefined;
  return mergeUses(field.statements().map((statement) => statement.useOf(OWN_TABLE, column)));
}
