import { describe, expect, test } from '@jest/globals';
import type { Edit } from '../stand-in/git.js';
import {
  configure,
  declaredReaders,
  dropColumn,
  hostShop,
  ONE_JOB,
  roster,
  setColumn,
  write,
} from '../stand-in/harness.js';

const breakFinanceAndMarketing = dropColumn('orders', 'discount');
const breakFinance = dropColumn('orders', 'order_total');
const breakMarketing = dropColumn('orders', 'promo_code');

async function open(edits: Edit | Edit[], { main = [] as Edit[], author = 'core-engineer' } = {}) {
  const repo = await hostShop({ workflows: ONE_JOB, main: [declaredReaders, ...main] });
  return { repo, pr: await repo.open(edits, { author }) };
}

describe('a yes', () => {
  test('counts for every set of owners that the person belongs to', async () => {
    const main = [roster('@acme/marketing', ['marketing-analyst', 'Finance-Lead'])];
    const { pr } = await open(breakFinanceAndMarketing, { main });
    await pr.comment('finance-lead', '/ack');

    expect(pr.state).toBe('success');
  });

  test('from someone who owns nothing affected, or from a bot, does not count, and the comment says why', async () => {
    const main = [roster('@acme/finance', ['finance-analyst', 'approver'])];
    const { repo, pr } = await open(breakFinance, { main });
    await repo.withoutRuns(async () => {
      await pr.comment('marketing-analyst', '/ack');
      await pr.approve('approver[bot]');
    });
    await pr.approve('repo-admin');

    expect(pr.state).toBe('pending');
    expect(pr.report).toMatch(/marketing-analyst.*own/);
    expect(pr.report).toMatch(/repo-admin.*own/);
    expect(pr.report).toMatch(/approver.*bot/);
  });

  test('is not talk about /ack, a review that only comments, or one that is not yet submitted', async () => {
    const { repo, pr } = await open(breakFinance);
    await repo.withoutRuns(async () => {
      for (const body of ['Should I /ack this?', '> /ack', '```\n/ack\n```', '/acknowledge']) {
        await pr.comment('finance-analyst', body);
      }
      await pr.review('finance-lead', 'PENDING', '/ack');
    });
    await pr.review('finance-analyst', 'COMMENTED', 'Looks fine');

    expect(pr.state).toBe('pending');
  });

  test('is found behind more than a page of comments and reviews', async () => {
    const { repo, pr } = await open(breakFinanceAndMarketing);
    for (let count = 0; count < 120; count++) {
      repo.github.addComment(pr.pull, 'core-lead', 'A remark');
      repo.github.addReview(pr.pull, 'core-lead', 'COMMENTED');
    }
    await repo.withoutRuns(() => pr.approve('finance-analyst'));
    await pr.comment('marketing-analyst', '/ACK\r\nWe have moved off it.');

    expect(pr.state).toBe('success');
  });

  test('given after a push, but before its findings were published, does not cover them', async () => {
    const { repo, pr } = await open(write('notes.md', 'Harmless.'));
    const [push] = await repo.withoutRuns(async () => {
      await pr.push(breakFinance);
      await pr.comment('finance-analyst', '/ack');
    });
    await repo.dispatch(push);

    expect(pr.state).toBe('pending');
    expect(pr.report).toMatch(/finance-analyst.*before/);
  });

  test('to one new type does not cover another', async () => {
    const { pr } = await open(setColumn('orders', 'order_total', 'double'));
    await pr.comment('finance-analyst', '/ack');
    await pr.push(setColumn('orders', 'order_total', 'float8'));
    expect(pr.state).toBe('success');

    await pr.push(setColumn('orders', 'order_total', 'varchar'));
    expect(pr.state).toBe('pending');
  });

  test('given while a break was withdrawn does not cover its return', async () => {
    const { pr } = await open(breakFinance);
    await pr.forcePush(write('notes.md', 'Harmless.'));
    await pr.approve('finance-analyst');
    await pr.push(breakFinance);

    expect(pr.state).toBe('pending');
  });

  test('on one pull request does not cover the same break on another', async () => {
    const { repo, pr } = await open(breakFinance);
    await pr.comment('finance-analyst', '/ack');
    const second = await repo.open(breakFinance);

    expect([pr.state, second.state]).toEqual(['success', 'pending']);
  });
});

describe('the author', () => {
  test('may /ack as the only person among the owners, and that is labelled', async () => {
    const { pr } = await open(breakMarketing, { author: 'marketing-analyst' });
    expect(pr.state).toBe('pending');

    await pr.comment('marketing-analyst', '/ack');
    expect(pr.state).toBe('success');
    expect(pr.report).toMatch(/marketing-analyst.*author/);
  });

  test('speaks only for the set in which they are alone', async () => {
    const main = [roster('@acme/finance', ['finance-analyst', 'marketing-analyst'])];
    const { pr } = await open(breakFinanceAndMarketing, { main, author: 'marketing-analyst' });
    const { outputs } = await pr.comment('marketing-analyst', '/ack');

    expect(pr.report).toContain('waiting for 1 of 2 owners');
    expect(outputs['pending-owners']).toContain('@acme/finance');
  });
});

describe('an objection', () => {
  test("outweighs a teammate's yes, until the same person says yes", async () => {
    const { pr } = await open(breakFinance);
    await pr.comment('finance-lead', '/nack the month-end close needs it');
    await pr.approve('finance-analyst');
    expect(pr.state).toBe('failure');
    expect(pr.report).toContain('the month-end close needs it');
    expect(pr.lastRun.outputs.verdict).toBe('blocked');

    await pr.approve('finance-lead');
    expect(pr.state).toBe('success');
  });

  test("by a review that requests changes replaces that person's yes", async () => {
    const { pr } = await open(breakFinance);
    await pr.comment('finance-lead', '/ack');
    await pr.review('finance-lead', 'CHANGES_REQUESTED', 'On second thoughts, no.');
    await pr.review('finance-lead', 'COMMENTED', 'Still thinking.');
    expect(pr.state).toBe('failure');

    await pr.comment('finance-lead', '/ack');
    expect(pr.state).toBe('success');
  });

  test('from someone who owns nothing affected holds nothing', async () => {
    const { repo, pr } = await open(breakFinance);
    await repo.withoutRuns(() => pr.comment('fulfilment-analyst', '/nack I dislike it'));
    await pr.approve('finance-lead');

    expect(pr.state).toBe('success');
    expect(pr.report).toMatch(/fulfilment-analyst.*own/);
  });

  test('stands while any of its findings is left, and then lapses', async () => {
    const { pr } = await open([breakFinance, breakFinanceAndMarketing]);
    await pr.comment('finance-lead', '/nack we need both');
    await pr.forcePush(breakFinance);
    expect(pr.state).toBe('failure');

    await pr.forcePush(setColumn('orders', 'order_total', 'double'));
    expect(pr.state).toBe('pending');
    await pr.approve('finance-analyst');
    expect(pr.state).toBe('success');
  });
});

describe('taking a word back', () => {
  test('deleting an /ack or a /nack takes it back', async () => {
    const { pr } = await open(breakFinance);
    await pr.comment('finance-analyst', '/ack');
    await pr.comment('finance-lead', '/nack wait');
    await pr.deleteComment('finance-lead');
    expect(pr.state).toBe('success');

    await pr.deleteComment('finance-analyst');
    expect(pr.state).toBe('pending');
  });

  test('dismissing a review takes it back, and does not revive an older approval', async () => {
    const { repo, pr } = await open(breakFinance);
    await repo.withoutRuns(() => pr.approve('finance-lead'));
    await pr.approve('finance-lead');
    expect(pr.state).toBe('success');

    await pr.dismiss('finance-lead');
    expect(pr.state).toBe('pending');
  });

  test('a comment edited into an /ack does not count, and an edited /nack still objects', async () => {
    const { repo, pr } = await open(breakFinance);
    await repo.withoutRuns(() => pr.comment('finance-analyst', 'Let me check.'));
    await pr.editComment('finance-analyst', '/ack');
    expect(pr.state).toBe('pending');
    expect(pr.report).toMatch(/finance-analyst.*edited/);

    await repo.withoutRuns(() => pr.comment('finance-lead', '/nack teh close needs it'));
    await pr.editComment('finance-lead', '/nack the close needs it');
    expect(pr.state).toBe('failure');
  });
});

describe('/override', () => {
  test('from an admin passes the findings and objections so far, stays on show, and covers no later ones', async () => {
    const { pr } = await open(breakFinanceAndMarketing);
    await pr.comment('finance-lead', '/nack no');
    await pr.comment('repo-admin', '/override checkout is down');
    expect(pr.status).toMatchObject({ state: 'success', description: expect.stringContaining('overridden') });
    expect(pr.report).toMatch(/repo-admin.*checkout is down/);

    await pr.push(breakMarketing);
    expect(pr.state).toBe('pending');
    expect(pr.report).toContain('checkout is down');
  });

  test('does not pass an objection made after it', async () => {
    const { repo, pr } = await open(breakFinance);
    await repo.withoutRuns(() => pr.comment('repo-admin', '/override finance is away'));
    await pr.comment('finance-lead', '/nack we are back');

    expect(pr.state).toBe('failure');
  });

  test('needs the right, a reason and an unedited comment', async () => {
    const { pr } = await open(breakFinance);
    await pr.comment('core-lead', '/override I maintain this');
    expect(pr.report).toMatch(/core-lead.*may override/);
    await pr.comment('repo-admin', '/override');
    expect(pr.report).toMatch(/repo-admin.*reason/);
    await pr.editComment('repo-admin', '/override hotfix');

    expect(pr.report).toMatch(/repo-admin.*edited/);
    expect(pr.state).toBe('pending');
  });

  test('belongs to override-by where that is set, and says so when the author gave it', async () => {
    const { pr } = await open(breakFinance, { main: [configure({ 'override-by': ['@acme/core'] })] });
    await pr.comment('repo-admin', '/override I am an admin');
    expect(pr.state).toBe('pending');

    await pr.comment('core-engineer', '/override hotfix');
    expect(pr.state).toBe('success');
    expect(pr.report).toMatch(/core-engineer.*author/);

    await pr.deleteComment('core-engineer');
    expect(pr.state).toBe('pending');
  });
});
