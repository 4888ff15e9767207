import fs from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { workflowText } from '../../src/cli/templates.js';
import { editManifest, remove, theShop, write } from '../stand-in/shop.js';
import { cli, temporaryFolder } from '../support/sandbox.js';

const CONFIG = '.github/contract-gate.yml';
const WORKFLOW = '.github/workflows/contract-gate.yml';

function folderWith(...edits: ((root: string) => void)[]) {
  const root = temporaryFolder();
  for (const edit of edits) edit(root);
  return { root, read: (file: string) => fs.readFileSync(`${root}/${file}`, 'utf8') };
}

test('init writes an advisory workflow and a config with the teams and names that it found', async () => {
  const { root, read } = folderWith(theShop, remove(CONFIG));
  const { code, stdout } = await cli(root, ['init', '--manifest', 'manifest.json']);
  expect(code).toBe(0);
  expect(stdout).toContain('require the status "contract-gate: main"');
  expect(read(WORKFLOW)).toContain('pip install dbt-duckdb');
  expect(parse(read(WORKFLOW)).jobs.gate.steps[0].with).toEqual({ mode: 'gate', enforce: false });
  expect(Object.keys(parse(read(CONFIG)).teams)).toEqual([
    '@acme/core',
    '@acme/finance',
    '@acme/fulfilment',
    '@acme/marketing',
  ]);
  expect(parse(read(CONFIG)).inferred).toBe('breaking');
  expect(stdout).toMatch(/Models with none \(3\) are judged from their SQL.*holds the merge/);
  expect(read(CONFIG)).toContain('# "growth@example.com"');
  expect((await cli(root, ['audit', '--manifest', 'manifest.json'])).code).toBe(0);
});

test('init finds a project in a folder with no manifest, and overwrites nothing', async () => {
  const { root, read } = folderWith(
    write('data eng/dbt_project.yml', 'name: shop'),
    write('data eng/dbt_packages/utils/dbt_project.yml', 'name: utils'),
    write('requirements.txt', 'dbt-snowflake~=1.10'),
    write(CONFIG, '# Mine'),
  );
  expect((await cli(root, ['init'])).stdout).toMatch(
    /on snowflake.*Kept .github\/contract-gate.yml.*Run `dbt parse`/s,
  );
  expect(read(CONFIG)).toBe('# Mine');
  expect(parse(read(WORKFLOW)).jobs.analyze.steps.at(-1).with['project-dir']).toBe('data eng');
});

test('init asks rather than guess a warehouse', async () => {
  const { root } = folderWith(write('dbt_project.yml', 'name: shop'));
  expect(await cli(root, ['init'])).toMatchObject({ code: 2, stderr: expect.stringContaining('--adapter') });
  expect((await cli(root, ['init', '--adapter', 'snowflak'])).stderr).toContain('Did you mean snowflake?');
  expect(fs.existsSync(`${root}/.github`)).toBe(false);
});

test('the README and the examples show the workflow that init writes', () => {
  const workflow = workflowText({ adapter: 'snowflake' });
  expect(fs.readFileSync('README.md', 'utf8')).toContain(workflow);
  expect(fs.readFileSync('examples/workflows/basic.yml', 'utf8')).toBe(workflow);
});

test.each([
  [[], [], 'it has no dbt project'],
  [[theShop], ['--project-dir', 'dtb'], 'dtb/dbt_project.yml: there is no such file'],
  [[theShop], [], 'dbt parse'],
])('audit names the real reason that it has no manifest: %#', async (edits, args, words) => {
  const { root } = folderWith(...edits);
  expect(await cli(root, ['audit', ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(words),
  });
});

test('audit lists each kind of gap', async () => {
  const deprecate = editManifest(({ nodes }) => {
    nodes['model.shop.orders'].columns.status.meta = { remove_after: '1 March 2026' };
    nodes['model.shop.net_revenue'].deprecation_date = '2027-01-01T00:00:00Z';
  });
  const { root } = folderWith(
    theShop,
    deprecate,
    remove('.github/CODEOWNERS'),
    write(CONFIG, 'teams: { "@acme/core": ["@core-lead"] }'),
  );
  const args = ['audit', '--manifest', 'manifest.json', '--today', '2026-06-01'];
  const audit = JSON.parse((await cli(root, [...args, '--format', 'json'])).stdout);
  expect(audit).toMatchObject({
    models: 5,
    contractedModels: 2,
    modelsWithoutContract: [
      { name: 'orders_to_ship', because: 'exposed' },
      { name: 'promo_results', because: 'exposed' },
    ],
    unmappedOwners: ['Leadership', 'growth@example.com'],
    teamsWithoutRoster: ['@acme/finance', '@acme/fulfilment'],
    overdueDeprecations: [{ name: 'orders', field: 'status', date: '2026-03-01' }],
  });
  expect(audit.consumersWithoutOwner.map(({ name }: any) => name)).toEqual([
    'board_report',
    'campaign_dashboard',
    'orders_to_ship',
    'promo_results',
  ]);
  expect((await cli(root, args)).stdout).toMatch(
    /^Contracts cover 2 of 5 models.*orders\.status \(2026-03-01\)/s,
  );
});
