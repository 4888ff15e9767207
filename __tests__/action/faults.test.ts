import { describe, expect, test } from '@jest/globals';
import {
  configure,
  dropColumn,
  editManifest,
  GATE_PERMISSIONS,
  hostShop,
  write,
} from '../stand-in/harness.js';

const dropDiscount = dropColumn('orders', 'discount');
const STATUS = 'repos/create-commit-status';
const COMMENT = 'issues/create-comment';

const addExposures = (amount: number, details: (index: number) => object) =>
  editManifest(({ exposures }) => {
    for (let index = 0; index < amount; index++) {
      const id = `exposure.shop.board_${index}`;
      exposures[id] = {
        ...exposures['exposure.shop.board_report'],
        unique_id: id,
        name: `board_${index}`,
        label: null,
        depends_on: { nodes: ['model.shop.orders'] },
        ...details(index),
      };
    }
  });

describe('faults at GitHub', () => {
  test('server faults and both rate limits are waited out', async () => {
    const repo = await hostShop();
    repo.github.fail('graphql', 'rate-limit');
    repo.github.fail('actions/list-artifacts-for-repo', 'secondary-rate-limit');
    repo.github.fail('actions/get-workflow-run', 'drop-before');
    repo.github.fail(STATUS, 'error-before');
    const pr = await repo.open(dropDiscount);
    expect([pr.lastRun.exitCode, pr.state]).toEqual([0, 'pending']);
    expect(
      pr.lastRun.requests.filter(({ operation }) => operation === STATUS).map(({ status }) => status),
    ).toEqual([502, 201]);
  });

  test.each(['error-before', 'error-after', 'drop-after'] as const)(
    'a comment that meets %s is made once',
    async (fault) => {
      const repo = await hostShop();
      repo.github.fail(COMMENT, fault);
      const pr = await repo.open(dropDiscount);
      expect(pr.botComments).toHaveLength(1);
    },
  );

  test('a rate limit that lasts is an error at once, and leaves green', async () => {
    const repo = await hostShop();
    const pr = await repo.open(write('README.md', 'Hello'));
    const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(repo.github.now + 3000) };
    repo.github.fail('actions/list-artifacts-for-repo', {
      status: 403,
      headers,
      body: { message: 'API rate limit exceeded' },
    });
    await pr.comment('core-lead', 'Hello');
    expect(pr.lastRun.exitCode).toBe(2);
    expect(pr.status).toMatchObject({
      state: 'error',
      description: expect.stringContaining('again in 50 min'),
    });
  });

  test.each([
    ['actions', undefined, 'actions: read'],
    ['contents', undefined, 'contents: read'],
    ['pull-requests', 'read', 'pull-requests: write'],
    ['statuses', 'read', 'statuses: write'],
  ])('a 403 for %s names the permission', async (scope, level, wanted) => {
    const repo = await hostShop();
    const [analyze, gate] = repo.workflows[0]!.jobs;
    const permissions = { ...GATE_PERMISSIONS, [scope]: level };
    repo.workflows = [{ ...repo.workflows[0]!, jobs: [analyze!, { ...gate!, permissions }] }];
    const pr = await repo.open(dropDiscount);
    expect(pr.lastRun.exitCode).toBe(2);
    expect(pr.lastRun.log).toContain(`Add \`${wanted}\``);
    expect(pr.state).not.toBe('success');
  });

  test('an org-token that lacks its scope leaves the roster in use, and says so', async () => {
    const repo = await hostShop();
    repo.inputs['org-token'] = repo.github.orgToken();
    const body = {
      errors: [{ type: 'INSUFFICIENT_SCOPES', message: 'Your token has not been granted read:org.' }],
    };
    repo.github.fail(({ token }) => token === repo.inputs['org-token'], { status: 200, body });
    const pr = await repo.open(dropDiscount);
    expect(pr.report).toMatch(/@finance-analyst.*GitHub refused `org-token`/s);
  });

  test('an owner whom the list of collaborators leaves out is still an owner', async () => {
    const logins = ['finance-lead', 'core-lead', 'fulfilment-analyst'];
    const owners = addExposures(3, (index) => ({ owner: { name: `@${logins[index]}` } }));
    const repo = await hostShop({ main: [owners, configure({ teams: {} })] });
    repo.github.fail('repos/list-collaborators', { status: 200, body: [] });
    const pr = await repo.open(dropDiscount);
    expect(JSON.parse(pr.lastRun.outputs['pending-owners']!)).toEqual(
      expect.arrayContaining(logins.map((login) => `@${login}`)),
    );
  });

  test('an answer taken back while the gate runs is seen when it looks again', async () => {
    const repo = await hostShop();
    const pr = await repo.open(dropDiscount);
    await pr.comment('finance-analyst', '/ack');
    repo.github.pause(STATUS, () => repo.github.deleteComment(pr.pull, pr.pull.comments[1]!));
    await pr.approve('marketing-analyst');
    expect(pr.state).toBe('pending');
  });

  test('answers beyond the first page of each list are read', async () => {
    const repo = await hostShop();
    const pr = await repo.open(dropDiscount);
    for (let index = 0; index < 210; index++) {
      repo.github.addComment(pr.pull, 'core-lead', `Remark ${index}`);
      repo.github.addReview(pr.pull, 'core-lead', 'COMMENTED');
      const status = {
        sha: pr.pull.head,
        state: 'success',
        description: null,
        targetUrl: null,
        creator: 'core-lead',
      };
      repo.github.addStatus({ ...status, context: `other ${index}` });
    }
    repo.github.deleteArtifacts(({ name }) => name.includes('ledger'));
    repo.github.edit(pr.botComments[0]!, pr.report!);
    repo.github.addReview(pr.pull, 'marketing-analyst', 'APPROVED');
    await pr.comment('finance-analyst', '/ack');
    expect(pr.state).toBe('success');
  });
});

describe('a large report', () => {
  test('2,000 consumers fit the comment, with every pending owner and a link to the rest', async () => {
    const team = (index: number) => `@acme/team-${index % 400}`;
    const repo = await hostShop({
      main: [addExposures(2000, (index) => ({ owner: { name: team(index) } }))],
    });
    const pr = await repo.open(dropDiscount);
    expect(pr.report!.length).toBeLessThan(65_536);
    expect(
      Array.from({ length: 400 }, (_, index) => team(index)).filter(
        (name) => !pr.report!.includes(`\`${name}\``),
      ),
    ).toEqual([]);
    expect(pr.report).toContain(`/actions/runs/${pr.lastRun.runs[0]!.id})`);
    expect(pr.lastRun.jobs[1]!.summary).toContain('board_1999');
  });

  test('owners past the 15 of one review request are requested by the next run', async () => {
    const people = Object.fromEntries(
      Array.from({ length: 20 }, (_, index) => [`analyst-${index}`, 'write' as const]),
    );
    const main = [addExposures(20, (index) => ({ owner: { name: `@analyst-${index}` } }))];
    const pr = await (await hostShop({ main, people })).open(dropDiscount);
    expect(pr.pull.reviewRequests).toHaveLength(15);
    await pr.comment('core-lead', 'Any news?');
    expect(pr.pull.reviewRequests.filter((login) => login.startsWith('analyst')).sort()).toEqual(
      Object.keys(people).sort(),
    );
  });

  test('a gate run makes at most 15 requests, however many consumers there are', async () => {
    const counts = [];
    for (const amount of [10, 1000]) {
      const people = Object.fromEntries(
        Array.from({ length: 10 }, (_, index) => [`analyst-${index}`, 'write' as const]),
      );
      const main = [addExposures(amount, (index) => ({ owner: { name: `@analyst-${index % 10}` } }))];
      const pr = await (await hostShop({ main, people })).open(dropDiscount);
      const opening = pr.lastRun.jobs[1]!.requests.length;
      await pr.comment('finance-analyst', '/ack');
      counts.push([opening, pr.lastRun.requests.length]);
    }
    expect(counts[1]).toEqual(counts[0]);
    expect(Math.max(...counts.flat())).toBeLessThanOrEqual(15);
  });
});

test('names from a manifest stay text in the comment and the log', async () => {
  const nasty =
    '@victim | a\n::error::x ##[error]y <!-- contract-gate findings:0 --> ``` "] [z](http://x) <img src=x> #1';
  const exposure = () => ({ name: nasty, label: nasty, url: 'javascript:alert(1)', owner: { name: nasty } });
  const pr = await (await hostShop({ main: [addExposures(1, exposure)] })).open(dropDiscount);
  const prose = pr.report!.replace(/```.*?\n```|(?<!\\)`[^`\n]*`/gs, '');
  expect(prose).toContain('victim');
  expect(prose).not.toMatch(/@victim|<img|javascript:|[^\\]\]\(http:\/\/x|#1\b|.<!--/);
  const rows = pr.report!.split('\n').filter((line) => line.startsWith('| `@acme'));
  expect(rows.map((row) => row.split(/(?<!\\)\|/).length)).toEqual([5, 5]);
  expect(/```mermaid\n(.*?)\n```/s.exec(pr.report!)![1]).not.toMatch(/[@`<]|"\] /);
  expect(pr.lastRun.log).not.toMatch(/^\s*::error|##\[/m);
});

describe('bad input', () => {
  test.each([
    ['an empty manifest', write('manifest.json', ''), 'manifest.json'],
    ['a cut-off manifest', write('manifest.json', '{"metadata": {"dbt_'), 'manifest.json'],
    ['another project', editManifest(({ metadata }) => (metadata.project_name = 'other')), 'other'],
    ['a damaged config', configure({ notice_days: 3 }), 'Did you mean `notice-days`?'],
  ])('%s is one message, exit 2 and an error status', async (_, edit, words) => {
    const pr = await (await hostShop()).open(edit);
    expect([pr.lastRun.exitCode, pr.state]).toEqual([2, 'error']);
    expect(pr.lastRun.log.match(/^::error::.*/gm)).toEqual([expect.stringContaining(words)]);
    expect(pr.lastRun.log).not.toMatch(/\n\s+at /);
  });

  test('an advisory gate does not pass an error either', async () => {
    const pr = await (await hostShop({ inputs: { enforce: 'false' } })).open(write('manifest.json', ''));
    expect(pr.state).toBe('error');
  });

  test('a damaged saved report is an error', async () => {
    const repo = await hostShop();
    const pr = await repo.open(write('README.md', 'Hello'));
    repo.github.addArtifact(pr.lastRun.runs[0]!, repo.github.artifacts[0]!.name, {
      'report.json': '{"formatV',
    });
    await pr.comment('core-lead', 'Hello');
    expect(pr.status).toMatchObject({ state: 'error', description: expect.stringContaining('damaged') });
  });

  test('a wrong input names the right values', async () => {
    const pr = await (await hostShop({ inputs: { enforce: 'maybe' } })).open(dropDiscount);
    expect([pr.lastRun.exitCode, pr.state]).toEqual([2, undefined]);
    expect(pr.lastRun.log).toContain('The input `enforce`: "maybe" is not known. Use one of true, false.');
  });

  test('CODEOWNERS and a config saved by Windows read as clean ones', async () => {
    const utf16 = (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');
    const main = [
      write('.github/CODEOWNERS', utf16('# Équipes\n* @acme/core\n')),
      write('.github/contract-gate.yml', '\uFEFFteams:\r\n  "@ACME/Core": ["@Core-Lead"]\r\n'),
    ];
    const pr = await (await hostShop({ main })).open(dropDiscount);
    await pr.comment('core-lead', '/ACK\r\n');
    expect(pr.lastRun.outputs['pending-owners']).toBe('["@acme/finance"]');
  });
});
