import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { readOpenLineage } from '../../src/consumers/openlineage/read.js';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'openlineage-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

async function jobsIn(content) {
  const file = path.join(folder, 'events');
  fs.writeFileSync(file, content);
  return readOpenLineage({ path: file, label: 'events.json' });
}

const orders = { namespace: 'snowflake://acme', name: 'DW.SALES.ORDERS' };
const ORDERS = { database: 'DW', schema: 'SALES', name: 'ORDERS' };
const owned = (name) => ({
  namespace: 'airflow',
  name: 'tax.export',
  facets: { ownership: { owners: [{ name }] } },
});
const writing = (columnLineage) => [
  { namespace: 'snowflake://acme', name: 'tax.report', facets: { columnLineage } },
];
const START = {
  eventType: 'START',
  eventTime: '2026-05-02T00:00:00Z',
  job: owned('team:@acme/tax'),
  inputs: [orders],
};
const EARLIER = {
  eventTime: '2026-05-01T00:00:00Z',
  job: owned('user:former-owner'),
  inputs: [{ namespace: 'kafka://broker:9092', name: 'shop.refunds' }],
};
const lines = [START, EARLIER].map((event) => JSON.stringify(event));

test.each([
  ['a list', JSON.stringify([START, EARLIER], null, 2)],
  ["an API's answer", JSON.stringify({ events: [START, EARLIER] })],
  ['one to a line', `\uFEFF${lines.join('\r\n\r\n')}\r\n`],
  ['one after another', [START, EARLIER].map((event) => JSON.stringify(event, null, 2)).join('\n')],
  ['gzipped', gzipSync(lines.join('\n'))],
])('the runs of a job add up to one consumer, with its latest owner: %s', async (_name, content) => {
  expect(await jobsIn(content)).toMatchObject([
    {
      id: 'job.airflow.tax.export',
      owners: [{ origin: 'openlineage', names: ['@acme/tax'] }],
      usage: {
        reads: [{ target: ORDERS, columns: undefined, certain: false }, { target: { name: 'shop.refunds' } }],
      },
    },
  ]);
});

test('column lineage says which columns are read, and which decide rows', async () => {
  const lineage = {
    fields: { net: { inputFields: [{ ...orders, field: 'amount', transformations: [{ type: 'DIRECT' }] }] } },
    dataset: [{ ...orders, field: 'status', transformations: [{ type: 'INDIRECT', subtype: 'FILTER' }] }],
  };
  const [{ usage }] = await jobsIn(JSON.stringify({ ...START, outputs: writing(lineage) }));
  expect(usage).toMatchObject({
    reads: [{ columns: ['amount', 'status'] }],
    writes: [
      {
        table: { schema: 'tax', name: 'report' },
        columns: [
          { from: ORDERS, column: 'amount', to: 'net' },
          { column: 'status', to: undefined },
        ],
      },
    ],
  });
});

test('lineage that is silent on filters and joins clears no column', async () => {
  const lineage = { fields: { net: { inputFields: [{ ...orders, field: 'amount' }] } } };
  const [{ usage }] = await jobsIn(JSON.stringify({ ...START, outputs: writing(lineage) }));
  expect(usage).toMatchObject({
    reads: [{ columns: undefined }],
    writes: [{ columns: [{ column: 'amount' }] }],
  });
});

test('a folder is also known by the table over it', async () => {
  const facets = {
    symlinks: { identifiers: [{ namespace: 'hive://metastore', name: 'sales.orders', type: 'TABLE' }] },
  };
  const [{ usage }] = await jobsIn(
    JSON.stringify({ ...START, inputs: [{ namespace: 's3://lake', name: '/sales/orders.parquet', facets }] }),
  );
  expect(usage).toMatchObject({
    reads: [{ target: { name: '/sales/orders.parquet' } }, { target: { schema: 'sales', name: 'orders' } }],
  });
});

test.each([
  [`${lines[0]}\n\n${lines[1].slice(0, 40)}`, 'events.json:3: invalid JSON'],
  ['{"message": "Not Found"}', 'events.json: it holds an entry that names no job or dataset'],
  ['', 'events.json: it is empty'],
  [gzipSync(lines[0]).subarray(0, 30), 'events.json: it cannot be read'],
])('a damaged file is an error, never an empty list (%#)', async (content, message) => {
  await expect(jobsIn(content)).rejects.toThrow(message);
});
