import { splitParts } from '../../model/names.js';
import { addTo } from '../../support/maps.js';
import { listWritten, loadDataParser, NOTHING, type Data } from '../dashboards/data.js';
import type { DashboardConsumer, SourceUse, Tool } from '../dashboards/model.js';
import { namesTable } from '../dashboards/read.js';
import { slice, standIn, wholeFile } from '../dashboards/written.js';
import type { ConsumerFile } from '../reader.js';
import { readChart, readFilters } from './charts.js';
import { Models, readMeta } from './models.js';

const IS_CHART = /^["']?(metricQuery|chartKind)["']?\s*:|^contentType:\s*["']?(sql_)?chart\b/m;
const IS_DASHBOARD = /^["']?tiles["']?\s*:/m;
const HAS_SLUG = /^["']?slug["']?\s*:/m;
/** What Lightdash puts under `meta`. dbt's own `metrics` are a list. */
const HAS_SETTINGS =
  /\b(dimension|additional_dimensions|sql_on|sql_filter|sql_where)["']?\s*:|\bmetrics["']?\s*:\s*(#.*\s*)*[{\w"']/;
/** Where a model's YAML names another model. */
const OTHER_MODEL = /\$\{\s*(\w+)\.|\bjoin["']?\s*:\s*["']?(\w+)/g;

/** `meta` in dbt's YAML, and charts and dashboards as code. */
export const lightdash: Tool = {
  mayHold: (path) => /\.ya?ml$/i.test(path),
  holds: ({ text, isOfDbt }) =>
    isOfDbt === true ||
    (IS_CHART.test(text) && /^["']?(slug|tableName)["']?\s*:/m.test(text)) ||
    (IS_DASHBOARD.test(text) && HAS_SLUG.test(text)),
  isOwn: ({ text, isOfDbt }) => !isOfDbt || HAS_SETTINGS.test(text),
  async read(files, context, earlier) {
    const content = files.filter(({ isOfDbt }) => !isOfDbt);
    const hasCharts = content.some(({ text }) => IS_CHART.test(text));
    const yaml = [...files, ...earlier].filter(
      ({ isOfDbt, text }) => isOfDbt && (content.length > 0 || HAS_SETTINGS.test(text)),
    );
    if (yaml.length + content.length === 0) return { consumers: [], hasCharts };
    const parse = await loadDataParser();
    const models = new Models();
    for (const { name, dataset } of context.models) {
      const at = wholeFile((content[0] ?? yaml[0]) as ConsumerFile);
      const table = standIn(splitParts(dataset?.relation ?? '').join('.'), at);
      models.find(name).source = { table, followsModel: true };
    }
    const wanted = new Set(models.byName.keys());
    const consumers = readModels(
      yaml,
      wanted,
      (file) => context.tryReading(file, () => parse(wholeFile(file))),
      models,
      earlier,
    );
    const shownOn = new Map<string, string[]>();
    const dashboards = content.filter(({ text }) => !IS_CHART.test(text));
    const charts = content.filter(
      (file) => IS_CHART.test(file.text) && (namesTable(file, context) || listNamed(file, wanted).length > 0),
    );
    for (const file of charts.length > 0
      ? [...dashboards, ...charts]
      : dashboards.filter((it) => listNamed(it, wanted).length > 0)) {
      const listSources = (): SourceUse[] =>
        listNamed(file, wanted).map((name) => ({
          source: models.find(name).source,
          at: slice(wholeFile(file), file.text.indexOf(name)),
        }));
      const consumer = context.tryReading(
        file,
        () => readContent(parse(wholeFile(file)), file, models, shownOn),
        listSources,
      );
      if (consumer) consumers.push(consumer);
    }
    return { consumers, hasCharts };
  },
};

/** Those of the names that stand in a file, alone or at the start of a field's id. */
function listNamed({ text }: ConsumerFile, names: Set<string>): string[] {
  const words = [...new Set(text.match(/\w+/g))];
  const starts = words.flatMap((word) => [
    word,
    ...Array.from(word.matchAll(/_/g), ({ index }) => word.slice(0, index)),
  ]);
  return [...new Set(starts.filter((start) => names.has(start)))];
}

/** Reads the files that name a wanted model, and adds to `wanted` each model that is built on one. */
function readModels(
  files: ConsumerFile[],
  wanted: Set<string>,
  parse: (file: ConsumerFile) => Data | undefined,
  models: Models,
  earlier: ConsumerFile[],
): DashboardConsumer[] {
  const byName = new Map<string, ConsumerFile[]>();
  for (const file of files) {
    const names = [
      ...file.text.matchAll(OTHER_MODEL),
      ...file.text.matchAll(/\bname["']?\s*:\s*["']?(\w+)/g),
    ];
    for (const name of new Set(names.map((it) => it.slice(1).join('')))) addTo(byName, name, file);
  }
  const entries = new Map<ConsumerFile, Data[]>();
  for (const name of wanted) {
    for (const file of byName.get(name)?.filter((it) => !entries.has(it)) ?? []) {
      entries.set(file, parse(file)?.get('models').items ?? []);
      for (const entry of entries.get(file)?.filter(hasSettings) ?? []) {
        wanted.add(entry.get('name').text ?? '');
        for (const [explore] of readMeta(entry)('explores').entries) wanted.add(explore.text);
      }
    }
  }
  // The head's come first, so the base adds only what the pull request takes away.
  const consumers = files.flatMap((file) =>
    (entries.get(file) ?? []).flatMap((entry): DashboardConsumer | [] => {
      const name = entry.get('name').written;
      if (!name) return [];
      const uses = models.add(entry, name);
      if (earlier.includes(file) || !hasSettings(entry)) return [];
      const meta = readMeta(entry);
      const owners = [meta('owner'), meta('owners'), meta('spotlight').get('owner')].flatMap(listNames);
      return { kind: 'lightdash_model', key: name.text, name: name.text, file, owners, uses };
    }),
  );
  models.link();
  return consumers;
}

function hasSettings(entry: Data): boolean {
  return [entry, ...entry.get('columns').items].map(readMeta).some((meta) => {
    const fields = [
      meta('dimension'),
      ...['metrics', 'additional_dimensions'].flatMap((key) => meta(key).parts),
    ];
    return (
      fields.some((field) => ['type', 'sql', 'label', 'hidden'].some((key) => field.get(key) !== NOTHING)) ||
      [meta('sql_filter'), meta('sql_where'), ...meta('joins').findAll('sql_on')].some(({ text }) => text)
    );
  });
}

function listNames(owner: Data): string[] {
  return owner.items.flatMap((it) => [it, it.get('name'), it.get('email')].flatMap(({ text }) => text ?? []));
}

function readContent(
  data: Data,
  file: ConsumerFile,
  models: Models,
  shownOn: Map<string, string[]>,
): DashboardConsumer {
  const [key = file.path, name = key] = [data.get('slug').text, data.get('name').text];
  const about = { key, name, file, owners: [data.get('owner'), data.get('ownerEmail')].flatMap(listNames) };
  if (IS_CHART.test(file.text))
    return { kind: 'lightdash_chart', ...about, dashboards: shownOn.get(key), uses: readChart(data, models) };
  const slugs = listWritten(data.get('tiles').findAll('chartSlug')).map(({ text }) => text);
  for (const slug of new Set(slugs)) addTo(shownOn, slug, name);
  return { kind: 'lightdash_dashboard', ...about, uses: readFilters(data, models) };
}
