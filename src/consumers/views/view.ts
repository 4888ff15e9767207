import type { ColumnPath } from '../../model/change.js';
import { mentions, overlaps } from '../../model/names.js';
import type { CodeUse, NamedRead } from '../../model/usage.js';
import { addTo, cached, groupBy, once } from '../../support/maps.js';
import type { FileNode } from '../reader.js';
import { mergeUses, withTables, type SqlContext, type SqlUse } from '../sql/statement.js';
import { splitTableKey } from '../sql/table-names.js';
import { pickStrongestUse, withDependents } from '../sql/uses.js';
import {
  ALL_FIELDS,
  asFieldQuery,
  INHERITED,
  OTHER_FIELD,
  OWN_TABLE,
  type FieldDefinition,
  type ViewDefinition,
} from './definition.js';
import { viewFinder, withInherited, type ViewFinder } from './inherit.js';
import { ViewRenamer } from './rename.js';
import { passOn, ViewSources, listSources, type ViewSql } from './sources.js';

interface Field {
  view: ViewDefinition;
  definition: FieldDefinition;
  sql: string[];
  /** Its SQL as queries over `OWN_TABLE`. */
  queries: () => ViewSql;
  /** Whether its SQL may read a table by itself. */
  hasSubquery: boolean;
  /** Columns that its SQL takes from a view's table by that view's name. */
  columns: () => { view: ViewDefinition; column: string }[];
}

/** A view's fields and all that they are built on, each with the fields that are built on it directly. */
type Dependents = Map<Field, Field[]>;

const ONE_NAME = new RegExp(String.raw`^\s*(?:${OWN_TABLE}\.)?["\`]?(\w+)["\`]?\s*$`);
const BY_VIEW_NAME = /(?<![\w.])["`]?(\w+)["`]?\.["`]?(\w+)/g;
/** What can read a column without naming it: a `*`, the whole row, or a placeholder. */
const READS_UNNAMED = new RegExp(
  String.raw`(?:\.|select|(?<!count)\()\s*\*|${OWN_TABLE}(?!\s*\.)|\{\{|\{%-?\s*parameter`,
  'i',
);

/** The views that read one of the tables, as consumers. */
export function viewNodes(
  kind: 'lookml' | 'cube',
  written: ViewDefinition[],
  context: SqlContext,
): FileNode[] {
  const all = withInherited(written);
  const views = new Views(all, viewFinder(all), context);
  return all.flatMap((view): FileNode | [] => {
    const { name, file } = view;
    const reads = views.listReads(view);
    return reads.length > 0
      ? { id: `${kind}.${name}`, kind, name, ...file.ownership, parents: [], usage: { reads } }
      : [];
  });
}

/** Views that may be built on each other's tables and fields. */
class Views {
  private readonly sources: ViewSources;
  private readonly fieldContext: SqlContext;

  constructor(
    private readonly views: ViewDefinition[],
    private readonly find: ViewFinder,
    private readonly context: SqlContext,
  ) {
    this.sources = new ViewSources(find, context);
    this.fieldContext = withTables(context, [OWN_TABLE]);
  }

  listReads(view: ViewDefinition): NamedRead[] {
    const dependents: Dependents = new Map(this.listFields(view).map((field) => [field, []]));
    for (const field of dependents.keys())
      for (const other of this.referredTo(field)) addTo(dependents, other, field);
    const fields = [...dependents.keys()];
    const others = fields.flatMap((field) => [field, ...field.columns()].map((each) => each.view));
    const allSql = [
      ...[...new Set([view, ...others])].flatMap(this.sources.readOwn),
      ...fields.flatMap(({ hasSubquery, queries }) => (hasSubquery ? queries() : [])),
    ];
    // A query may add columns of its own to those of its table.
    const isOverOneTable = !listSources(view).some(({ sql }) => /\(|\{%|__source_of_/.test(sql));
    return [...new Set(allSql.flatMap((sql) => this.sources.tablesReadBy(sql)))].map((table) => ({
      target: splitTableKey(table),
      certain: false,
      code: {
        findUse: (column) => this.findUse(view, dependents, table, column),
        columnsNamed: () =>
          [
            ...allSql.flatMap(({ statements }) => statements.flatMap((it) => it.columnsNamed(table))),
            ...this.listFields(view)
              .filter((it) => isOverOneTable && !it.definition.isShared)
              .flatMap(ownColumnsNamed),
          ].filter((name) => name !== OTHER_FIELD && name !== INHERITED),
        rename: (rename) => {
          const { views, find, sources, fieldContext: context } = this;
          return new ViewRenamer({ views, find, sources, context }, table, rename).edit(view);
        },
      },
    }));
  }

  private findUse(
    view: ViewDefinition,
    dependents: Dependents,
    table: string,
    column?: ColumnPath,
  ): CodeUse | undefined {
    const useIn = this.sources.useFinder(table, column);
    const sourceUse = cached((from: ViewDefinition) => mergeUses(this.sources.readOwn(from).map(useIn)));
    const through = (
      from: ViewDefinition,
      useOfOutput: (output: ColumnPath) => SqlUse | undefined,
    ): SqlUse | undefined => {
      const source = sourceUse(from);
      if (!source) return undefined;
      if (from !== view)
        return mergeUses([passOn(source, column, useOfOutput), from.doubt && { doubt: from.doubt }]);
      // What reaches the view's own source as a whole is shown once, at the source.
      if (!source.outputs) return undefined;
      return source.isNamed
        ? mergeUses(source.outputs.map(useOfOutput))
        : passOn(source, column, useOfOutput);
    };
    const uses = withDependents(dependents.keys(), dependents, (field) =>
      mergeUses([
        through(field.view, (output) => ownColumnUse(field, output)),
        ...field
          .columns()
          .map((each) =>
            through(each.view, (output) =>
              overlaps(each.column, output) ? { usage: [], isNamed: true } : undefined,
            ),
          ),
        field.hasSubquery ? useIn(field.queries()) : undefined,
      ]),
    );
    const { doubt, file, line } = view;
    return pickStrongestUse([
      ...this.sources.readOwn(view).map((source) => {
        const use = useIn(source);
        // A `*` offers the column to the fields, and only they can depend on it.
        return use && (use.isNamed || !use.outputs) ? { ...use, places: [source.place] } : undefined;
      }),
      ...this.listFields(view).map((field) => {
        const use = uses.get(field);
        if (!use) return undefined;
        const { place, name } = field.definition;
        return { ...use, usage: use.usage && ['named' as const], places: [{ ...place, field: name }] };
      }),
      doubt && { doubt, places: [file.findPlace(line)] },
    ]);
  }

  private readonly referredTo = cached(({ view: own, definition }: Field): Field[] =>
    definition.references.flatMap((reference) => {
      const [name = '', viewName] = reference.toLowerCase().split('.').reverse();
      const view = viewName === undefined ? own : this.find(viewName, own);
      if (!view) return [];
      const byName = this.fieldsByName(view);
      if (name === ALL_FIELDS)
        return this.listFields(view).filter(
          (it) => !it.definition.isSetting && !definition.excluded?.includes(it.definition.name),
        );
      // A group's field has a word after its name or before it. The longest name is meant.
      const groups = [...name.matchAll(/_/g)].flatMap(({ index }) => [
        name.slice(0, index),
        name.slice(index + 1),
      ]);
      const inGroup = (): Field[] | undefined =>
        groups
          .sort((a, b) => b.length - a.length)
          .map((group) => byName.get(group)?.filter((it) => it.definition.isGroup) ?? [])
          .find((fields) => fields.length > 0);
      // Code may have made the field, from any column.
      return byName.get(name) ?? inGroup() ?? (view.doubt && view !== own ? this.listFields(view) : []);
    }),
  );

  private readonly fieldsByName = cached((view: ViewDefinition) =>
    groupBy(this.listFields(view), ({ definition }) => definition.name.toLowerCase()),
  );

  private readonly listFields = cached((view: ViewDefinition): Field[] =>
    view.fields.map((definition) => {
      const { name, hasDefaultColumn } = definition;
      const sql = definition.sql.length === 0 && hasDefaultColumn ? [`${OWN_TABLE}.${name}`] : definition.sql;
      return {
        view,
        definition,
        sql,
        queries: once(() => this.sources.read(sql.map(asFieldQuery), view, this.fieldContext)),
        hasSubquery: sql.some(
          (text) =>
            /\bfrom\b/i.test(text) && (text.includes('__source_of_') || this.context.tables.areIn(text)),
        ),
        columns: once(() =>
          [
            ...sql
              .join(' ')
              .replace(/'[^']*'|\{%[^]*?%\}|--.*/g, '')
              .matchAll(BY_VIEW_NAME),
          ].flatMap(([, alias = '', column = '']) => {
            const other = this.find(alias, view);
            // Another repository's view of that name is most likely not meant.
            const isNear = other?.file.ownership.repository === view.file.ownership.repository;
            return other && isNear ? { view: other, column } : [];
          }),
        ),
      };
    }),
  );
}

/** Most fields are one column or one other field, and need not be parsed. */
function ownColumnsNamed(field: Field): string[] {
  const names = field.sql.map((sql) => ONE_NAME.exec(sql)?.[1]?.toLowerCase());
  return names.every((name) => name !== undefined)
    ? names
    : field.queries().statements.flatMap((it) => it.columnsNamed(OWN_TABLE));
}

/** An expression that does not name the column need not be parsed. */
function ownColumnUse(field: Field, column: ColumnPath): SqlUse | undefined {
  const [name = ''] = column;
  if (!field.sql.some((sql) => mentions(sql, name) || READS_UNNAMED.test(sql))) return undefined;
  return mergeUses(field.queries().statements.map((statement) => statement.findUse(OWN_TABLE, column)));
}
