import { agree, matchCase, type Edit, type Rename, type SpanEdit } from '../../model/edit.js';
import { folded, mentions } from '../../model/names.js';
import { cached, groupBy, once } from '../../support/maps.js';
import { renameInSql, type RenamedSql } from '../sql/rename.js';
import { statementsInTemplate, type Statement } from '../sql/statement.js';
import { tableKey } from '../sql/table-names.js';
import { aroundField, OWN_TABLE } from '../views/definition.js';
import { withSchema, type Flow } from './flow.js';
import type { Source, SourceUse } from './model.js';
import type { Written } from './written.js';

const ZIPPED = 'it is zipped, and no zipped file is edited';
/** A double quote as XML, JSON, YAML or M writes it. */
const QUOTES = ['&quot;', '\\"\\"', '""', '\\"', '"', '`'];

interface RenamedSource {
  edits: Edit[];
  /** Whether it gives the column under its new name. */
  passesOn: boolean;
  /** Why those who name it from here on cannot be edited. */
  problem?: string;
}

/** Renames one column of a table wherever the files name that column. Every field keeps its own name. */
export class DashboardRenamer {
  private readonly findUse = once(() => this.flow.useFinder(this.table, [this.rename.from]));

  constructor(
    private readonly flow: Flow,
    private readonly table: string,
    private readonly rename: Rename,
  ) {}

  edit(uses: SourceUse[]): Edit[] {
    const all = [
      ...new Set(uses.flatMap((use) => [...this.editSource(use.source).edits, ...this.editUse(use)])),
    ];
    return [...groupBy(all, ({ file }) => file).values()].flatMap((edits) => agree(edits));
  }

  private readonly editSource = cached((source: Source): RenamedSource => {
    if ('table' in source) return { edits: [], passesOn: tableKey(source.table.text) === this.table };
    if ('sql' in source) {
      const isRenamed = (table: string): boolean => withSchema(table, source.schema) === this.table;
      const results = source.sql.map((sql) => ({ sql, ...this.renameIn(sql, String, isRenamed) }));
      return {
        edits: results.flatMap(({ sql, edits }) => edits.flatMap((edit) => place(sql, edit))),
        passesOn: results.some(({ passesOn }) => passesOn),
      };
    }
    const { from } = this.rename;
    const inputs = source.inputs.map(this.editSource);
    const passing = inputs.filter(({ passesOn }) => passesOn);
    const isKept = source.editProblem !== undefined || (source.rename?.(from) ?? [from]).includes(from);
    return {
      edits: [...new Set(inputs.flatMap(({ edits }) => edits))],
      passesOn: passing.length > 0 && isKept,
      problem: source.editProblem ?? passing.find(({ problem }) => problem)?.problem,
    };
  });

  private readonly editUse = cached((use: SourceUse): Edit[] => {
    const { column, sql, doubt, insert } = use;
    const { passesOn, problem: ofSource } = this.editSource(use.source);
    const problem = doubt?.reason ?? use.editProblem ?? ofSource;
    if (problem) {
      const found = passesOn && !use.only ? this.findUse()(use) : undefined;
      return found?.at && !found.isOfRows ? place(found.at, { start: 0, end: 0, problem }) : [];
    }
    if (sql && mentions(sql.text, this.rename.from)) {
      const isRenamed = (table: string): boolean => (table === OWN_TABLE ? passesOn : table === this.table);
      const { edits } = this.renameIn(sql, (text) => aroundField(use.alias).join(text), isRenamed);
      return edits.flatMap((edit) => place(sql, edit));
    }
    if (!column || !passesOn || folded(column.text) !== this.rename.from) return [];
    const text = matchCase(column.text, this.rename);
    const edits = place(column, { start: 0, end: column.text.length, text });
    if (!insert) return edits;
    const { offset } = insert.at.locate(0);
    return edits.flatMap((edit) =>
      edit.text ? { ...edit, start: offset, end: offset, text: insert.write(text) } : [],
    );
  });

  private renameIn(
    sql: Written,
    wrap: (text: string) => string,
    isRenamed: (table: string) => boolean,
  ): RenamedSql {
    const context = this.flow.expressionContext;
    const read = (text: string): Statement[] => statementsInTemplate(wrap(text), context);
    return renameInSql(sql.text, this.rename, read, isRenamed, context);
  }
}

/** Leads an edit to its file, if that is one of the head's in this repository. */
function place(written: Written, { start, end, text, problem }: SpanEdit): Edit[] {
  const { file, offset } = written.locate(start);
  if (file.findPlace(1).side !== 'head') return [];
  if (file.readArchive) return [{ file: file.path, start: 0, end: 0, problem: ZIPPED }];
  const span = { file: file.path, start: offset, end: offset + end - start };
  if (text === undefined) return [{ ...span, problem }];
  if (file.text.slice(span.start, span.end) !== written.text.slice(start, end))
    return [{ ...span, end: offset, problem: 'code puts its name together' }];
  // An alias may repeat the quotes that stand round the name. Any other sign could mean something to the file.
  const quote = QUOTES.find((it) => file.text.endsWith(it, span.start) && file.text.startsWith(it, span.end));
  const parts = quote ? text.split(quote === '`' ? quote : '"') : [text];
  const isSafe = parts.every((part) => /^[\p{L}\p{N}_ .]*$/u.test(part));
  return [isSafe ? { ...span, text: parts.join(quote) } : { ...span, problem: 'the new name needs quotes' }];
}
