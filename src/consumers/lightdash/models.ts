import { remembered } from '../../support/maps.js';
import { listWritten, NOTHING, type Data } from '../dashboards/data.js';
import { asLeftovers, type Field, type Source, type Use } from '../dashboards/model.js';
import { matchAll, replace, join, slice, standIn, type Written } from '../dashboards/written.js';
import { OTHER_FIELD } from '../views/definition.js';

const REFERENCE = /\$\{\s*([\w.]+)\s*\}/dg;
const COMMENT_OR_STRING = /--.*|\/\*[^]*?\*\/|'[^']*'/g;
const QUALIFIED_COLUMN = /(?<![\w.{])["`]?(\w+)["`]?\.["`]?(\w+)["`]?/dg;
/** A date's dimension makes one for each of these. */
const INTERVAL =
  /_(raw|millisecond|second|(minute|hour|day|week|month|quarter|year)(_num|_name|_of_(hour|day|week|month|year)_(num|name|index))?)$/i;

/** The models that SQL or a chart can name, by the name or the alias that it uses. */
export type Scope = (name: string) => Model | undefined;

/** A dbt model as Lightdash sees it. */
export class Model {
  source: Source = { inputs: [] };
  readonly fields = new Map<string, Field>();
  /** The dimensions that bear their column's name, and so get another with it. */
  readonly columns = new Set<string>();
  /** What every query of it needs. */
  readonly filters: Field = { name: 'sql_filter', uses: [] };
  readonly joins = new Map<string, { model: Model; field: Field; isAlways: boolean }>();

  constructor(readonly name: string) {}

  /** The field that is meant, if it has one. */
  findName(written: Written): Written | undefined {
    return listReadings(written).find(({ text }) => this.fields.has(text) || this.columns.has(text));
  }

  /** A name that is no field is taken for a column whose entry is gone. */
  use(written: Written, usage?: Use['usage']): Use[] {
    return [this.findName(written) ?? listReadings(written)].flat().flatMap((name): Use[] => {
      const column = { source: this.source, column: name, usage };
      const field = this.fields.get(name.text);
      if (!field) return [column];
      return [{ field, at: name, usage }, ...(this.columns.has(name.text) ? asLeftovers([column]) : [])];
    });
  }

  /** `field`, or `model.field`. */
  useReference(written: Written, scope: Scope, usage?: Use['usage']): Use[] {
    const [first = '', second] = written.text.split('.');
    if (/^(lightdash|ld|TABLE)$/.test(first)) return [];
    if (second === undefined) return this.use(written, usage);
    return scope(first)?.use(slice(written, first.length + 1), usage) ?? [];
  }

  useSql(sql: Written | undefined, scope: Scope, usage?: Use['usage']): Use[] {
    if (!sql) return [];
    const plain = replace(sql, REFERENCE, ([, name]) => (name === 'TABLE' ? this.name : OTHER_FIELD));
    const references = matchAll(
      replace(sql, /--.*/g, () => ''),
      REFERENCE,
    );
    const ofOthers = matchAll(
      replace(plain, COMMENT_OR_STRING, () => ' '),
      QUALIFIED_COLUMN,
    ).flatMap(([alias, column]) => {
      const other = alias && alias.text !== this.name ? scope(alias.text) : undefined;
      return other && column ? { source: other.source, column, usage } : [];
    });
    const isOther = (alias = ''): boolean => alias !== this.name && scope(alias) !== undefined;
    const own = replace(plain, QUALIFIED_COLUMN, ([, alias]) => (isOther(alias) ? OTHER_FIELD : undefined));
    return [
      { source: this.source, sql: own, alias: this.name, usage },
      ...references.flatMap(([name]) => (name ? this.useReference(name, scope, usage) : [])),
      ...ofOthers,
    ];
  }
}

/** Reads the entries of dbt's YAML. A model that is read again keeps what it has, and gains only what it lacked. */
export class Models {
  readonly byName = new Map<string, Model>();
  private readonly pending: (() => void)[] = [];
  /** Those whose filters have been read. */
  private readonly settled = new Set<Model>();

  readonly find = (name: string): Model => remembered(this.byName, name, () => new Model(name));

  /** The names that a model's SQL and its charts can use. */
  scope(model: Model): Scope {
    return (name) => model.joins.get(name)?.model ?? this.byName.get(name);
  }

  /** Gives the uses of the entry itself, which are filled in by `link`. */
  add(entry: Data, name: Written): Use[] {
    const model = this.find(name.text);
    const [uses, scope] = [[] as Use[], this.scope(model)];
    const taken = new Set([...model.fields.keys(), ...model.columns]);
    const define = (key: Written, read: () => Use[]): void => {
      if (taken.has(key.text)) return;
      const field: Field = { name: key.text, uses: [] };
      model.fields.set(key.text, field);
      uses.push({ field, at: key });
      this.pending.push(() => field.uses.push(...read()));
    };
    const defineAll = (fields: Data, byDefault: () => Use[]): void => {
      for (const [key, field] of fields.entries) {
        const sql = field.get('sql').written;
        define(key, () => [
          ...(sql ? model.useSql(sql, scope) : byDefault()),
          ...listKeys(field.get('filters')).flatMap((it) => model.useReference(it, scope, 'filtered')),
          ...listWritten(field.get('distinct_keys').items).flatMap((it) => model.useReference(it, scope)),
          ...asLeftovers(listHints(field).flatMap((it) => model.useReference(it, scope))),
        ]);
      }
    };
    for (const column of entry.get('columns').items) {
      const [own, meta] = [column.get('name').written, readMeta(column)];
      if (!own) continue;
      const dimension = meta('dimension');
      const [sql, key = own] = [dimension.get('sql').written, dimension.get('name').written];
      const useColumn = (): Use[] => [{ source: model.source, column: own }];
      if (sql || key !== own) define(key, () => (sql ? model.useSql(sql, scope) : useColumn()));
      if (key === own && !taken.has(own.text)) model.columns.add(own.text);
      // Without `meta`, the entry may be there for dbt alone.
      const only = sql || key !== own ? 'leftover' : dimension === NOTHING ? 'listed' : undefined;
      this.pending.push(() => uses.push({ source: model.source, column: own, only }));
      defineAll(meta('additional_dimensions'), useColumn);
      defineAll(meta('metrics'), () => model.use(key));
    }
    const meta = readMeta(entry);
    defineAll(meta('metrics'), () => []);
    this.addSettings(model, meta, uses);
    for (const [key, explore] of meta('explores').entries) {
      const other = this.find(key.text);
      other.joins.set(model.name, { model, field: model.filters, isAlways: true });
      this.addSettings(other, (setting) => explore.get(setting), uses, model);
    }
    const from = meta('sql_from').written;
    if (from) model.source = { sql: [join(standIn('select * from ', from), from)] };
    return uses;
  }

  /** Once every model is known. */
  link(): void {
    for (const read of this.pending.splice(0)) read();
  }

  /** `own` is the model whose table an explore starts from. */
  private addSettings(explore: Model, meta: (key: string) => Data, uses: Use[], own = explore): void {
    const scope = this.scope(explore);
    const isFirst = !this.settled.has(explore);
    this.settled.add(explore);
    for (const entry of meta('joins').items) {
      const name = entry.get('join').written;
      const alias = entry.get('alias').text ?? name?.text ?? '';
      if (!name || explore.joins.has(alias)) continue;
      const [model, field] = [this.find(name.text), { name: `join ${alias}`, uses: [] as Use[] }];
      explore.joins.set(alias, { model, field, isAlways: isFirst && entry.get('always').text === 'true' });
      const [condition, shown] = [entry.get('sql_on').written, entry.get('fields').listTexts()];
      uses.push({ field, at: condition ?? name });
      this.pending.push(() =>
        field.uses.push(
          { source: model.source, at: name },
          ...own.useSql(condition, scope, 'joined'),
          ...asLeftovers(shown.flatMap((it) => model.use(it))),
        ),
      );
    }
    if (!isFirst) return;
    this.pending.push(() => {
      explore.filters.uses.push(
        ...['sql_filter', 'sql_where'].flatMap((key) => own.useSql(meta(key).written, scope, 'filtered')),
        ...['required_filters', 'default_filters']
          .flatMap((key) => listKeys(meta(key)))
          .flatMap((key) => (key.text === 'required' ? [] : own.useReference(key, scope, 'filtered'))),
      );
      const keys = listWritten(meta('primary_key').items).flatMap((it) => own.use(it));
      const hints = meta('default_time_dimension').get('field').written;
      uses.push(...explore.filters.uses, ...keys, ...asLeftovers(hints ? own.use(hints) : []));
    });
  }
}

/** `config.meta` comes before `meta`. */
export function readMeta(entry: Data): (key: string) => Data {
  const both = [entry.get('config').get('meta'), entry.get('meta')];
  return (key) => both.map((meta) => meta.get(key)).find((it) => it !== NOTHING) ?? NOTHING;
}

function listReadings(name: Written): Written[] {
  const end = name.text.search(INTERVAL);
  return end > 0 ? [name, slice(name, 0, end)] : [name];
}

function listKeys(filters: Data): Written[] {
  return filters.items.flatMap(({ entries }) => entries.map(([key]) => key));
}

/** The fields that a field names only to say what is shown with it. */
function listHints(field: Data): Written[] {
  const time = field.get('default_time_dimension').get('field').written;
  return [...field.get('show_underlying_values').listTexts(), ...(time ? [time] : [])];
}
