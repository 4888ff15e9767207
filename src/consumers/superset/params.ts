import type { Usage } from '../../model/consumer.js';
import { listWritten, type Data, type DataParser } from '../dashboards/data.js';
import { asLeftovers, type Field, type Source, type SourceUse, type Use } from '../dashboards/model.js';
import type { Written } from '../dashboards/written.js';

export interface Dataset {
  name: string;
  source: Source;
  /** Its calculated columns. */
  columns: Map<string, Field>;
  metrics: Map<string, Field>;
  /** The names of its other columns. */
  listed: Set<string>;
}

/** The settings that hold columns or metrics, in any kind of chart. A mixed chart's second query adds `_b`. */
const SETTINGS: [key: RegExp, usage: Usage, holds: 'columns' | 'metrics' | 'either'][] = [
  [
    /^(all_columns(_[xy])?|column|js_columns|tooltip_columns|(start|end)_time|id|parent|name)$/,
    'selected',
    'columns',
  ],
  [
    /^(groupby\w*|columns|x_axis|y_axis|entity|series(_columns)?|dimension|(source|target)(_category)?)$/,
    'grouped',
    'columns',
  ],
  [/^(line_column|geojson|geom_column|mapbox_label|tooltip_contents)$/, 'selected', 'columns'],
  [/^granularity(_sqla)?$/, 'filtered', 'columns'],
  [/^(metrics?(_2)?|(percent|tooltip)_metrics|secondary_metric|point_radius_fixed)$/, 'selected', 'metrics'],
  [/^((timeseries|series)_limit_metric|orderby|sortMetric)$/, 'ordered', 'metrics'],
  [/^(x|y|size|point_radius)$/, 'selected', 'either'],
];
const ONLY_IN_TREE = /^(id|parent|name)$/;
const ONLY_RAW = /^(all_columns|order_by_cols)$/;
const ONLY_AGGREGATED = /^(groupby|metrics|percent_metrics|timeseries_limit_metric)$/;
/** These are maps by a column's name, and keep one that the chart has dropped. */
const BY_COLUMN = /^(column_config|temporal_columns_lookup)$/;

/** A value may also be kept as JSON in a string. */
export function openJson(value: Data, parse: DataParser): Data {
  return value.written ? parse(value.written, 'JSON') : value;
}

/** What a chart's `params`, or a dashboard's filter, takes from its dataset. */
export function readParams(params: Data, dataset: Dataset, parse: DataParser): Use[] {
  const isTree = params.get('viz_type').text === 'tree_chart';
  const isTable = params.get('viz_type').text === 'table' && params.get('all_columns').items.length > 0;
  const mode = params.get('query_mode').text ?? (isTable ? 'raw' : undefined);
  const unused = mode === 'raw' ? ONLY_AGGREGATED : mode && ONLY_RAW;
  return params.entries.flatMap(([{ text }, value]) => {
    const key = text.replace(/_b$/, '');
    const uses = ONLY_IN_TREE.test(key) && !isTree ? [] : readSetting(key, value, dataset, parse);
    return unused && unused.test(key) ? asLeftovers(uses) : uses;
  });
}

function readSetting(key: string, value: Data, dataset: Dataset, parse: DataParser): Use[] {
  if (key === 'adhoc_filters') return value.items.flatMap((filter) => readFilter(filter, dataset));
  if (key === 'filters')
    return listWritten(value.findAll('col')).map((name) => useColumn(name, dataset, 'filtered'));
  if (BY_COLUMN.test(key)) return asLeftovers(value.entries.map(([name]) => useColumn(name, dataset)));
  if (key === 'order_by_cols') {
    const names = value.items.flatMap((it) => openJson(it, parse).items[0]?.written ?? []);
    return names.map((name) => useColumn(name, dataset, 'ordered'));
  }
  if (key.endsWith('spatial')) {
    const names = value.entries.flatMap(([{ text }, { written }]) => (text.endsWith('Col') && written) || []);
    return names.map((name) => useColumn(name, dataset, 'selected'));
  }
  const [, usage, holds] = SETTINGS.find(([pattern]) => pattern.test(key)) ?? [];
  if (!usage) return [];
  return value.items.flatMap((item): Use | [] => {
    const inner = item.get('type').text === 'metric' ? item.get('value') : item;
    const name = inner.written;
    if (!name) return readAdHoc(inner, dataset, usage);
    const field = holds === 'columns' ? undefined : dataset.metrics.get(name.text);
    if (field) return { field, at: name, usage };
    return holds === 'metrics' ? [] : useColumn(name, dataset, usage);
  });
}

/** Each keeps what it had under its other `expressionType`. */
function readAdHoc(item: Data, dataset: Dataset, usage: Usage): Use | [] {
  const sql = item.get('expressionType').text === 'SIMPLE' ? undefined : item.get('sqlExpression').written;
  const name =
    item.get('subject').written ??
    item.get('column').get('column_name').written ??
    item.get('column_name').written;
  if (!sql) return name ? useColumn(name, dataset, usage) : [];
  return dataset.columns.has(sql.text) ? useColumn(sql, dataset, usage) : useSql(sql, dataset, usage);
}

function readFilter(filter: Data, dataset: Dataset): Use[] {
  const at = filter.get('subject').written;
  const field = at && filter.get('clause').text === 'HAVING' ? dataset.metrics.get(at.text) : undefined;
  const uses = [
    field ? { field, at, usage: 'filtered' as const } : readAdHoc(filter, dataset, 'filtered'),
  ].flat();
  // Every new chart gets one of these, and it sends no SQL.
  const isOff =
    filter.get('operator').text === 'TEMPORAL_RANGE' && filter.get('comparator').text === 'No filter';
  return isOff ? asLeftovers(uses) : uses;
}

export function useColumn(name: Written, { source, columns }: Dataset, usage?: Usage): Use {
  const field = columns.get(name.text);
  return field ? { field, at: name, usage } : { source, column: name, at: name, usage };
}

export function useSql(sql: Written, { source, name }: Dataset, usage?: Usage): SourceUse {
  return { source, sql, alias: 'table' in source ? name : 'virtual_table', at: sql, usage };
}
