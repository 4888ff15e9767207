import { agree, leaveAll, writeLike, type Edit, type Rename, type SpanEdit } from '../../model/edit.js';
import { escapeRegExp, findMentions, mentions } from '../../model/names.js';
import { cached } from '../../support/maps.js';
import { renameInSql, type RenamedSql } from '../sql/rename.js';
import type { SqlContext, Statement } from '../sql/statement.js';
import {
  asFieldQuery,
  OWN_TABLE,
  type FieldDefinition,
  type ViewDefinition,
  type WrittenSql,
} from './definition.js';
import type { ViewFinder } from './inherit.js';
import { listSources, type ViewSources } from './sources.js';

const SHARED = 'a view of another table has this SQL too';

export interface AllViews {
  views: ViewDefinition[];
  find: ViewFinder;
  sources: ViewSources;
  /** Its tables include `OWN_TABLE`. */
  context: SqlContext;
}

/** Renames one column of a table in the SQL of views. Every field keeps its own name. */
export class ViewRenamer {
  private readonly started = new Set<ViewDefinition>();

  constructor(
    private readonly all: AllViews,
    private readonly table: string,
    private readonly rename: Rename,
  ) {}

  edit(view: ViewDefinition): Edit[] {
    return [...this.editSources(view).edits, ...view.fields.flatMap((field) => this.editField(field, view))];
  }

  private readonly editSources = cached((view: ViewDefinition): { edits: Edit[]; passesOn: boolean } => {
    // A view that reads itself passes nothing on.
    if (this.started.has(view)) return { edits: [], passesOn: false };
    this.started.add(view);
    const results = listSources(view).map(({ sql, written, isStatement }) => {
      const wrap = (text: string): string => (isStatement ? text : `select * from ${text}`);
      const isEditable = written && mentions(written.text, this.rename.from);
      const { edits, passesOn } = isEditable
        ? this.renameIn(written.text, (text) => wrap(written.expand(text)), view)
        : this.renameIn('', () => wrap(sql), view);
      return { edits: isEditable ? this.place(written, edits) : [], passesOn: passesOn && !isStatement };
    });
    return { edits: results.flatMap((it) => it.edits), passesOn: results.some((it) => it.passesOn) };
  });

  private editField(field: FieldDefinition, view: ViewDefinition): Edit[] {
    const { rename } = this;
    const isOverRenamed = (each?: ViewDefinition): boolean => !!each && this.editSources(each).passesOn;
    const written = (field.written ?? []).filter(({ text }) => mentions(text, rename.from));
    const isImplied =
      field.sql.length === 0 && field.hasDefaultColumn && field.name.toLowerCase() === rename.from;
    const own = [
      ...(isImplied && isOverRenamed(view) ? (field.addSql?.(rename.sql) ?? []) : []),
      ...written.flatMap((each) => {
        const expand = (text: string): string => asFieldQuery(each.expand(text));
        return this.place(each, this.renameIn(each.text, expand, view, isOverRenamed(view)).edits);
      }),
    ];
    const byViewName = written.flatMap((each) => {
      const named = findMentions(each.text, rename.from).flatMap((span): SpanEdit | [] => {
        // `${orders.amount}` is a field, and `orders.amount` and Cube's `{orders}.amount` are columns.
        const [, name, quote = ''] =
          /(?:(?<![\w.{])["`]?|\{(?=\w+\}))(\w+)["`}]?\.(["`]?)$/.exec(each.text.slice(0, span.start)) ?? [];
        if (!name || !isOverRenamed(this.all.find(name, view))) return [];
        const text = writeLike(quote + each.text.slice(span.start, span.end) + quote, rename);
        return { ...span, text: quote ? text.slice(1, -1) : text };
      });
      return this.place(each, named);
    });
    const isShared =
      own.length > 0 &&
      this.all.views.some(
        (other) =>
          listSources(other).length > 0 &&
          other.fields.some(({ place }) => place === field.place) &&
          isOverRenamed(other) !== isOverRenamed(view),
      );
    return agree([...(isShared ? leaveAll(own, SHARED) : own), ...byViewName]);
  }

  private renameIn(
    text: string,
    expand: (text: string) => string,
    view: ViewDefinition,
    isOverRenamed = false,
  ): RenamedSql {
    const { sources, context } = this.all;
    const { inputs } = sources.read([expand(text)], view, context);
    const isRenamed = (table: string): boolean => {
      const input = inputs.get(table);
      if (input) return this.editSources(input).passesOn;
      return table === OWN_TABLE ? isOverRenamed : table === this.table;
    };
    const read = (marked: string): Statement[] => sources.read([expand(marked)], view, context).statements;
    return renameInSql(text, this.rename, read, isRenamed, context);
  }

  /** The parsers keep no offsets, so the text is looked for after a key such as `sql:`, from its own line on. */
  private place({ text, file, line }: WrittenSql, edits: SpanEdit[]): Edit[] {
    if (edits.length === 0 || file.ownership.repository !== undefined) return [];
    const pattern = escapeRegExp(text.trim())
      .replace(/\s+/g, String.raw`\s+`)
      .replace(/\\\{/g, String.raw`\$?\{`)
      .replace(/["`']/g, (quote) => String.raw`[\\']?${quote}`);
    const search = new RegExp(
      String.raw`(?<=sql\w*["']?\s*:\s*(?:\(\)\s*=>\s*)?(?:[|>][+-]?\s*|(["'\`])\s*)?)${pattern}`,
      'g',
    );
    const lineStart = file.text.split('\n', line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    search.lastIndex = lineStart;
    const found = search.exec(file.text);
    if (!found)
      return [{ file: file.path, start: lineStart, end: lineStart, problem: 'code puts its SQL together' }];
    const [written, inFile] = [text, found[0]].map((each) => findMentions(each, this.rename.from));
    return edits.map((edit) => {
      const { start, end } = inFile?.[written?.findIndex((it) => it.start === edit.start) ?? 0] ?? edit;
      const span = { file: file.path, start: found.index + start, end: found.index + end };
      // YAML and JavaScript would take these for their own.
      const isSafe = /\.lkml$/i.test(file.path) || !/["'`\\#:]/.test(edit.text ?? '');
      return isSafe ? { ...edit, ...span } : { ...span, problem: 'the new name needs quotes' };
    });
  }
}
