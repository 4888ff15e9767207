import path from 'node:path';
import { stringify } from 'yaml';
import type { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import { isContracted } from '../dbt/analyzer/listed.js';
import { inner, items, type Item } from '../dbt/declarations.js';
import type { DbtNode } from '../dbt/project.js';
import { placeFinder } from '../dbt/render/place.js';
import { applyEdits, type Edit, type Rename, type SpanEdit } from '../model/edit.js';
import { folded } from '../model/names.js';
import { checkQuery } from '../sql/failures/check.js';
import { findEdge, insertAt, tokenSpan, writeKeyword } from '../sql/rename/layout.js';
import type { Token } from '../sql/tokens.js';
import { asFields, isFields, type Fields } from '../support/json.js';
import { withCode } from './edited-project.js';
import { findColumn } from './entries.js';
import { tokenizeTemplate } from './jinja-text.js';
import { describeRename } from './new-name.js';
import { YamlEditor } from './yaml.js';

/** The light way: the model gives the column under both names, and the old one has a date. Nothing where that cannot be done. */
export function keepOldNames(node: DbtNode, renames: Rename[], date: string, head: ModelAnalyzer): Edit[] {
  const { file, dataset, kind } = node;
  if (file === undefined || kind !== 'model' || dataset?.version !== undefined) return [];
  const yaml = new YamlEditor(head);
  const { raw } = head.readSql(node);
  const inCode = addAliases(node, renames, head);
  const findPlace = placeFinder(file, yaml.declared.text(file), raw);
  const inFile = inCode.flatMap((edit) => {
    const { span } = findPlace(edit);
    return span ? { ...edit, ...span, file } : [];
  });
  const inYaml = announce(node, renames, date, yaml);
  const isWhole = inFile.length > 0 && inYaml.length > 0 && inYaml.every(({ problem }) => !problem);
  return isWhole && isValid(withCode(node, applyEdits(raw, inCode)), head) ? [...inFile, ...inYaml] : [];
}

/** They go at the end of the select list, so that `group by 2` still means what it did. */
function addAliases(node: DbtNode, renames: Rename[], head: ModelAnalyzer): SpanEdit[] {
  const { raw, variants } = head.readSql(node);
  const [variant] = variants;
  const tokens = tokenizeTemplate(raw, head.warehouse.dialect);
  const columns = variant && head.bound(node, variant.query)?.columns;
  const added = renames.flatMap(({ from, to }) => {
    const span = columns?.find(({ name }) => name === to.toLowerCase())?.span;
    const [origin] = span && variant ? variant.findOrigins(span) : [];
    const index = tokens.findIndex(({ start }) => origin?.isLiteral && start === origin.start);
    const [first, last] = [
      tokens[findEdge(tokens, index, -1, /^(,|select|distinct)$/i)],
      tokens[findEdge(tokens, index, 1, /^(from|union|except|intersect)$/i)],
    ];
    if (index < 0 || !origin || !first || !last) return [];
    const lead = raw.slice(first.start, origin.start);
    const name = describeRename(from, from, head.warehouse).sql;
    // An item with no alias is the new name itself, and `amount as gross` has the old one at hand.
    const text = /(^|\.)$/.test(lead)
      ? `${raw.slice(first.start, origin.end)} ${writeKeyword('as', tokens, first.start)} ${name}`
      : (folded(lead.replace(/\s+as\s+$/i, '')) === from ? '' : lead) + name;
    return text.includes('{%') ? [] : { text, first, last };
  });
  const [item] = added;
  if (!item || added.length < renames.length || added.some(({ last }) => last !== item.last)) return [];
  const texts = added.map(({ text }) => text);
  return appendItems(raw, texts, item.first, item.last);
}

/** After the `last` token of a select list, laid out like the item that starts at `first`. */
function appendItems(raw: string, texts: string[], first: Token, last: Token): SpanEdit[] {
  const lineStart = raw.slice(raw.lastIndexOf('\n', first.start) + 1, first.start);
  const { end } = tokenSpan(last);
  const lineEnd = end + raw.slice(end).search(/\r?\n|$/);
  const hasOwnLines = /^\s*,?\s*$/.test(lineStart) && /^\s*(--.*)?$/.test(raw.slice(end, lineEnd));
  if (!hasOwnLines) return [insertAt(end, `${last.text === ',' ? '' : ','} ${texts.join(', ')}`)];
  const lines = texts.map((text) => `\n${lineStart}${text}`);
  if (lineStart.includes(',')) return [insertAt(lineEnd, lines.join(''))];
  if (last.text === ',') return [insertAt(lineEnd, `${lines.join()},`)];
  return lineEnd === end
    ? [insertAt(end, `,${lines.join()}`)]
    : [insertAt(end, ','), insertAt(lineEnd, lines.join())];
}

function isValid(edited: DbtNode, head: ModelAnalyzer): boolean {
  const { texts } = head.readOtherSql(edited).runs();
  return texts.every(({ query }) => {
    const bound = query?.bind({ listColumns: head.findInputs(edited) }, true);
    if (!query || !bound) return false;
    return (
      checkQuery({ query, bound, nameTable: String, mayHaveKey: () => true, isStored: true }).length === 0
    );
  });
}

function announce(node: DbtNode, renames: Rename[], date: string, yaml: YamlEditor): Edit[] {
  const [entry] = yaml.declared.findEntries(node);
  const columns = entry ? items(inner(entry, 'columns')) : [];
  // Before 1.10, dbt takes no `config` on a column.
  const isOld = /^1\.\d\./.test(yaml.declared.project.dbtVersion ?? '');
  const [edits, added]: [Edit[], Fields[]] = [[], []];
  for (const { from, to } of renames) {
    const [old, now] = [findColumn(columns, from), findColumn(columns, to)];
    const meta = { meta: { remove_after: date } };
    const notice = isOld || asFields(old?.value).meta ? meta : { config: meta };
    const type = isContracted(node) ? { data_type: asFields((old ?? now)?.value).data_type } : {};
    if (old) edits.push(...addFields(old, notice, yaml));
    else added.push({ name: from, ...type, ...notice });
    if (!now && isContracted(node)) added.push({ name: to, ...type });
  }
  const [last, file] = [columns.at(-1), `${node.file?.slice(0, -path.extname(node.file).length) ?? ''}.yml`];
  if (added.length === 0) return edits;
  if (last) return [...edits, ...addAfter(last, added, yaml)];
  if (entry) return addFields(entry, { columns: added }, yaml);
  const text = `${writeBlock({ version: 2, models: [{ name: node.name, columns: added }] })}\n`;
  return (node.dataset?.contractFile ?? yaml.declared.text(file)) ? [] : [{ file, start: 0, end: 0, text }];
}

/** Adds one key, as deep inside the map as its keys are there already. */
function addFields(map: Item, fields: Fields, yaml: YamlEditor): Edit[] {
  const [[key, value] = [''], last] = [Object.entries(fields)[0], Object.keys(asFields(map.value)).at(-1)];
  if (isFields(value) && isFields(inner(map, key).value)) return addFields(inner(map, key), value, yaml);
  if (last === undefined || inner(map, key).value !== undefined)
    return yaml.leave(map, 'it has that key already');
  return addAfter(inner(map, last), fields, yaml);
}

function writeBlock(value: unknown): string {
  return stringify(value, { version: '1.1' }).trimEnd();
}

/** Adds the entries of a list or a map after one that is there. */
function addAfter(sibling: Item, entries: Fields | Fields[], yaml: YamlEditor): Edit[] {
  const style = { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 } as const;
  const flow = stringify(entries, { version: '1.1', ...style }).trimEnd();
  return yaml.addAfter(sibling, writeBlock(entries), flow.slice(1, -1));
}
