import { isTrue, toItems } from '../../jinja/convert.js';
import type { TemplateFrame } from '../../jinja/interpreter.js';
import { item } from '../../jinja/members.js';
import { join } from '../../jinja/strings.js';
import { concatenate, toText, valueKey } from '../../jinja/text.js';
import { Dict, Unknown, type TemplateObject, type Value } from '../../jinja/values.js';
import { LIST_MARK, SKIP_MARK } from '../../sql/plan/star.js';
import { toMap } from '../../support/maps.js';

export interface Adapter {
  /** The names of a relation's columns. */
  columnNames(relation: Value): string[] | Unknown;
  quote(name: Value): Value;
  /** The union that matches by name, and fills in the columns that one side lacks. */
  unionByName(): string;
  /** Sends a query, and gives the table of its results. */
  query(sql: Value): TemplateObject | Unknown;
}

/**
 * Package macros that we cannot run, mostly because they ask the warehouse. Each is answered with SQL that reads the
 * same columns as the real thing. An answer of `undefined` lets the macro itself run.
 */
export const PACKAGE_ANSWERS = toMap<(parameters: TemplateFrame, adapter: Adapter) => Value>({
  'dbt_utils.default__star': star,
  'dbt_utils.default__union_relations': unionRelations,
  'dbt_utils.default__unpivot': unpivot,
  // It only sizes a date spine, whose own SQL repeats both of the dates that it was asked about.
  'dbt_utils.default__get_intervals_between': () => 1,
  'dbt_date.default__get_intervals_between': () => 1,
  'dbt.default__get_intervals_between': () => 1,
  'dbt_utils.default__get_column_values': columnValues,
  'dbt_utils.slugify': slugify,
  'fivetran_utils.fill_staging_columns': (parameters) => {
    // It reads each staging column that exists, so it reads the most where they all do.
    if (parameters.lookUp('source_columns') instanceof Unknown) {
      parameters.define('source_columns', parameters.lookUp('staging_columns'));
    }
    return undefined;
  },
});

/** Its own code could not keep the known parts of a name that has gaps. */
function slugify(parameters: TemplateFrame): Value {
  const text = parameters.lookUp('string');
  const slug = (part: string): string => toText(part).toLowerCase().replace(/[ -]+/g, '_').replace(/\W/g, '');
  if (typeof text !== 'string' && !(text instanceof Unknown)) return undefined;
  const parts = typeof text === 'string' ? [text] : (text.form.parts ?? [text]);
  return concatenate(
    parts.map((part, index) => {
      if (part instanceof Unknown) return new Unknown(part.origin, `slug ${part.key}`);
      return index === 0 ? slug(part).replace(/^\d/, '_$&') : slug(part);
    }),
  );
}

/** Its own code would also try an empty result, of which most models make no valid SQL. The unknown list covers its default. */
function columnValues(parameters: TemplateFrame, adapter: Adapter): Value {
  const [table, column, order, limit, where, fallback] = [
    'table',
    'column',
    'order_by',
    'max_records',
    'where',
    'default',
  ].map((name) => parameters.lookUp(name) ?? null);
  const clause = (word: string, value: Value): Value[] => (value === null ? [] : [`\n${word} `, value]);
  const result = adapter.query(
    concatenate([
      ...clause('select', column),
      ...clause('as value from', table),
      ...clause('where', where),
      ...clause('group by', column),
      ...clause('order by', order),
      ...clause('limit', limit),
    ]),
  );
  if (result instanceof Unknown)
    return new Unknown(result.origin, `values of ${result.key} or ${valueKey(fallback)}`);
  return isTrue(result) ? toItems(result).map((row) => item(row, 0)) : (fallback ?? []);
}

function listLowerCaseNames(list: Value): string[] {
  return isTrue(list) ? toItems(list).map(toText) : [];
}

function among(names: string[]): (name: string) => boolean {
  const folded = new Set(names.map((name) => name.toLowerCase()));
  return (name) => folded.has(name.toLowerCase());
}

/** The SQL parser reads `except` after a star in every dialect. */
function starWithout(names: string[], adapter: Adapter, ...marks: string[]): string {
  const excluded = [...names.map((name) => SKIP_MARK + name), ...marks];
  return excluded.length === 0
    ? '*'
    : `* except (${excluded.map((name) => written(name, adapter)).join(', ')})`;
}

function written(name: string, adapter: Adapter): string {
  return toText(adapter.quote(name));
}

function star(parameters: TemplateFrame, adapter: Adapter): Value {
  const columns = adapter.columnNames(parameters.lookUp('from'));
  if (!(columns instanceof Unknown)) return undefined;
  if (isTrue(parameters.lookUp('prefix')) || isTrue(parameters.lookUp('suffix'))) return columns;
  const alias = parameters.lookUp('relation_alias');
  const qualifier = isTrue(alias) ? `${toText(alias)}.` : '';
  const except = listLowerCaseNames(parameters.lookUp('except'));
  const rename = parameters.lookUp('rename');
  const renamed = (rename instanceof Dict ? rename.entries() : [])
    .map(([from, to]) => ({ from: toText(from), to: toText(to) }))
    .filter(({ from }) => !among(except)(from));
  const sql = [
    qualifier + starWithout([...except, ...renamed.map(({ from }) => from)], adapter, LIST_MARK),
    ...renamed.map(({ from, to }) => `${qualifier}${written(from, adapter)} as ${to}`),
  ].join(', ');
  return new Unknown(columns.origin, `${columns.key} ${sql}`, {
    substitute: { sql, fits: startsSelectItem },
  });
}

/** Elsewhere, as in `group by` or `count(…)`, a star does not mean the list of columns. */
function startsSelectItem(before: string): boolean {
  const words = before.toLowerCase().match(/\w+|\S/g) ?? [];
  if (!['select', 'distinct', 'all', ','].includes(words.at(-1) ?? '')) return false;
  let depth = 0;
  const opener = words.findLast((word) => {
    depth += Number(word === ')') - Number(word === '(');
    return depth < 0 || (depth === 0 && (word === 'select' || word === 'by'));
  });
  return opener === 'select';
}

function unionRelations(parameters: TemplateFrame, adapter: Adapter): Value {
  const include = listLowerCaseNames(parameters.lookUp('include'));
  const exclude = listLowerCaseNames(parameters.lookUp('exclude'));
  const label = parameters.lookUp('source_column_name');
  const where = parameters.lookUp('where');
  const selects = toItems(parameters.lookUp('relations')).map((relation) => {
    const list = selectList(adapter.columnNames(relation), include, exclude, adapter);
    if (isTrue(label)) list.unshift(`'relation' as ${toText(label)}`);
    const filter = where instanceof Unknown || isTrue(where) ? [' where ', where] : [];
    return concatenate(['(select ', list.join(', '), ' from ', relation, ...filter, '\n)']);
  });
  return join(selects, `\n${adapter.unionByName()}\n`);
}

/** A star where one will do: dbt lists the columns afresh on each run, so the loss of one breaks nothing by itself. */
function selectList(
  columns: string[] | Unknown,
  include: string[],
  exclude: string[],
  adapter: Adapter,
): string[] {
  const listed = (names: string[]): string[] => names.map((name) => written(name, adapter));
  if (columns instanceof Unknown)
    return include.length > 0 ? listed(include) : [starWithout(exclude, adapter)];
  const [included, excluded] = [among(include), among(exclude)];
  const kept = columns.filter((name) => (include.length > 0 ? included(name) : !excluded(name)));
  return kept.length === columns.length ? ['*'] : listed(kept);
}

function unpivot(parameters: TemplateFrame, adapter: Adapter): Value {
  const relation = parameters.lookUp('relation') ?? parameters.lookUp('table');
  const kept = listLowerCaseNames(parameters.lookUp('exclude'));
  const skipped = [...kept, ...listLowerCaseNames(parameters.lookUp('remove'))];
  const spell = (name: Value): string =>
    toText(isTrue(parameters.lookUp('quote_identifiers')) ? adapter.quote(name) : name);
  // Each of the other columns makes rows of its own, so each decides which rows there are, as it does under `distinct`.
  const columns = adapter.columnNames(relation);
  const others =
    columns instanceof Unknown
      ? [starWithout(skipped, adapter)]
      : columns.filter((name) => !among(skipped)(name)).map((name) => written(name, adapter));
  const made = ['field_name', 'value_name'].map((name) => `null as ${spell(parameters.lookUp(name))}`);
  const list = [...kept.map((name) => `kept.${spell(name)}`), ...made].join(', ');
  const from = toText(relation);
  return `select ${list} from ${from} as kept cross join (select distinct ${others.join(', ')} from ${from}) as others`;
}
