import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cli, PROJECT_ROOT, temporaryFolder } from '../support/sandbox.js';

const CLI = path.join(PROJECT_ROOT, 'dist/cli.js');
const CONTRACT = (limit) => `name: order
version: 2.0.0
schema: { type: object, properties: { id: { type: integer }, amount: { type: number } } }
quality: ['amount >= ${limit}', 'amounts add up']
`;
const GOOD = '{"id":9007199254740993,"amount":1.10}\n';
const BAD = ['{"id":2,"amount":-7531}\n', '{"id":"secret-name"}\n', '{"id":4,"secret-tail'];

function setUp(files = {}) {
  const folder = temporaryFolder();
  const all = { 'order.yaml': CONTRACT(0), 'in.jsonl': GOOD + BAD.join(''), ...files };
  for (const [file, text] of Object.entries(all)) fs.writeFileSync(path.join(folder, file), text as string);
  return {
    folder,
    read: (file) => fs.readFileSync(path.join(folder, file), 'utf8'),
    validate: (args) => cli(folder, ['validate', ...args.split(' ')]),
  };
}

test('a batch is split in two, and its quarantine is replayed under a corrected contract', async () => {
  const { read, validate } = setUp({ 'looser.yaml': CONTRACT(-9999) });
  const first = await validate('order.yaml in.jsonl --accepted good --quarantine bad');
  expect(first).toMatchObject({ code: 1, stderr: '' });
  expect(first.stdout).toContain('refuses 3 of 4 records. The violation rate is 75%');
  expect(first.stdout).toContain('1  `amount` breaks the rule `amount >= 0` (first on line 2)');
  expect(first.stdout).toContain('Not checked:\n  `amounts add up`');
  expect(first.stdout).not.toMatch(/secret|7531/);
  expect(read('good')).toBe(GOOD);

  const second = await validate(
    'looser.yaml bad --replay --accepted recovered --quarantine still --max-violation-rate 70% --format json',
  );
  expect(second.code).toBe(0);
  expect(second.stdout).not.toMatch(/secret|7531/);
  expect(JSON.parse(second.stdout)).toMatchObject({
    records: 3,
    accepted: 1,
    quarantined: 2,
    violationRate: 2 / 3,
  });
  expect(read('recovered')).toBe(BAD[0]);
  expect(read('still')).toBe(read('bad').replace(/.*\n/, ''));
});

test('in a pipeline, the records go to standard output and the summary does not', () => {
  const args = [CLI, 'validate', 'order.yaml', '--accepted', '-', '--max-violation-rate', '0.5'];
  const run = spawnSync(process.execPath, args, {
    cwd: setUp().folder,
    input: GOOD + BAD[0],
    encoding: 'utf8',
  });
  expect(run).toMatchObject({ status: 0, stdout: GOOD, stderr: expect.stringMatching(/^Passed/) });
});

test.each([
  ['--accepted link', 'it is both the input and --accepted'],
  ['--quarantine old', 'it already exists'],
  ['--quarantine new --accepted old', 'it already exists'],
  ['--quarantine new --accepted ./new', 'it is both --quarantine and --accepted'],
  ['--quarantine new --max-violation-rate 1', 'not clear as a rate'],
])('%s is an error that leaves every file as it was', async (args, problem) => {
  const { folder, read, validate } = setUp({ old: 'kept\n' });
  fs.linkSync(path.join(folder, 'in.jsonl'), path.join(folder, 'link'));
  const files = () => fs.readdirSync(folder).map((file) => [file, read(file)]);
  const before = files();
  expect(await validate(`order.yaml in.jsonl ${args}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(problem),
  });
  expect(files()).toEqual(before);
});

test('the summary is never written over the quarantine', () => {
  const { folder } = setUp();
  const stdout = fs.openSync(path.join(folder, 'bad'), 'w');
  const run = spawnSync(
    process.execPath,
    [CLI, 'validate', 'order.yaml', 'in.jsonl', '--quarantine', 'bad'],
    {
      cwd: folder,
      stdio: ['ignore', stdout, 'pipe'],
      encoding: 'utf8',
    },
  );
  fs.closeSync(stdout);
  expect(run).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('both the summary and --quarantine'),
  });
});

test('records in the place of the contract are told the right order', async () => {
  expect(await setUp().validate('in.jsonl order.yaml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Name the contract first'),
  });
});

(fs.existsSync('/dev/full') ? test : test.skip)('a full disk is an error', async () => {
  const result = await setUp().validate(
    'order.yaml in.jsonl --quarantine /dev/full --max-violation-rate 100%',
  );
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('the disk is full') });
});

test('a closed pipe is an error, even while more input may come', async () => {
  const child = spawn(process.execPath, [CLI, 'validate', 'order.yaml', '--accepted', '-'], {
    cwd: setUp().folder,
  });
  child.stdout.destroy();
  child.stdin.write(GOOD);
  const [[message], [code]] = await Promise.all([once(child.stderr, 'data'), once(child, 'exit')]);
  expect([code, String(message)]).toEqual([2, expect.stringContaining('the pipe is closed')]);
});

test('a contract with several tables needs --table', async () => {
  const table = (name) => ({ name, properties: [{ name: `${name}_id`, required: true }] });
  const contract = JSON.stringify({ kind: 'DataContract', schema: [table('orders'), table('users')] });
  const { validate } = setUp({ 'shop.odcs.yaml': contract, 'in.csv': 'users_id\n1\n' });
  expect((await validate('shop.odcs.yaml in.csv')).stderr).toContain(
    'Choose one with --table. It has `orders` and `users`',
  );
  expect((await validate('shop.odcs.yaml in.csv --table USERS')).code).toBe(0);
});

test('the schema library is in no bundle but its own', () => {
  const holding = fs
    .readdirSync(path.join(PROJECT_ROOT, 'dist'))
    .filter(
      (file) =>
        file.endsWith('.js') &&
        fs.readFileSync(path.join(PROJECT_ROOT, 'dist', file), 'utf8').includes('strictNumbers'),
    );
  expect(holding).toEqual([expect.stringMatching(/^json-schema-library-\w+\.js$/)]);
});

test('an input with no records fails, unless one is expected or it is a quarantine file', async () => {
  const { validate } = setUp({ 'none.jsonl': '', 'header.csv': 'id,amount\n' });
  for (const file of ['none.jsonl', 'header.csv'])
    expect(await validate(`order.yaml ${file} --max-violation-rate 100%`)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^Failed: there are no records.*--allow-empty/),
    });
  for (const flag of ['--allow-empty', '--replay'])
    expect((await validate(`order.yaml none.jsonl ${flag}`)).code).toBe(0);
});
