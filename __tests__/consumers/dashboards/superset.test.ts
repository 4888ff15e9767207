import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { MODELS, renameChannel } from '../../support/dashboards.js';
import { findReaders, REMOVED } from '../../support/outside-consumers.js';

const dataset = (more = {}) =>
  stringify({
    table_name: 'orders',
    schema: 'prod',
    sql: null,
    main_dttm_col: 'channel',
    uuid: 'd-1',
    columns: [{ column_name: 'channel', expression: null }, { column_name: 'amount' }],
    database_uuid: 'b-1',
    ...more,
  });
const chart = (params: unknown, more = {}) =>
  stringify({ slice_name: 'Sales', params, uuid: 'c-1', dataset_uuid: 'd-1', ...more });
const filesFor = (params: unknown, more = {}) => ({ 'd.yaml': dataset(more), 'c.yaml': chart(params) });
const read = (params: unknown, more = {}) => findReaders({ files: filesFor(params, more), models: MODELS });
const simple = (name: string) => ({ expressionType: 'SIMPLE', column: { column_name: name } });

describe('a chart', () => {
  test.each([
    { groupby: ['channel'] },
    { groupby_b: 'channel' },
    { groupbyRows: ['channel'] },
    { x_axis: { sqlExpression: 'upper(orders.channel)', label: 'x' } },
    { entity: 'channel' },
    { query_mode: 'raw', all_columns: ['channel'] },
    { query_mode: 'raw', order_by_cols: ['["channel", false]'] },
    { metric: simple('channel') },
    { timeseries_limit_metric: { expressionType: 'SQL', sqlExpression: 'max("CHANNEL")' } },
    { adhoc_filters: [{ expressionType: 'SIMPLE', subject: 'channel', operator: 'IN' }] },
    { adhoc_filters: [{ expressionType: 'SQL', sqlExpression: "channel = 'web'", subject: 'amount' }] },
    { metrics: [{ sqlExpression: '(select max(channel) from prod.orders)' }] },
    { spatial: { latCol: 'channel' } },
    { viz_type: 'tree_chart', parent: 'channel' },
    '{"groupby": ["channel"]}',
  ])('fails with %j', async (params) => {
    expect((await read(params)).resultOf('Sales')).toBe('fails');
  });

  test.each([
    { form_data_bak: { groupby: ['channel'] }, queries_bak: [{ columns: ['channel'] }] },
    { temporal_columns_lookup: { channel: true }, column_config: { channel: {} } },
    { query_mode: 'raw', groupby: ['channel'], metrics: [simple('channel')] },
    { query_mode: 'aggregate', all_columns: ['channel'], order_by_cols: ['["channel", true]'] },
    { metric: { ...simple('amount'), sqlExpression: 'max(channel)', label: 'channel' } },
    { metric: { ...simple('channel'), expressionType: 'SQL', sqlExpression: "count('channel')" } },
    { adhoc_filters: [{ subject: 'amount', comparator: 'channel' }] },
    { adhoc_filters: [{ subject: 'channel', operator: 'TEMPORAL_RANGE', comparator: 'No filter' }] },
  ])('is cleared with %j', async (params) => {
    const { resultOf, consumers } = await read(params);
    expect(resultOf('Sales')).toBe('cleared');
    expect(consumers.orders).toMatchObject({ impact: 'cleared', onlyLists: true });
  });

  test('says how and where it uses the column, on which dashboard, and whose it is', async () => {
    const board = stringify({ dashboard_title: 'Weekly', position: { a: { meta: { uuid: 'c-1' } } } });
    const files = {
      'd.yaml': dataset(),
      'c.yaml': chart({ groupby: ['channel'] }, { owners: ['Ann'] }),
      'b.yaml': board,
    };
    const { Sales } = (await findReaders({ files })).consumers;
    expect(Sales).toMatchObject({ via: { usage: ['grouped'] }, places: [{ file: 'c.yaml', line: 4 }] });
    expect(Sales.node).toMatchObject({ kind: 'superset_chart', dashboards: ['Weekly'] });
    expect(Sales.node.owners[0]).toEqual({ origin: 'dashboard', names: ['Ann'] });
  });

  test('is shown at the line with the column, and not at a longer name above it', async () => {
    const files = filesFor({ metric: { sqlExpression: 'max(channel_id)\n+ max(channel)' } });
    const line = files['c.yaml'].split('\n').findIndex((text) => text.includes('max(channel)')) + 1;
    expect((await findReaders({ files })).consumers.Sales.places).toMatchObject([{ file: 'c.yaml', line }]);
  });

  test('keeps metrics and columns of one name apart', async () => {
    const metrics = [
      { metric_name: 'channel', expression: 'sum(amount)' },
      { metric_name: 'amount', expression: 'max(channel)' },
    ];
    expect((await read({ metric: 'channel', groupby: ['amount'] }, { metrics })).resultOf('Sales')).toBe(
      'cleared',
    );
    expect((await read({ metric: 'amount' }, { metrics })).asFields('Sales')).toEqual(['amount']);
  });

  test('with no title is known by its file', async () => {
    const files = { 'd.yaml': dataset(), 'c.yaml': chart({ entity: 'channel' }, { slice_name: undefined }) };
    expect((await findReaders({ files })).resultOf('c.yaml')).toBe('fails');
  });

  test('fails with its table', async () => {
    expect((await findReaders({ files: filesFor({}), change: REMOVED })).resultOf('Sales')).toBe('fails');
  });

  test('that cannot be read is possible, and stops no other', async () => {
    const files = { ...filesFor({ entity: 'channel' }), 'bad.yaml': `${chart({})}a: [` };
    const { resultOf, notes } = await findReaders({ files });
    expect([resultOf('bad.yaml'), resultOf('Sales')]).toEqual(['possible', 'fails']);
    expect(notes.join()).toMatch(/`bad.yaml` could not be read in full: it is not valid YAML at line \d/);
  });
});

describe('a dataset', () => {
  test.each([
    ['fails', "select amount from orders where channel = 'web'", {}],
    ['fails', 'select * from prod.orders', { groupby: ['channel'] }],
    ['fails', "select 1 from prod.orders {% if filter_values('a') %} where channel > 0 {% endif %}", {}],
    ['cleared', 'select * from prod.orders', { groupby: ['amount'] }],
    ['cleared', 'select amount as channel from prod.orders', { groupby: ['channel'] }],
    ['cleared', 'select channel from prod.customers', { groupby: ['channel'] }],
  ])('leaves its chart %s with %s', async (result, sql, params) => {
    expect((await read(params, { sql })).resultOf('Sales')).toBe(result);
  });

  test('with Jinja for its schema may be the table', async () => {
    expect((await read({ entity: 'channel' }, { schema: '{{ env }}' })).resultOf('Sales')).toBe('possible');
  });

  test('may use what it lists where the files hold no chart', async () => {
    expect((await findReaders({ files: { 'd.yaml': dataset() } })).resultOf('orders')).toBe('possible');
  });

  test('whose aliases multiply is refused', async () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
    const { notes } = await findReaders({
      files: { 'd.yaml': `${dataset()}a0: &a0 x\n${levels.join('\n')}` },
    });
    expect(notes.join()).toContain('more than 5,000,000 values');
  });
});

describe('a rename', () => {
  test('edits the column in the dataset and the chart, and no label, value or metric', async () => {
    const build = (name: string) => ({
      'd.yaml': dataset({
        main_dttm_col: name,
        columns: [{ column_name: name }],
        metrics: [{ metric_name: 'channel', expression: `count(${name}) -- channel` }],
      }),
      'c.yaml': chart(
        {
          groupby: [name, { sqlExpression: `${name} || 'channel'`, label: 'channel' }],
          metric: 'channel',
          order_by_cols: [`["${name}", false]`],
          column_config: { [name]: {} },
        },
        {
          query_context: JSON.stringify({
            queries: [{ columns: [name], filters: [{ col: name, val: 'channel' }] }],
          }),
        },
      ),
    });
    expect(await renameChannel({ files: build('channel') })).toEqual({ files: build('route'), problems: [] });
  });

  test("keeps a query's output, so that its charts stay as they are", async () => {
    const files = filesFor({ groupby: ['channel'] }, { sql: 'SQL' });
    const withSql = (sql: string) => ({
      ...files,
      'd.yaml': files['d.yaml'].replace('SQL', JSON.stringify(sql)),
    });
    const renamed = await renameChannel({
      files: withSql('select\n"CHANNEL" from orders\nwhere\nchannel > 0'),
    });
    expect(renamed.files).toEqual(withSql('select\n"ROUTE" as "CHANNEL" from orders\nwhere\nroute > 0'));
  });

  test('leaves a name with signs in it to a person', async () => {
    const files = filesFor({ groupby: ['channel'] });
    const renamed = await renameChannel({ files }, 'a: b');
    expect(renamed.files).toEqual(files);
    expect(renamed.problems).toContain('the new name needs quotes');
  });
});
