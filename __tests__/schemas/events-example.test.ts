import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const CLI = path.resolve('dist/cli.js');
const root = fs.mkdtempSync(path.join(os.tmpdir(), 'events-'));
const schema = path.join(root, 'events/order_placed.avsc');
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=checkout', '-c', 'user.email=checkout@example.com', ...args], {
    cwd: root,
  });

beforeAll(() => {
  fs.cpSync('examples/events', root, { recursive: true });
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--no-gpg-sign', '--message', 'Base');
});
afterEach(() => git('checkout', '--quiet', '.'));
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

function rename(
  from,
  to,
  args = ['--base-manifest', 'manifest.json.gz', '--head-manifest', 'manifest.json.gz'],
) {
  fs.writeFileSync(schema, fs.readFileSync(schema, 'utf8').replace(from, to));
  const run = spawnSync(process.execPath, [CLI, 'check', '--base-ref', 'HEAD', '--format', 'json', ...args], {
    cwd: root,
    encoding: 'utf8',
  });
  expect(run).toMatchObject({ status: 1, stderr: '' });
  const { changes, acknowledgements } = JSON.parse(run.stdout);
  const { consumers } = changes.find(({ rule }) => rule === 'column-removed');
  return {
    rejected: changes.filter(({ rule }) => rule === 'sample-rejected').map(({ field }) => field),
    asked: acknowledgements.map(({ owners }) => owners.join()).sort(),
    impacts: Object.fromEntries(consumers.map(({ id, impact }) => [id, impact])),
  };
}

test('renaming a field of the event asks the owner of the dashboard three hops down, and nobody else', () => {
  const { asked, impacts, rejected } = rename('userId', 'customerId');
  expect(rejected).toEqual(['customerId']);
  expect(asked).toEqual(['@acme/growth']);
  expect(impacts).toMatchObject({
    'model.events.stg_orders': 'affected',
    'model.events.repeat_customers': 'affected',
    'exposure.events.retention_dashboard': expect.stringMatching(/affected|possible/),
    'model.events.daily_revenue': 'cleared',
    'exposure.events.revenue_dashboard': 'cleared',
  });
});

test('another field reaches the other dashboard', () => {
  const { asked, impacts } = rename('amountCents', 'totalCents');
  expect(asked).toEqual(['@acme/finance', '@acme/growth']);
  expect(impacts['exposure.events.retention_dashboard']).toBe('cleared');
});

test("OpenLineage jobs are asked too, but not dbt's own runs of these models", () => {
  const run = (name, owner, input, more = {}) => ({
    job: { namespace: 'prod', name, facets: { ownership: { owners: [{ name: owner }] }, ...more } },
    inputs: [input],
    outputs: [{ namespace: 'duckdb', name: 'reports.out' }],
  });
  const staged = { namespace: 'duckdb', name: 'analytics.prod.stg_orders' };
  const events = [
    run('fraud.score', 'team:@acme/fraud', { namespace: 'kafka://broker', name: 'order_placed' }),
    run('analytics.prod.events.daily_revenue.build.run', 'team:@acme/platform', staged, {
      jobType: { integration: 'DBT' },
    }),
  ];
  fs.writeFileSync(path.join(root, 'runs.json'), JSON.stringify(events));
  const manifests = ['--base-manifest', 'manifest.json.gz', '--head-manifest', 'manifest.json.gz'];
  expect(rename('userId', 'customerId', [...manifests, '--openlineage', 'runs.json']).asked).toEqual([
    '@acme/fraud',
    '@acme/growth',
  ]);
});
