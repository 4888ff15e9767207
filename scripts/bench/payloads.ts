import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { measure, type Measurement } from './measure.js';
import { Random } from './random.js';

export interface PayloadWorkload {
  format: keyof typeof CONTRACTS;
  records: number;
}

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const WRONG_EVERY = 100;
const CURRENCIES = ['EUR', 'USD', 'GBP'];

/** Reads a chunk at a time and splits it, which is quicker than `readline`. */
const BASELINE = `let rest = '';
for await (const chunk of (await import('node:fs')).createReadStream(process.argv[1], 'utf8')) {
  const lines = (rest + chunk).split('\\n');
  rest = lines.pop();
  for (const line of lines) JSON.parse(line);
}`;

const avroRecord = (name: string, fields: Record<string, unknown>): object => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});
const closedObject = (properties: Record<string, object>): object => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const column = (name: string, logicalType: string, more = {}): object => ({
  name,
  logicalType,
  required: true,
  ...more,
});

/** One order event in each format, with the checks that the format would usually have. */
const CONTRACTS = {
  avro: {
    name: 'order',
    quality: ['amount >= 0'],
    schema: avroRecord('Order', {
      id: { type: 'string', logicalType: 'uuid' },
      customer: 'long',
      amount: 'double',
      currency: { type: 'enum', name: 'Currency', symbols: CURRENCIES },
      placedAt: 'string',
      note: ['null', 'string'],
      lines: { type: 'array', items: avroRecord('Line', { sku: 'string', count: 'int' }) },
    }),
  },
  'json-schema': closedObject({
    id: { type: 'string', format: 'uuid' },
    customer: { type: 'integer' },
    amount: { type: 'number', minimum: 0 },
    currency: { enum: CURRENCIES },
    placedAt: { type: 'string', format: 'date-time' },
    note: { type: ['string', 'null'], maxLength: 200 },
    lines: {
      type: 'array',
      items: closedObject({
        sku: { type: 'string', pattern: '^SKU-\\d+$' },
        count: { type: 'integer', minimum: 1 },
      }),
    },
  }),
  odcs: {
    kind: 'DataContract',
    schema: [
      {
        name: 'orders',
        quality: ['amount >= 0', "currency in ('EUR', 'USD', 'GBP')"],
        properties: [
          column('id', 'string', { logicalTypeOptions: { format: 'uuid' } }),
          column('customer', 'integer'),
          column('amount', 'number'),
          column('currency', 'string'),
          column('placedAt', 'timestamp'),
          column('note', 'string', { required: false, physicalType: 'varchar(200)' }),
          column('lines', 'array', {
            items: {
              logicalType: 'object',
              properties: [column('sku', 'string'), column('count', 'integer')],
            },
          }),
        ],
      },
    ],
  },
};

function writeOrders(file: string, records: number): void {
  const random = new Random(1);
  const hex = (length: number): string =>
    Array.from({ length }, () => random.between(0, 15).toString(16)).join('');
  const order = (index: number): object => ({
    id: [8, 4, 4, 4, 12].map(hex).join('-'),
    customer: random.between(1, 10 ** 9),
    amount: (index % WRONG_EVERY === 0 ? -1 : 1) * (random.between(1, 99_999) / 100),
    currency: random.pick(CURRENCIES),
    placedAt: new Date(Date.UTC(2026, 0, 1) + random.between(0, 10 ** 10)).toISOString(),
    note: random.chance(0.5) ? null : 'Please leave it with the neighbour at the café.',
    lines: Array.from({ length: random.between(1, 3) }, () => ({
      sku: `SKU-${random.between(1, 99_999)}`,
      count: random.between(1, 5),
    })),
  });
  for (let start = 0; start < records; start += 10_000) {
    const lines = Array.from({ length: Math.min(10_000, records - start) }, (_, index) => order(index));
    fs.appendFileSync(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  }
}

export function preparePayloads(
  folder: string,
  { format, records }: PayloadWorkload,
): { megabytes: number; validate: () => Measurement; baseline: () => Measurement } {
  const [input, contract] = [
    path.join(folder, `orders-${records}.jsonl`),
    path.join(folder, `${format}.json`),
  ];
  if (!fs.existsSync(input)) writeOrders(input, records);
  fs.writeFileSync(contract, JSON.stringify(CONTRACTS[format]));
  return {
    megabytes: fs.statSync(input).size / 1e6,
    validate() {
      const flags = ['--accepted', 'accepted', '--quarantine', 'quarantine', '--format', 'json'];
      const run = measure(folder, [CLI, 'validate', contract, input, ...flags]);
      const summary = JSON.parse(run.stdout || '{}') as Record<string, unknown>;
      if (summary.records !== records || summary.quarantined !== records / WRONG_EVERY)
        throw new Error(`validate did not refuse exactly the wrong records:\n${run.stdout}${run.stderr}`);
      for (const output of ['accepted', 'quarantine']) fs.rmSync(path.join(folder, output));
      return run;
    },
    baseline() {
      const run = measure(folder, ['--input-type=module', '--eval', BASELINE, input]);
      if (run.status !== 0) throw new Error(`The baseline failed:\n${run.stderr}`);
      return run;
    },
  };
}
