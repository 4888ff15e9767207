import type { Usage } from '../../model/consumer.js';
import { listWritten, type Data } from '../dashboards/data.js';
import { asLeftovers, type Field, type Use } from '../dashboards/model.js';
import { matchAll, slice, type Written } from '../dashboards/written.js';
import type { Model, Models } from './models.js';

const REFERENCE = /\$\{\s*(\w+\.\w+)\s*\}/dg;
/** These say how the results are shown. */
const LAYOUT = ['chartConfig', 'tableConfig', 'pivotConfig'];

/** What a chart takes from its models, or from the tables that its SQL names. */
export function readChart(chart: Data, models: Models): Use[] {
  const [sql, query] = [chart.get('sql').written, chart.get('metricQuery')];
  const table = chart.get('tableName').written ?? query.get('exploreName').written;
  if (!table) return sql ? [{ source: { sql: [sql] } }] : [];
  const explore = models.find(table.text);
  const scope = models.scope(explore);
  const needed = new Map([[explore.name, explore]]);
  /** The fields that the chart makes for itself. */
  const own = new Map<string, Field>();
  const useId = (id: Written | undefined, usage?: Usage): Use[] => {
    const field = own.get(id?.text ?? '');
    if (field) return [{ field, at: id, usage }];
    const found = id && findField(id, explore, models);
    if (found) needed.set(found.alias, found.model);
    return found?.model.use(found.name, usage) ?? [];
  };
  const defined = ['additionalMetrics', 'customDimensions']
    .flatMap((key) => query.get(key).items)
    .map((item) => {
      const model = scope(item.get('table').text ?? '') ?? explore;
      const [name = '', references] = [item.get('name').text, listWritten(item.findAll('fieldRef'))];
      const uses = [
        ...model.useSql(item.get('sql').written, scope),
        ...references.flatMap((it) => model.useReference(it, scope, 'filtered')),
        ...useId(item.get('dimensionId').written),
        ...asLeftovers(listWritten(item.get('baseDimensionName').items).flatMap((it) => model.use(it))),
      ];
      own.set(item.get('id').text ?? `${item.get('table').text ?? ''}_${name}`, { name, uses });
      return uses;
    });
  const useAll = (ids: Data[], usage: Usage): Use[] => ids.flatMap(({ written }) => useId(written, usage));
  const uses = [
    ...useAll(query.get('dimensions').items, 'grouped'),
    ...useAll(query.get('metrics').items, 'selected'),
    ...useAll(query.get('sorts').findAll('fieldId'), 'ordered'),
    ...useAll(query.get('filters').findAll('fieldId'), 'filtered'),
    ...listWritten(query.get('tableCalculations').findAll('sql'))
      .flatMap((sql) => matchAll(sql, REFERENCE).flat())
      .flatMap((name) =>
        name && !own.has(name.text.replace('.', '_')) ? explore.useReference(name, scope) : [],
      ),
  ];
  const joins = [...explore.joins].filter(([alias, { isAlways }]) => isAlways || needed.has(alias));
  const settings = [
    ...joins.map(([, { field }]) => field),
    ...[...needed.values()].map(({ filters }) => filters),
  ];
  const layout = [...LAYOUT.map((key) => chart.get(key)), query.get('dimensionOverrides')].flatMap((it) =>
    it.listTexts(),
  );
  return [
    { source: explore.source, at: table },
    ...uses,
    ...settings.map((field) => ({ field, at: table })),
    ...asLeftovers([...defined.flat(), ...layout.flatMap((id) => useId(id))]),
  ];
}

export function readFilters(dashboard: Data, models: Models): Use[] {
  const filters = dashboard.get('filters');
  return [
    ...filters.findAll('target'),
    ...filters.findAll('tileTargets').flatMap(({ parts }) => parts),
  ].flatMap((target) => {
    const id = target.get('fieldId').written;
    const found = id && findField(id, models.find(target.get('tableName').text ?? ''), models);
    return found?.model.use(found.name, 'filtered') ?? [];
  });
}

/** A field's id is `MODEL_FIELD`, and both may hold `_`. A model of the explore is meant first, and then a field that exists. */
function findField(
  id: Written,
  explore: Model,
  models: Models,
): { alias: string; model: Model; name: Written } | undefined {
  const scope = models.scope(explore);
  const readings = [...id.text.matchAll(/_/g)].reverse().flatMap(({ index }) => {
    const alias = id.text.slice(0, index);
    const model = scope(alias);
    return model ? { alias, model, name: slice(id, index + 1) } : [];
  });
  const near = readings.filter(({ alias }) => alias === explore.name || explore.joins.has(alias));
  const candidates = near.length > 0 ? near : readings;
  return candidates.find(({ model, name }) => model.findName(name)) ?? candidates[0];
}
