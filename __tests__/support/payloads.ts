import { replayBatches } from '../../src/payloads/quarantine.js';
import { readBatches } from '../../src/payloads/records/read.js';
import { routeRecords } from '../../src/payloads/route.js';
import { openValidator } from '../../src/payloads/validator.js';
import { readSide } from '../../src/schemas/files/read.js';
import { treeOf } from './contract-files.js';

/** The first file is the contract. */
export function validatorFor(files) {
  const { readings, faults } = readSide(
    [{ path: Object.keys(files)[0], entries: [] }],
    treeOf(files),
    new Map(),
  );
  if (faults[0]) throw faults[0].fault;
  return openValidator(readings[0]);
}

/** Runs the input through a contract, in chunks of `size` bytes. */
export async function route(validator, input, { name = 'input', size = Infinity, replay = false } = {}) {
  const bytes = Buffer.from(input);
  const chunks = [];
  for (let start = 0; start < bytes.length; start += size) chunks.push(bytes.subarray(start, start + size));
  const [accepted, quarantine] = [[], []];
  const into = (parts) => ({ write: async (data) => void parts.push(Buffer.from(data)) });
  const batches = (replay ? replayBatches : readBatches)({ name, chunks }, validator.schema);
  const tally = await routeRecords(batches, validator, {
    accepted: into(accepted),
    quarantine: into(quarantine),
  });
  const text = Buffer.concat(quarantine).toString();
  const entries = text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return { tally, accepted: Buffer.concat(accepted), quarantine: text, entries };
}

/** What is wrong with one record, given as a value or as its text. */
export async function faultsOf(validator, record) {
  const text = typeof record === 'string' ? record : JSON.stringify(record);
  const { entries, tally } = await route(validator, text, { name: 'input.jsonl' });
  if (tally.records !== 1) throw new Error('not one record');
  return entries.flatMap(sayErrors);
}

export const sayErrors = ({ errors }) =>
  errors.map(({ field, message }) => [field, message].filter(Boolean).join(' '));

export const notCheckedIn = ({ schema }) => schema.notChecked.map(({ rule, reason }) => `${rule}: ${reason}`);

export const odcsTable = (properties, more = {}) => ({
  'orders.odcs.yaml': {
    apiVersion: 'v3.1.0',
    kind: 'DataContract',
    id: 'orders',
    version: '1.2.0',
    schema: [{ name: 'orders', properties, ...more }],
  },
});
