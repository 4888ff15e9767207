import type { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import { Declarations, inner, items, type Item } from '../dbt/declarations.js';
import { unifyLineEnds } from '../jinja/line-ends.js';
import { applyEdits, matchCase, writeLike, type Edit, type Rename, type SpanEdit } from '../model/edit.js';
import { findMentions, folded } from '../model/names.js';
import { tokenize } from '../sql/tokens.js';
import { asFields } from '../support/json.js';
import type { Dialect } from '../warehouses/dialect.js';

const SHARED = 'a YAML anchor shares this with other entries';
/** dbt reads YAML 1.1, where these words are no text. */
const NOT_PLAIN = /^(y|n|yes|no|on|off|true|false|null)$|^[^a-z_]|[^\w .]|\s$/i;

/** Edits values in YAML, and leaves every other byte as it is. */
export class YamlEditor {
  readonly declared: Declarations;
  readonly dialect: Dialect;

  constructor({ project, warehouse }: ModelAnalyzer) {
    const readFile = (file: string): string | undefined => {
      const text = project.readFile?.(file);
      return text && unifyLineEnds(text);
    };
    this.declared = new Declarations({ ...project, readFile });
    this.dialect = warehouse.dialect;
  }

  /** For a text that is a column's name, and no SQL. */
  renameName(item: Item, rename: Rename): Edit[] {
    const text = String(item.value);
    if (/^["`[]/.test(text)) return this.renameInSql(item, rename);
    const isNamed = `${text.toLowerCase()}.`.startsWith(`${rename.from}.`);
    const { length: end } = rename.from;
    return isNamed
      ? this.editText(item, [{ start: 0, end, text: matchCase(text.slice(0, end), rename) }])
      : [];
  }

  /** For SQL over the renamed column's table, or a list or a map of such. */
  renameInSql(item: Item, rename: Rename): Edit[] {
    return listTexts(item).flatMap((each) =>
      this.editText(each, renameInExpression(String(each.value), rename, this.dialect)),
    );
  }

  renameKey(map: Item, rename: Rename): Edit[] {
    return Object.keys(asFields(map.value)).flatMap((key): Edit[] => {
      if (key.toLowerCase() !== rename.from) return [];
      const item = inner(map, key);
      const span = this.findOwnSpan(item);
      if (!span) return this.leave(item, SHARED);
      const [{ file }, { start }, name] = [item, span, matchCase(key, rename)];
      const end = start + key.length;
      if (!/["']/.test(this.read(item).charAt(start))) return [{ file, start, end, text: writeScalar(name) }];
      return /^\w+$/.test(name)
        ? [{ file, start: start + 1, end: end + 1, text: name }]
        : [{ file, start, end: end + 2, text: writeScalar(name) }];
    });
  }

  /** Each edit is of one word, with offsets in the item's value. */
  editText(item: Item, edits: SpanEdit[]): Edit[] {
    if (edits.length === 0) return [];
    const span = this.findOwnSpan(item);
    if (!span) return this.leave(item, SHARED);
    const [{ file }, value] = [item, String(item.value)];
    const source = this.read(item).slice(span.valueStart, span.end);
    const inSource = edits.flatMap((edit) => {
      const word = value.slice(edit.start, edit.end);
      const [inValue, written] = [findMentions(value, word), findMentions(source, word)];
      const found =
        inValue.length === written.length && written[inValue.findIndex((it) => it.start === edit.start)];
      return found
        ? { ...edit, file, start: span.valueStart + found.start, end: span.valueStart + found.end }
        : [];
    });
    const edited = applyEdits(value, edits);
    const isPlain = edits.every(
      ({ text = '' }) =>
        /^[\w.]*$/.test(text) && !(text === edited && NOT_PLAIN.test(text) && !/^["']/.test(source)),
    );
    if (inSource.length === edits.length && (isPlain || /^[|>]/.test(source))) return inSource;
    const text = source.startsWith("'")
      ? `'${edited.replaceAll("'", "''")}'`
      : source.startsWith('"')
        ? JSON.stringify(edited)
        : writeScalar(edited);
    return [{ file, start: span.valueStart, end: span.valueStart + source.trimEnd().length, text }];
  }

  /** Adds to a map or a list, after one of its entries. `block` may have several lines, and `flow` has one. */
  addAfter(sibling: Item, block: string, flow = block): Edit[] {
    const span = this.findOwnSpan(sibling);
    if (!span) return this.leave(sibling, SHARED);
    const [{ file }, text] = [sibling, this.read(sibling)];
    const valueEnd = text.slice(0, span.end).trimEnd().length;
    if (span.isInFlow) return [{ file, start: valueEnd, end: valueEnd, text: `, ${flow}` }];
    const before = text.slice(text.lastIndexOf('\n', span.start) + 1, span.start);
    const indent = ' '.repeat(
      typeof sibling.path.at(-1) === 'number' ? before.lastIndexOf('-') : before.length,
    );
    const end = `${text}\n`.indexOf('\n', valueEnd);
    return [{ file, start: end, end, text: `\n${block}`.replaceAll('\n', `\n${indent}`) }];
  }

  leave(item: Item, problem: string): Edit[] {
    const { start = 0 } = this.declared.findSpan(item) ?? {};
    return [{ file: item.file, start, end: start, problem }];
  }

  private findOwnSpan(item: Item): ReturnType<Declarations['findSpan']> {
    const span = this.declared.findSpan(item);
    return span?.isExact && !span.isShared ? span : undefined;
  }

  private read({ file }: Item): string {
    return this.declared.text(file) ?? '';
  }
}

export function writeScalar(text: string): string {
  return NOT_PLAIN.test(text) ? JSON.stringify(text) : text;
}

export function listTexts(item: Item): Item[] {
  if (typeof item.value === 'string') return [item];
  return [...items(item), ...Object.keys(asFields(item.value)).map((key) => inner(item, key))].flatMap(
    listTexts,
  );
}

/** In an expression over one table, every name that is no function's is a column of it. Quotes stay outside the edits. */
export function renameInExpression(sql: string, rename: Rename, dialect: Dialect): SpanEdit[] {
  const tokens = tokenize(sql, {
    ...dialect,
    doubleQuotedStrings: dialect.doubleQuotedStrings && /\s/.test(sql),
  });
  return tokens.flatMap(({ kind, text, start }, index): SpanEdit | [] => {
    const isColumn =
      folded(text) === rename.from &&
      !/^[(.]$/.test(tokens[index + 1]?.text ?? '') &&
      !/^(as|:)$/i.test(tokens[index - 1]?.text ?? '');
    if (!isColumn || (kind !== 'word' && kind !== 'quoted')) return [];
    const [name, quote] = [writeLike(text, rename), Number(kind === 'quoted')];
    return {
      start: start + quote,
      end: start + text.length - quote,
      text: name.slice(quote, name.length - quote),
    };
  });
}
