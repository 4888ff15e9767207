import { UNKNOWN_NAME } from '../../sql/query.js';
import { addTo } from '../../support/maps.js';
import { loadDataParser, type Data, type DataParser } from '../dashboards/data.js';
import {
  asLeftovers,
  UnreadableFile,
  type DashboardConsumer,
  type Field,
  type Tool,
  type Use,
} from '../dashboards/model.js';
import { namesTable } from '../dashboards/read.js';
import { slice, standIn, wholeFile } from '../dashboards/written.js';
import type { ConsumerFile } from '../reader.js';
import { openJson, readParams, useColumn, useSql, type Dataset } from './params.js';

const IS_CHART = /^["']?(slice_name|dataset_uuid)["']?\s*:/m;
const IS_DASHBOARD = /^(["']?dashboard_title["']?| +native_filter_configuration)\s*:/m;
const IS_DATASET = /^["']?table_name["']?\s*:/m;
/** Other tools have a `table_name` too. */
const DATASET_KEY = /^["']?(database_uuid|main_dttm_col)["']?\s*:/m;
/** Files are linked by these alone. */
const LINK = /(?:dataset_uuid|datasetUuid)\\?["']?\s*:\s*\\?["']?([\w-]+)/g;

/** Superset's and Preset's exports. */
export const superset: Tool = {
  mayHold: (path) => /\.ya?ml$/i.test(path),
  holds: (file) => isDataset(file) || IS_CHART.test(file.text) || IS_DASHBOARD.test(file.text),
  async read(files, context, earlier) {
    const hasCharts = files.some(({ text }) => IS_CHART.test(text));
    const naming = [...files, ...earlier].filter((file) => isDataset(file) && namesTable(file, context));
    if (naming.length === 0) return { consumers: [], hasCharts };
    const parse = await loadDataParser();
    const datasets = new Map<string, Dataset>();
    const consumers = naming.flatMap((file) => {
      const { dataset, consumer } =
        context.tryReading(file, () => readDataset(parse(wholeFile(file)), file)) ?? {};
      if (!dataset || !consumer) return [];
      const known = datasets.get(consumer.key) ?? dataset;
      datasets.set(consumer.key, known);
      // A chart may still name what the pull request takes out of its dataset.
      for (const [name, field] of dataset.metrics)
        if (!known.metrics.has(name)) known.metrics.set(name, field);
      for (const [name, field] of dataset.columns)
        if (!known.columns.has(name) && !known.listed.has(name)) known.columns.set(name, field);
      return earlier.includes(file) ? [] : consumer;
    });
    const shownOn = new Map<string, string[]>();
    const reader = { datasets, parse, shownOn };
    for (const [pattern, read] of [
      [IS_DASHBOARD, readDashboard],
      [IS_CHART, readChart],
    ] as const) {
      for (const file of files.filter(({ text }) => pattern.test(text))) {
        const links = [...file.text.matchAll(LINK)].flatMap(({ 1: uuid = '', index }) => {
          const source = datasets.get(uuid)?.source;
          return source ? { source, at: slice(wholeFile(file), index) } : [];
        });
        if (links.length === 0 && pattern === IS_CHART) continue;
        const consumer = context.tryReading(
          file,
          () => read(parse(wholeFile(file)), file, reader),
          () => links,
        );
        if (consumer)
          consumers.push(
            pattern === IS_CHART ? { ...consumer, uses: [...links, ...consumer.uses] } : consumer,
          );
      }
    }
    return { consumers, hasCharts };
  },
};

interface Reader {
  datasets: Map<string, Dataset>;
  parse: DataParser;
  /** By a chart's uuid: the titles of its dashboards. */
  shownOn: Map<string, string[]>;
}

function isDataset({ text }: ConsumerFile): boolean {
  return IS_DATASET.test(text) && DATASET_KEY.test(text);
}

function describe(data: Data, nameKey: string, file: ConsumerFile): Omit<DashboardConsumer, 'kind' | 'uses'> {
  const owners = ['owners', 'certified_by'].flatMap((key) =>
    data.get(key).items.flatMap(({ text }) => text ?? []),
  );
  return { key: data.get('uuid').text ?? file.path, name: data.get(nameKey).text ?? file.path, file, owners };
}

function readDataset(data: Data, file: ConsumerFile): { dataset: Dataset; consumer: DashboardConsumer } {
  const [name, sql] = [data.get('table_name').written, data.get('sql').written];
  if (!name) throw new UnreadableFile('its `table_name` is no name');
  const schema = ['catalog', 'schema']
    .map((key) => data.get(key).text ?? '')
    .map((part) => (/\{[{%]/.test(part) ? UNKNOWN_NAME : part))
    .join('.');
  const source = sql?.text.trim()
    ? { sql: [sql], schema }
    : { table: standIn(`${schema}.${name.text}`, name) };
  const dataset: Dataset = {
    name: name.text,
    source,
    columns: new Map(),
    metrics: new Map(),
    listed: new Set(),
  };
  const readFields = (list: string, nameKey: string, fields: Map<string, Field>): Use[] =>
    data.get(list).items.flatMap((item): Use | [] => {
      const [at, expression] = [item.get(nameKey).written, item.get('expression').written];
      if (!at) return [];
      if (!expression) {
        dataset.listed.add(at.text);
        return { source, column: at, only: 'listed' };
      }
      const field = { name: at.text, uses: [useSql(expression, dataset)] };
      fields.set(at.text, field);
      return { field };
    });
  const uses = [
    ...readFields('columns', 'column_name', dataset.columns),
    ...readFields('metrics', 'metric_name', dataset.metrics),
  ];
  const [time, predicate] = [data.get('main_dttm_col').written, data.get('fetch_values_predicate').written];
  const timeUses = time ? [useColumn(time, dataset, 'filtered')] : [];
  uses.push(
    ...(data.get('always_filter_main_dttm').text === 'true' ? timeUses : asLeftovers(timeUses)),
    ...(predicate ? [useSql(predicate, dataset, 'filtered')] : []),
  );
  return {
    dataset,
    consumer: {
      kind: 'superset_dataset',
      ...describe(data, 'table_name', file),
      uses: [{ source }, ...uses],
    },
  };
}

function readChart(data: Data, file: ConsumerFile, { datasets, parse, shownOn }: Reader): DashboardConsumer {
  const about = describe(data, 'slice_name', file);
  const [dataset, params] = [datasets.get(data.get('dataset_uuid').text ?? ''), data.get('params')];
  const read = (settings: Data): Use[] => (dataset ? readParams(settings, dataset, parse) : []);
  // It repeats `params`, for reports and alerts.
  const saved = openJson(data.get('query_context'), parse);
  const repeated = [...saved.get('form_data').items, ...saved.get('queries').items].flatMap(read);
  const uses = [...read(openJson(params, parse)), ...asLeftovers(repeated)];
  return { kind: 'superset_chart', ...about, dashboards: shownOn.get(about.key), uses };
}

function readDashboard(
  data: Data,
  file: ConsumerFile,
  { datasets, parse, shownOn }: Reader,
): DashboardConsumer {
  const about = describe(data, 'dashboard_title', file);
  const charts = data.get('position').entries.flatMap(([, part]) => part.get('meta').get('uuid').text ?? []);
  for (const uuid of new Set(charts)) addTo(shownOn, uuid, about.name);
  const filters = ['native_filter_configuration', 'chart_customization_config'].flatMap(
    (key) => data.get('metadata').get(key).items,
  );
  const uses = filters.flatMap((filter) =>
    filter.get('targets').items.flatMap((target): Use | [] => {
      const dataset = datasets.get(target.get('datasetUuid').text ?? '');
      const column = target.get('column').get('name').written;
      if (!dataset || !column) return [];
      const own = [useColumn(column, dataset), ...readParams(filter, dataset, parse)];
      return { field: { name: filter.get('name').text, uses: own }, usage: 'filtered' };
    }),
  );
  return { kind: 'superset_dashboard', ...about, uses };
}
