import { expect, test } from '@jest/globals';
import { dropColumn, editModel, hostShop, remove, write } from '../stand-in/harness.js';

test('a change links to its line, and is annotated there', async () => {
  const repo = await hostShop();
  const pr = await repo.open(dropColumn('orders', 'discount'));
  const [, line] = /^::warning .*file=models\/core\/_core.yml,line=(\d+)::orders: Column/m.exec(
    pr.lastRun.log,
  )!;
  const [, commit] = new RegExp(`/blob/(\\w+)/models/core/_core.yml#L${line}\\)`).exec(pr.report!)!;
  const lines = String(repo.git.read(commit!, 'models/core/_core.yml')).split('\n');
  expect(lines[Number(line) - 1]).toMatch(/name: (promo_code|order_total)/);
});

test('a deprecation with fair notice tells the owners that it reaches, and holds nothing', async () => {
  const announce = editModel(
    'orders',
    ({ columns }) => (columns.discount.meta = { remove_after: '2999-01-01' }),
  );
  const pr = await (await hostShop()).open(announce);
  expect([pr.state, pr.pull.reviewRequests]).toEqual(['success', []]);
  expect(pr.report).toContain(
    'with nothing to answer: @finance-analyst, @finance-lead, @marketing-analyst\n',
  );
});

test('a repository with contract files and no dbt project is gated too', async () => {
  const event = (field: string) =>
    write(
      'order.avsc',
      JSON.stringify({ type: 'record', name: 'Order', fields: [{ name: field, type: 'long' }] }),
    );
  const repo = await hostShop({
    main: [remove('dbt_project.yml'), event('userId')],
    inputs: { 'base-manifest': '', 'head-manifest': '' },
  });
  const pr = await repo.open(event('customerId'));
  expect(pr.lastRun.outputs).toMatchObject({ verdict: 'blocked', 'pending-owners': '["@acme/core"]' });
  await pr.approve('core-lead');
  expect(pr.state).toBe('success');
});
