import type { NodeKind } from '../../model/project.js';
import { fingerprint } from '../../model/text.js';
import { fieldsOf, isFields, listOf, textOf, textsOf, type Fields } from '../../support/json.js';
import { wordSet } from '../../support/maps.js';
import { plainJinja } from '../pairing/macros.js';
import type { SemanticElement, SemanticUsage } from '../project.js';

const NOTHING: SemanticUsage = { elements: [], expressions: [], uses: [], metrics: [] };

export function readSemanticUsage(kind: NodeKind, raw: Fields): SemanticUsage | undefined {
  if (kind === 'semantic_model') return semanticModel(raw);
  if (kind === 'metric')
    return {
      ...(isFields(raw.type_params) ? metric(raw) : legacyMetric(raw)),
      definition: definitionOf(raw, METRIC_KEYS),
    };
  return kind === 'saved_query' ? savedQuery(fieldsOf(raw.query_params)) : undefined;
}

function semanticModel(raw: Fields): SemanticUsage {
  const keys = [...listOf(raw.entities), ...listOf(raw.dimensions)].map(fieldsOf);
  const sqlOf = (element: Fields): string[] => textsOf(textOf(element.expr) ?? element.name);
  const sqlOfKeys = (names: string[]): string[] =>
    keys.filter((key) => names.includes(textOf(key.name) ?? '')).flatMap(sqlOf);
  const element = (kind: SemanticElement['kind'], fields: Fields, needs: string[]): SemanticElement => ({
    kind,
    definition: definitionOf({ ...fields, expr: sqlOf(fields), needs }, ELEMENT_KEYS),
    name: textOf(fields.name) ?? '',
    expressions: [...sqlOf(fields), ...needs],
  });
  // Every join to a slowly changing dimension goes through its validity window.
  const window = keys.filter((key) => isFields(fieldsOf(key.type_params).validity_params)).flatMap(sqlOf);
  const time = textsOf(fieldsOf(raw.defaults).agg_time_dimension);
  return {
    ...NOTHING,
    definition: definitionOf(raw, ['model']),
    elements: [
      ...keys.map((key) => element(listOf(raw.entities).includes(key) ? 'entity' : 'dimension', key, window)),
      ...textsOf(raw.primary_entity).map((name) => ({ name, expressions: [] })),
      ...listOf(raw.measures)
        .map(fieldsOf)
        .map((measure) => element('measure', measure, sqlOfKeys(aggregatedOver(measure, time)))),
      // What a metric that names no time dimension of its own is aggregated over.
      { name: DEFAULT_TIME, expressions: sqlOfKeys(time) },
    ],
  };
}

const METRIC_KEYS = [
  ...wordSet('type type_params filter calculation_method expression sql timestamp filters window'),
];
const ELEMENT_KEYS = [...wordSet('type type_params expr agg agg_params non_additive_dimension needs')];
/** dbt works the first out from the rest, and some versions write the others as defaults. */
const DERIVED_KEYS = wordSet('input_measures metadata description label');

function definitionOf(raw: Fields, keys: string[]): string {
  const plain = (value: unknown): unknown => {
    if (typeof value === 'string') return plainJinja(value);
    if (typeof value !== 'object' || value === null)
      return value === false || value === null ? undefined : value;
    const entries = Object.entries(value).map(
      ([key, inner]) => [key, DERIVED_KEYS.has(key) ? undefined : plain(inner)] as const,
    );
    const kept = entries.filter(([, inner]) => inner !== undefined).sort(([a], [b]) => (a < b ? -1 : 1));
    return kept.length > 0 ? kept : undefined;
  };
  return fingerprint(JSON.stringify(keys.map((key) => plain(raw[key]))));
}

const DEFAULT_TIME = 'agg_time_dimension';

function aggregatedOver(aggregation: Fields, defaultTime: string[]): string[] {
  const window = fieldsOf(aggregation.non_additive_dimension);
  return [
    ...textsOf(aggregation.agg_time_dimension ?? defaultTime),
    ...textsOf(window.name),
    ...textsOf(window.window_groupings),
  ];
}

function metric(raw: Fields): SemanticUsage {
  const params = fieldsOf(raw.type_params);
  const conversion = fieldsOf(params.conversion_type_params);
  const measures = [params.measure, conversion.base_measure, conversion.conversion_measure];
  const filters = templates([raw.filter, params].flatMap(filtersIn));
  // From dbt 1.12 a simple metric has no measure: it aggregates the model's columns itself.
  const aggregation = params.metric_aggregation_params;
  const names = [
    ...measures.flatMap((measure) => textsOf(fieldsOf(measure).name ?? measure)),
    ...listOf(params.measures).flatMap((measure) => textsOf(fieldsOf(measure).name)),
    ...textsOf(conversion.entity),
    ...listOf(conversion.constant_properties).flatMap((pair) => textsOf(Object.values(fieldsOf(pair)))),
    ...(isFields(aggregation) ? aggregatedOver(aggregation, [DEFAULT_TIME]) : []),
  ];
  const own = isFields(aggregation) ? textsOf(aggregation.expr ?? params.expr ?? raw.name) : [];
  return {
    ...filters,
    expressions: [...own, ...filters.expressions],
    uses: [...names.map((name) => name.split('__')), ...filters.uses],
  };
}

/** Before dbt 1.6 a metric reads a model directly. */
function legacyMetric(raw: Fields): SemanticUsage {
  const filters = listOf(raw.filters).map(fieldsOf);
  const sql = [raw.expression, raw.sql, raw.timestamp, raw.dimensions];
  return {
    ...NOTHING,
    expressions: [...sql, ...filters.flatMap((f) => [f.field, f.value])].flatMap(textsOf),
  };
}

function savedQuery(query: Fields): SemanticUsage {
  const items = [...textsOf(query.group_by), ...textsOf(query.order_by)];
  const calls = items.map((item) => (item.includes('(') ? `{{ ${item} }}` : `{{ Dimension('${item}') }}`));
  return templates([...calls, ...textsOf(query.where), ...filtersIn(query.where)]);
}

/** A filter can stand on the metric and on each of its inputs. */
function filtersIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(filtersIn);
  const fields = fieldsOf(value);
  return [...textsOf(fields.where_sql_template), ...Object.values(fields).flatMap(filtersIn)];
}

const JINJA = /\{\{.*?\}\}/gs;
const CALL = /\b(Dimension|TimeDimension|Entity|Metric)\s*\(([^)]*)\)/g;

/** Reads SQL such as `{{ Dimension('customer__region') }} = 'EU'`. */
function templates(texts: string[]): SemanticUsage {
  const uses: string[][] = [];
  const metrics: string[] = [];
  for (const [, callee, args = ''] of texts.flatMap((text) => [...text.matchAll(CALL)])) {
    const [list = ''] = /\[.*\]/s.exec(args) ?? [];
    const [names, entities] = [quotedIn(args.replace(list, '')), quotedIn(list)];
    if (callee === 'Metric') metrics.push(...names);
    const paths = callee === 'Metric' ? entities : names.map((name) => [...entities, name].join('__'));
    uses.push(...paths.map((path) => path.split('__')));
  }
  return { ...NOTHING, expressions: texts.map((text) => text.replace(JINJA, ' ')), uses, metrics };
}

function quotedIn(text: string): string[] {
  return [...text.matchAll(/['"]([^'"]+)['"]/g)].map(([, name = '']) => name);
}
