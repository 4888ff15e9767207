import { describe, expect, test } from '@jest/globals';
import {
  addModel,
  configure,
  declaredReaders,
  dropColumn,
  hostShop,
  ONE_JOB,
  remove,
  roster,
  setColumn,
  useManifest,
  write,
} from '../stand-in/harness.js';
import type { Setup } from '../stand-in/repository.js';

const breakFinanceAndMarketing = dropColumn('orders', 'discount');
const breakFinance = dropColumn('orders', 'order_total');
const breakMarketing = dropColumn('orders', 'promo_code');
const noRoster = configure({ teams: {} });

const host = ({ main = [], ...setup }: Setup = {}) =>
  hostShop({ workflows: ONE_JOB, main: [declaredReaders, ...main], ...setup });

/** The people whom GitHub would notify: mentions outside code. */
const mentioned = (comment = ''): string[] =>
  comment.replace(/```.*?```|`.*?`/gs, '').match(/(?<!\w)@[\w-]+(?![\w/-])/g) ?? [];

describe('teams', () => {
  test('an org-token reads them, nested teams and later pages too, in place of the roster', async () => {
    const repo = await host({ people: { 'tax-analyst': 'read' } });
    const crowd = Array.from({ length: 120 }, (_, index) => `clerk-${index}`);
    repo.github.teams.set('finance', [...crowd, 'team:tax']).set('tax', ['tax-analyst']);
    repo.inputs['org-token'] = repo.github.orgToken();
    const pr = await repo.open(breakFinance);

    await pr.comment('finance-analyst', '/ack');
    expect(pr.state).toBe('pending');
    await pr.comment('tax-analyst', '/ack');
    expect(pr.state).toBe('success');
  });

  test('the roster serves for a team that the org-token cannot see', async () => {
    const repo = await host();
    repo.inputs['org-token'] = repo.github.orgToken();
    const pr = await repo.open(breakFinance);
    await pr.comment('finance-analyst', '/ack');

    expect(pr.state).toBe('success');
  });

  test('one that cannot be resolved blocks, with config to paste; merging that unblocks it', async () => {
    const repo = await host({ main: [noRoster] });
    const pr = await repo.open(breakFinance);
    await pr.approve('finance-analyst');
    expect(pr.state).toBe('pending');
    expect(pr.report).toMatch(/```yaml\nteams:\n\s+["']@acme\/finance["']:/);
    expect(pr.report).toMatch(/finance-analyst.*cannot yet tell/);

    repo.commitTo('main', roster('@acme/finance', ['finance-analyst']));
    await pr.comment('core-engineer', 'The roster is merged.');
    expect(pr.state).toBe('success');
  });

  test('someone who has left the team no longer speaks for it', async () => {
    const repo = await host();
    const pr = await repo.open(breakFinance);
    await pr.approve('finance-analyst');
    repo.commitTo('main', roster('@acme/finance', ['finance-lead']));
    await pr.comment('core-engineer', 'Merging soon.');

    expect(pr.state).toBe('pending');
  });
});

describe('owners', () => {
  const taxReturn = (meta = {}) =>
    addModel('models/tax/tax_return.sql', "select customer_id from {{ ref('orders') }}", meta);

  test('a consumer with no owner is answered by anyone with write access', async () => {
    const repo = await host({ main: [taxReturn(), remove('.github/CODEOWNERS')] });
    const pr = await repo.open(dropColumn('orders', 'customer_id'));
    expect(pr.report).toMatch(/no owner.*tax_return/i);

    await pr.comment('chief-of-staff', '/ack');
    expect(pr.report).toContain('waiting for 2 of 2 owners');
    await pr.comment('fulfilment-analyst', '/ack');
    expect(pr.state).toBe('success');
  });

  test('a chat handle that is no user here is shown, and CODEOWNERS decides', async () => {
    const repo = await host({ main: [taxReturn({ owner: '@tax-channel' })] });
    const pr = await repo.open(dropColumn('orders', 'customer_id'));

    expect(pr.lastRun.outputs['pending-owners']).toContain('@acme/core');
    expect(pr.report).toContain('tax-channel');
    expect(mentioned(pr.report)).not.toContain('@tax-channel');
  });

  test("a break that no consumer reads is for the dataset's own owner to answer", async () => {
    const repo = await host({ main: [setColumn('orders', 'legacy_id', 'bigint')] });
    const pr = await repo.open(dropColumn('orders', 'legacy_id'));
    expect(pr.state).toBe('pending');

    await pr.approve('core-lead');
    expect(pr.state).toBe('success');
  });
});

describe('notifying', () => {
  test('people are mentioned and asked for a review, once for each new set of findings', async () => {
    const repo = await host();
    const pr = await repo.open(breakFinanceAndMarketing);
    const everyone = ['finance-analyst', 'finance-lead', 'marketing-analyst'];
    expect(pr.pull.reviewRequests.toSorted()).toEqual(everyone);
    expect(new Set(mentioned(pr.report))).toEqual(new Set(everyone.map((login) => `@${login}`)));

    await pr.push(write('notes.md', 'Unrelated.'));
    await pr.comment('marketing-analyst', '/ack');
    expect(pr.pull.reviewRequests).toHaveLength(3);

    await pr.push(breakMarketing);
    expect(pr.pull.reviewRequests.slice(3)).toEqual(['marketing-analyst']);
  });

  test('a draft notifies nobody until it is ready', async () => {
    const repo = await host();
    const pr = await repo.open(breakMarketing, { draft: true });
    expect(pr.state).toBe('pending');
    expect(pr.pull.reviewRequests).toEqual([]);
    expect(mentioned(pr.report)).toEqual([]);

    await pr.markReady();
    expect(pr.pull.reviewRequests).toEqual(['marketing-analyst']);
    expect(mentioned(pr.report)).toContain('@marketing-analyst');
  });

  test('the author, and a member who has lost access, do not stop the others being asked', async () => {
    const main = [roster('@acme/finance', ['core-engineer', 'outside-contributor', 'finance-lead'])];
    const pr = await (await host({ main })).open(breakFinance);

    expect(pr.pull.reviewRequests).toEqual(['finance-lead']);
    expect(pr.lastRun.exitCode).toBe(0);
  });
});

describe('the ways out', () => {
  test('an absent owner: the comment names /override, and it works even if the team cannot be resolved', async () => {
    const repo = await host({ main: [noRoster] });
    const pr = await repo.open(breakFinance);
    expect(pr.report).toContain('/override');

    await pr.comment('repo-admin', '/override finance is away this week');
    expect(pr.state).toBe('success');
  });

  test('a base that does not parse: /override passes that head, and no later one', async () => {
    const repo = await host({ main: [write('manifest.json', '{"metadata": ')] });
    const pr = await repo.open(useManifest('base'));
    expect(pr.state).toBe('error');
    expect(pr.report).toContain('/override');

    await pr.comment('repo-admin', '/override this mends main');
    expect(pr.state).toBe('success');
    expect(pr.report).toContain('this mends main');

    await pr.push(breakFinance);
    expect(pr.state).toBe('error');
  });

  test('a config broken on main is a warning: defaults apply, and the mend can merge', async () => {
    const repo = await host({ main: [write('.github/contract-gate.yml', 'teams: [unclosed')] });
    const mend = await repo.open(write('.github/contract-gate.yml', 'notice-days: 30\n'));
    expect(mend.state).toBe('success');

    const pr = await repo.open(breakFinance);
    expect(pr.state).toBe('pending');
    expect(pr.report).toMatch(/contract-gate\.yml.*default/is);
    await pr.comment('repo-admin', '/override the roster is broken');
    expect(pr.state).toBe('success');
  });
});

describe('enforce: false', () => {
  test('gives the same comment, and a status that passes and says that it is advisory', async () => {
    const repo = await host({ inputs: { enforce: 'false' } });
    const pr = await repo.open(breakFinanceAndMarketing);
    const advisory = { state: 'success', description: expect.stringMatching(/advisory/i) };
    expect(pr.status).toMatchObject(advisory);
    expect(pr.report).toContain('1 breaking change, waiting for 2 of 2 owners');

    await pr.comment('finance-lead', '/nack no');
    expect(pr.status).toMatchObject(advisory);
  });

  test('once enforced, answers given in the meantime count, and the rest block', async () => {
    const repo = await host({ inputs: { enforce: 'false' } });
    const pr = await repo.open(breakFinanceAndMarketing);
    await pr.comment('finance-lead', '/ack');
    repo.inputs.enforce = 'true';
    await pr.comment('core-engineer', 'Refresh.');

    expect(pr.status).toMatchObject({ state: 'pending', description: expect.stringContaining('1 of 2') });
  });
});
