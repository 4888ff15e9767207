import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import type { Edit } from '../stand-in/git.js';
import { configure, dropColumn, editSql, write } from '../stand-in/shop.js';
import { branchOfShop } from '../support/branch.js';
import { cli } from '../support/sandbox.js';

const dataset = (metrics: object[] = []) =>
  write(
    'bi/orders.yaml',
    stringify({
      table_name: 'orders',
      schema: 'prod',
      uuid: 'd',
      database_uuid: 'b',
      metrics,
      columns: [{ column_name: 'status' }],
    }),
  );
const chart = (params: object) =>
  write(
    'bi/chart.yaml',
    stringify({ slice_name: 'By *status*', uuid: 'c', dataset_uuid: 'd', params, owners: ['Ann'] }),
  );
const board = write(
  'bi/board.yaml',
  stringify({ dashboard_title: 'Weekly trading', position: { a: { meta: { uuid: 'c' } } } }),
);
const MANIFESTS = ['--base-manifest', 'git:manifest.json', '--head-manifest', 'manifest.json'];

async function checkEdits(onMain: Edit[], edits: Edit[], format: string) {
  const { root, check } = branchOfShop(configure({ aliases: { Ann: '@acme/viz' } }), board, ...onMain);
  for (const edit of edits) edit(root);
  return (await check(root, ...MANIFESTS, '--format', format)).stdout;
}
const findChart = (json: string) =>
  JSON.parse(json)
    .changes.flatMap(({ consumers }: any) => consumers)
    .find(({ id }: any) => id === 'superset_chart.c');

test('the owner that a chart names reads which chart, on which dashboard, does what', async () => {
  const comment = await checkEdits(
    [dataset(), chart({ groupby: ['status'] })],
    [dropColumn('orders', 'status')],
    'markdown',
  );
  expect(comment).toContain('@acme/viz');
  expect(comment).toContain(
    '**By \\*status\\*** (Superset chart, on _Weekly trading_) will fail: it groups by `status` of `orders`, in `chart.yaml:6`',
  );
  expect(comment).toContain('still listed by the Superset dataset `orders`');
});

test('a chart still fails where the pull request takes its metric away with the column', async () => {
  const onMain = [
    dataset([{ metric_name: 'states', expression: 'count(status)' }]),
    chart({ metric: 'states' }),
  ];
  const json = await checkEdits(onMain, [dropColumn('orders', 'status'), dataset()], 'json');
  expect(findChart(json)).toMatchObject({ willFail: true });
});

test('a chart may watch its values', async () => {
  const watching = configure({ consumers: [{ files: 'bi/chart.yaml', 'watch-values': true }] });
  const filtered = editSql('orders', (sql) => `select * from (${sql}) as all_orders where order_id > 1`);
  const json = await checkEdits([dataset(), chart({ groupby: ['status'] }), watching], [filtered], 'json');
  expect(JSON.parse(json).acknowledgements.map(({ owners }: any) => owners)).toEqual([['@acme/viz']]);
});

test('audit finds a chart that is broken already', async () => {
  const { root } = branchOfShop(dataset(), chart({ groupby: ['status', 'gone'] }));
  const { stdout } = await cli(root, ['audit', '--manifest', 'manifest.json', '--format', 'json']);
  expect(JSON.parse(stdout).brokenReaders).toMatchObject([
    { kind: 'superset_chart', model: 'orders', column: 'gone' },
  ]);
});

test('the bundle has each parser that only some files need', async () => {
  const workbook = `<workbook><datasources><datasource name='ds'><connection class='federated'>
    <relation name='orders' type='text'>select status from prod.orders</relation></connection></datasource></datasources>
    <worksheets><worksheet name='Sales'><datasources><datasource name='ds' /></datasources>
    <rows>[ds].[none:status:nk]</rows></worksheet></worksheets></workbook>`;
  const partition = {
    source: { type: 'm', expression: 'Odbc.Query("dsn", "select status from prod.orders")' },
  };
  const files = {
    'bi/trading.twbx': Buffer.from(zipSync({ 'trading.twb': strToU8(workbook) })),
    'bi/model.bim': JSON.stringify({ model: { tables: [{ name: 'Orders', partitions: [partition] }] } }),
    'cubes/orders.js':
      'cube("orders", { sql_table: "prod.orders", dimensions: { status: { sql: "status" } } });',
    'looker/orders.view.lkml': 'view: orders { sql_table_name: prod.orders ;; dimension: status {} }',
  };
  const onMain = Object.entries(files).map(([file, content]) => write(file, content));
  const { changes } = JSON.parse(await checkEdits(onMain, [dropColumn('orders', 'status')], 'json'));
  const failing = changes.flatMap(({ consumers }: any) => consumers).filter(({ willFail }: any) => willFail);
  expect(failing.map(({ kind }: any) => kind)).toEqual(
    expect.arrayContaining(['tableau_sheet', 'powerbi_table', 'cube', 'lookml']),
  );
});
