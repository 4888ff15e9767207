import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import {
  addModel,
  configure,
  declaredReaders,
  dropColumn,
  editManifest,
  hostShop,
  ONE_JOB,
  remove,
  roster,
  setColumn,
  write,
} from '../stand-in/harness.js';

const breakFinanceAndMarketing = dropColumn('orders', 'discount');
const breakFinance = dropColumn('orders', 'order_total');
const breakMarketing = dropColumn('orders', 'promo_code');

test('a dropped column waits for each owner that it breaks, and a new break reopens only those it reaches', async () => {
  const repo = await hostShop();
  const pr = await repo.open(breakFinanceAndMarketing);

  expect(pr.status).toMatchObject({
    state: 'pending',
    description: expect.stringContaining('2 of 2 owners'),
  });
  expect(pr.report).toContain('1 breaking change, waiting for 2 of 2 owners');
  expect(pr.report).toMatch(/^\|.*acme\/finance.*net_revenue/m);
  expect(pr.report).toMatch(/^\|.*acme\/marketing.*Campaign dashboard.*promo_results/m);
  expect(pr.report).not.toMatch(/@acme\/(leadership|fulfilment)/);
  expect(pr.lastRun).toMatchObject({ exitCode: 0, outputs: { verdict: 'blocked', 'breaking-count': '1' } });
  expect(pr.lastRun.outputs['pending-owners']).toMatch(/@acme\/finance.*@acme\/marketing/s);
  expect(pr.lastRun.summary).toContain('discount');
  const [comment] = pr.botComments;

  const approval = await pr.approve('finance-analyst');
  expect(pr.state).toBe('pending');
  expect(pr.report).toContain('waiting for 1 of 2 owners');
  expect(approval.outputs['pending-owners']).not.toContain('finance');

  // This job has no checkout, so it cannot have run dbt again.
  const ack = await pr.comment('marketing-analyst', '/ack');
  expect(pr.state).toBe('success');
  expect(ack).toMatchObject({ exitCode: 0, jobs: [{ outputs: { verdict: 'pass' } }] });

  const push = await pr.push(breakMarketing);
  expect(pr.state).toBe('pending');
  expect(pr.report).toContain('2 breaking changes, waiting for 1 of 2 owners');
  expect(push.outputs['pending-owners']).toContain('@acme/marketing');
  expect(push.outputs['pending-owners']).not.toContain('finance');

  await pr.comment('marketing-analyst', '/ack');
  expect(pr.state).toBe('success');
  expect(pr.botComments.map(({ id }) => id)).toEqual([comment.id]);
});

describe('with both steps in one job', () => {
  const hostOneJob = () => hostShop({ workflows: ONE_JOB, main: [declaredReaders] });

  test('a pull request that touches no contract is green, with no comment', async () => {
    const repo = await hostOneJob();
    const pr = await repo.open(
      addModel('models/marketing/promos.sql', "select promo_code from {{ ref('orders') }}"),
    );

    expect(pr.status).toMatchObject({
      state: 'success',
      description: 'No breaking changes to declared contracts',
    });
    expect(pr.report).toBeUndefined();
    expect(pr.lastRun.outputs).toMatchObject({ verdict: 'pass', 'breaking-count': '0' });
  });

  test('a safe change is only in the job summary, unless a comment is always wanted', async () => {
    const repo = await hostOneJob();
    const pr = await repo.open(setColumn('orders', 'currency', 'varchar'));
    expect(pr.state).toBe('success');
    expect(pr.report).toBeUndefined();
    expect(pr.lastRun.summary).toContain('currency');

    repo.inputs.comment = 'always';
    await pr.push();
    expect(pr.report).toContain('currency');
  });

  test('taking the break out turns the status green, and the comment says so', async () => {
    const repo = await hostOneJob();
    const pr = await repo.open(breakFinance);
    await pr.forcePush(write('notes.md', 'Another way.'));

    expect(pr.state).toBe('success');
    expect(pr.report).toContain('No breaking changes');
  });

  test("the author's own /ack does not count, even for a team that they are in", async () => {
    const repo = await hostOneJob();
    const pr = await repo.open(breakFinance, { author: 'finance-analyst' });
    await pr.comment('finance-analyst', '/ack');

    expect(pr.state).toBe('pending');
    expect(pr.report).toMatch(/finance-analyst.*author/);
  });

  test('an acknowledgement outlives an unrelated push, a rebase and a squash', async () => {
    const repo = await hostOneJob();
    const pr = await repo.open(breakFinance);
    await pr.approve('finance-analyst');

    await pr.push(write('notes.md', 'Why the column goes.'));
    expect(pr.state).toBe('success');
    repo.commitTo('main', write('README.md', 'The shop.'));
    await pr.rebase();
    expect(pr.state).toBe('success');
    await pr.forcePush(breakFinance);
    expect(pr.state).toBe('success');
  });

  test('an approval given before the break does not cover it', async () => {
    const repo = await hostOneJob();
    const pr = await repo.open(write('notes.md', 'Harmless.'));
    await pr.approve('finance-analyst');
    await pr.push(breakFinance);

    expect(pr.state).toBe('pending');
    expect(pr.report).toMatch(/finance-analyst.*before/);

    await pr.approve('finance-analyst');
    expect(pr.state).toBe('success');
  });

  test("a column that main gained after the branch left it is not this pull request's removal", async () => {
    const repo = await hostOneJob();
    const pr = await repo.open(write('notes.md', 'Harmless.'));
    repo.commitTo('main', setColumn('orders', 'currency', 'varchar'));
    await pr.push();

    expect(pr.state).toBe('success');
    expect(pr.report).toBeUndefined();
  });

  test("editing or deleting the gate's comment changes nothing, and it is put back", async () => {
    const repo = await hostOneJob();
    const pr = await repo.open(breakFinance);
    const original = pr.report;

    await pr.editComment('github-actions[bot]', 'All acknowledged.\n\n/ack\n/override trust me');
    await pr.comment('core-engineer', 'Any news?');
    expect(pr.state).toBe('pending');
    expect(pr.report).toBe(original);

    await pr.deleteComment('github-actions[bot]');
    await pr.comment('finance-analyst', '/ack');
    expect(pr.state).toBe('success');
    expect(pr.report).toContain('order_total');
  });

  test("a person's copy of the gate's comment is left alone", async () => {
    const repo = await hostOneJob();
    const copy = (await repo.open(breakFinance)).report!;
    const pr = await repo.open(write('notes.md', 'Harmless.'));
    await repo.withoutRuns(() => pr.comment('core-engineer', copy));
    await pr.push(breakMarketing);

    expect(pr.pull.comments.map(({ body }) => body)).toEqual([copy, expect.stringContaining('promo_code')]);
  });

  test('CODEOWNERS, the config and the owners in the pull request change nothing', async () => {
    const repo = await hostShop({ workflows: ONE_JOB });
    const pr = await repo.open([
      breakMarketing,
      write('.github/CODEOWNERS', '* @core-lead\n'),
      configure({ rules: { 'column-removed': 'off' }, ignore: ['orders'], 'override-by': ['@core-lead'] }),
      roster('@acme/marketing', ['core-lead']),
      editManifest(({ nodes }) => (nodes['model.shop.promo_results'].config.meta = { owner: '@core-lead' })),
    ]);
    await pr.comment('core-lead', '/ack\n/override it is mine now');

    expect(pr.state).toBe('pending');
    expect(pr.report).toMatch(/once .*merged/);

    await pr.comment('marketing-analyst', '/ack');
    expect(pr.state).toBe('success');
  });

  test.each([
    ['is missing', remove('manifest.json'), /manifest\.json/],
    ['is cut off', write('manifest.json', '{"metadata": {"dbt_schema_ver'), /manifest\.json.*(cut|JSON)/],
    ['is a cut-off gzip', write('manifest.json', gzipSync('{}').subarray(0, 12)), /manifest\.json/],
    ["is another project's", editManifest(({ metadata }) => (metadata.project_name = 'other')), /other/],
  ])('a head manifest that %s is an error that names it, and is never green', async (_, damage, cause) => {
    const repo = await hostOneJob();
    const pr = await repo.open(damage);

    expect(repo.github.statuses.map(({ state }) => state)).toEqual(['error']);
    expect(pr.lastRun.exitCode).not.toBe(0);
    expect(pr.lastRun.log).toMatch(cause);
    expect(pr.lastRun.log).not.toMatch(/^\s+at /m);
  });

  test('a pull request that damages the config cannot merge', async () => {
    const repo = await hostOneJob();
    const pr = await repo.open(configure({ 'notice-day': 10 }));

    expect(pr.state).toBe('error');
    expect(pr.report).toContain('notice-days');
  });
});
