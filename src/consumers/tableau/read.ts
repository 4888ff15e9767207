import path from 'node:path';
import { quote } from '../../model/change.js';
import type { Usage } from '../../model/consumer.js';
import { addTo, groupBy } from '../../support/maps.js';
import { UnreadableFile, type DashboardConsumer, type Tool, type Use } from '../dashboards/model.js';
import { namesTable } from '../dashboards/read.js';
import type { ConsumerFile } from '../reader.js';
import { unzip } from './archive.js';
import { DataSource, listReferences } from './data-source.js';
import type { Element } from './xml.js';

/** How a workbook connects to a data source on the server. */
const TO_PUBLISHED = /class=['"]sqlproxy['"]/;
/** These keep fields that the sheet no longer shows, or say nothing of how it uses them. */
const NO_SHELF = /^(style|datasource-dependencies|slices)$/;

interface Workbook {
  file: ConsumerFile;
  name: string;
  root: Element;
  sources: Map<string, DataSource>;
}

/** Workbooks and data sources, plain or zipped. */
export const tableau: Tool = {
  mayHold: (file) => /\.(twb|tds)x?$/i.test(file),
  holds: () => true,
  async read(given, context) {
    const files: ConsumerFile[] = [];
    let hasCharts = false;
    for (const each of given) {
      const file = await unzip(each);
      if (typeof file === 'string') {
        context.unread(each.path, `${quote(each.path)} could not be read: ${file}. It may use any table.`);
        continue;
      }
      hasCharts ||= /<worksheet\s/.test(file.text);
      if (namesTable(file, context) || TO_PUBLISHED.test(file.text)) files.push(file);
    }
    if (!files.some((file) => namesTable(file, context))) return { consumers: [], hasCharts };
    const { readXml: parse } = await import('./xml.js');
    const workbooks = files.flatMap(
      (file) => context.tryReading(file, () => openWorkbook(file, parse(file))) ?? [],
    );
    connectPublished(workbooks);
    return { consumers: workbooks.flatMap(listConsumers), hasCharts };
  },
};

function openWorkbook(file: ConsumerFile, root: Element): Workbook {
  if (root.name !== 'workbook' && root.name !== 'datasource')
    throw new UnreadableFile('it holds neither a workbook nor a data source');
  const sources = new Map<string, DataSource>();
  for (const element of root.name === 'datasource' ? [root] : root.at('datasources', 'datasource')) {
    const name = element.get('name') ?? element.get('formatted-name') ?? '';
    sources.set(name, new DataSource(element, (other) => sources.get(other)));
  }
  for (const list of root.findAll('datasource-dependencies'))
    sources.get(list.get('datasource') ?? '')?.addDefinitions(list);
  return { file, name: path.posix.parse(file.path).name, root, sources };
}

/** The server knows a data source by its name, less spaces and signs. */
function connectPublished(workbooks: Workbook[]): void {
  const listNames = ({ element }: DataSource, ...others: (string | undefined)[]): string[] =>
    [element.at('repository-location')[0]?.get('id'), ...others, element.get('caption')].flatMap(
      (name) => name?.toLowerCase().replace(/[^\p{L}\d]/gu, '') ?? [],
    );
  const findProxy = ({ element }: DataSource): Element | undefined =>
    element.findAll('connection').find((it) => it.get('class') === 'sqlproxy');
  const published = new Map<string, DataSource>();
  for (const { root, name, sources } of workbooks) {
    for (const [key, source] of root.name === 'datasource' ? sources : [])
      for (const each of findProxy(source) ? [] : listNames(source, name, key)) published.set(each, source);
  }
  for (const source of workbooks.flatMap(({ sources }) => [...sources.values()])) {
    const proxy = findProxy(source);
    if (proxy)
      [source.published] = listNames(source, proxy.get('dbname')).flatMap((it) => published.get(it) ?? []);
  }
}

function listConsumers({ file, name: title, root, sources }: Workbook): DashboardConsumer[] {
  const workbook = root.name === 'datasource' ? undefined : title;
  const shownOn = new Map<string, string[]>();
  for (const dashboard of root.at('dashboards', 'dashboard')) {
    for (const sheet of groupBy(dashboard.findAll('zone'), (zone) => zone.get('name')).keys())
      addTo(shownOn, sheet, dashboard.get('name') ?? '');
  }
  const ofSources = [...sources].map(([key, source]): DashboardConsumer => {
    source.link();
    const name = source.element.get('caption') ?? (workbook === undefined ? title : key);
    const uses = [...source.setup.uses, ...source.listed];
    return { kind: 'tableau_source', key: `${title}.${name}`, name, workbook, file, uses };
  });
  const ofSheets = root.at('worksheets', 'worksheet').map((sheet): DashboardConsumer => {
    const name = sheet.get('name') ?? '';
    const [dashboards, uses] = [shownOn.get(name), readSheet(sheet, sources)];
    return { kind: 'tableau_sheet', key: `${title}.${name}`, name, dashboards, workbook, file, uses };
  });
  return [...ofSources, ...ofSheets];
}

function readSheet(sheet: Element, sources: Map<string, DataSource>): Use[] {
  const readShelves = (element: Element, outer?: Usage): Use[] => {
    if (NO_SHELF.test(element.name)) return [];
    const usage = element.name === 'filter' ? 'filtered' : element.name.includes('sort') ? 'ordered' : outer;
    const attributes = element.attributes.filter((name) => element.get(name)?.includes('].['));
    const texts = [
      ...attributes.map((name) => element.written(name)),
      ...(element.children.length > 0 ? [] : [element.content]),
    ];
    const own = texts.flatMap(listReferences).flatMap(({ owner = '', name }) => {
      const shown = name.text.endsWith(':nk') || name.text.endsWith(':ok') ? 'grouped' : 'selected';
      return sources.get(owner)?.use({ name }, usage ?? shown) ?? [];
    });
    return [...own, ...element.children.flatMap((child) => readShelves(child, usage))];
  };
  const onShelves = readShelves(sheet);
  const shown = new Set(onShelves.map((use) => 'field' in use && use.field));
  const lists = sheet.findAll('datasource-dependencies');
  const others = lists.flatMap((list) => {
    const source = sources.get(list.get('datasource') ?? '');
    const names = list.at('column').flatMap((column) => listReferences(column.written('name')));
    return names.flatMap((name) => source?.use(name) ?? []);
  });
  const named = [
    ...sheet.findAll('datasource').map((it) => it.get('name')),
    ...lists.map((it) => it.get('datasource')),
  ];
  const setups = [...new Set(named)].flatMap((name) => sources.get(name ?? '')?.setup ?? []);
  return [
    ...setups.map((field) => ({ field, at: sheet.start })),
    ...onShelves,
    ...others.filter((use) => !('field' in use && shown.has(use.field))),
  ];
}
