import { inner, items, named, type Item } from '../dbt/declarations.js';
import type { DbtNode } from '../dbt/project.js';
import { leaveAll, matchCase, type Edit, type Rename, type SpanEdit } from '../model/edit.js';
import { findMentions, folded, mentions } from '../model/names.js';
import { asText } from '../support/json.js';
import { renameInExpression, writeScalar, type YamlEditor } from './yaml.js';

/** The column's own entry, and the constraints beside it. */
export function fixEntry(table: DbtNode, rename: Rename, yaml: YamlEditor): Edit[] {
  return yaml.declared.findEntries(table).flatMap((entry) => {
    const columns = items(inner(entry, 'columns'));
    const own = findColumn(columns, rename.from);
    if (own && findColumn(columns, rename.to))
      return yaml.leave(own, 'the new name has an entry too, so this one must go');
    const needsQuotes = own && rename.sql !== rename.to && /^\w/.test(String(inner(own, 'name').value));
    const isQuoted = own && inner(own, 'quote').value === true;
    const written = needsQuotes || isQuoted ? { ...rename, to: rename.stored } : rename;
    const edits = [
      ...columns
        .flatMap((column) => [
          inner(column, 'name'),
          ...items(inner(column, 'include')),
          ...items(inner(column, 'exclude')),
        ])
        .filter(({ value }) => typeof value === 'string')
        .flatMap((name) => yaml.renameName(name, written)),
      ...(needsQuotes && !isQuoted ? yaml.addAfter(inner(own, 'name'), 'quote: true') : []),
      ...listExpressions(entry).flatMap((it) => yaml.renameInSql(it, rename)),
      ...fixTimeSpine(inner(entry, 'time_spine'), rename, yaml),
    ];
    const isShared = items(inner(entry, 'versions')).length > 1;
    return isShared ? leaveAll(edits, 'other versions of the model share this entry') : edits;
  });
}

export function findColumn(columns: Item[], name: string): Item | undefined {
  return columns.find((column) => folded(asText(inner(column, 'name').value) ?? '') === name.toLowerCase());
}

/** The SQL over its own table in an entry: constraints, and a source's freshness. */
function listExpressions(entry: Item): Item[] {
  return [
    ...listConstraints(entry).flatMap((it) =>
      (isForeignKey(it) ? ['columns'] : ['columns', 'expression']).map((key) => inner(it, key)),
    ),
    ...[entry, inner(entry, 'config')].flatMap((it) => [
      inner(it, 'loaded_at_field'),
      inner(it, 'freshness', 'filter'),
    ]),
  ];
}

function fixTimeSpine(spine: Item, rename: Rename, yaml: YamlEditor): Edit[] {
  return [
    ...yaml.renameName(inner(spine, 'standard_granularity_column'), rename),
    ...items(inner(spine, 'custom_granularities')).flatMap((it) =>
      fixElement(it, 'column_name', rename, yaml),
    ),
  ];
}

/** What a consumer's own entry says of the renamed column: a foreign key, or a semantic model's element. */
export function fixConsumerEntry(
  consumer: DbtNode,
  table: DbtNode,
  rename: Rename,
  yaml: YamlEditor,
): Edit[] {
  if (consumer.kind === 'semantic_model' && consumer.file !== undefined) {
    return named(inner(yaml.declared.root(consumer.file), 'semantic_models'), consumer.name)
      .flatMap((entry) => ['entities', 'dimensions', 'measures'].flatMap((key) => items(inner(entry, key))))
      .flatMap((element) => fixElement(element, 'expr', rename, yaml));
  }
  const isNamed = consumer.dataset?.constraints.some(
    ({ kind, toColumns, expression = '' }) =>
      kind === 'foreign_key' && mentions([...toColumns, expression].join(' '), rename.from),
  );
  if (!isNamed) return [];
  const keys = yaml.declared.findEntries(consumer).flatMap(listConstraints).filter(isForeignKey);
  return keys.flatMap((key) => {
    const [to, expression] = [inner(key, 'to'), inner(key, 'expression')];
    if (isSameTable(asText(to.value), table)) return yaml.renameInSql(inner(key, 'to_columns'), rename);
    // The older form is `orders (id)`.
    const [, target, list = ''] = /^([^]*)(\([^()]*\))[^()]*$/.exec(asText(expression.value) ?? '') ?? [];
    if (target === undefined || !isSameTable(target, table)) return [];
    const edits = renameInExpression(' '.repeat(target.length) + list, rename, yaml.dialect);
    return yaml.editText(expression, edits);
  });
}

/** Whether the last name in a `ref()` or a table's name is this table's. */
function isSameTable(written = '', { name, dataset }: DbtNode): boolean {
  const last = written
    .replace(/,\s*v(ersion)?\s*=[^)]*/, '')
    .match(/\w+/g)
    ?.at(-1)
    ?.toLowerCase();
  return [name.split('.').at(-1), dataset?.relation?.name].some((it) => it && it.toLowerCase() === last);
}

/** It keeps its name, which is also its column's unless `key` gives another. */
function fixElement(element: Item, key: string, rename: Rename, yaml: YamlEditor): Edit[] {
  const [name, column] = [inner(element, 'name'), inner(element, key)];
  if (column.value !== undefined) return yaml.renameInSql(column, rename);
  return folded(String(name.value)) === rename.from
    ? yaml.addAfter(name, `${key}: ${writeScalar(rename.sql)}`)
    : [];
}

function isForeignKey(constraint: Item): boolean {
  return inner(constraint, 'type').value === 'foreign_key';
}

function listConstraints(entry: Item): Item[] {
  return [entry, ...items(inner(entry, 'columns'))].flatMap((holder) => items(inner(holder, 'constraints')));
}

/** In the first line of a CSV text. The edit is of the name alone, unless it needs quotes that the cell lacks. */
export function renameHeading(csv: string, rename: Rename, delimiter = ','): SpanEdit[] {
  const [header = ''] = /^\s*.*/.exec(csv) ?? [];
  return findMentions(header, rename.from).flatMap(({ start, end }) => {
    const before = header.slice(0, start).split(delimiter).at(-1) ?? '';
    const after = header.slice(end).split(delimiter)[0] ?? '';
    if (!/^\s*"?\s*$/.test(before) || !/^\s*"?\s*$/.test(after)) return [];
    const name = matchCase(header.slice(start, end), rename);
    const needsQuotes = !before.includes('"') && name.includes(delimiter);
    return { start, end, text: needsQuotes ? `"${name}"` : name };
  });
}
