import { describe, expect, test } from '@jest/globals';
import {
  addModel,
  dropColumn,
  hostShop,
  ONE_JOB,
  TWO_WORKFLOWS,
  WORKFLOW_FILE,
  write,
} from '../stand-in/harness.js';
import type { PullRequest } from '../stand-in/pull-request.js';
import { jsonIn } from '../support/artifacts.js';

const dropDiscount = dropColumn('orders', 'discount');
const harmless = write('README.md', 'Hello');
const isLedger = ({ name }: { name: string }) => name.includes('-ledger-');
const writes = (pr: PullRequest) =>
  pr.lastRun.requests.filter(({ method, operation }) => method !== 'GET' && operation !== 'graphql');

async function acknowledge(pr: PullRequest) {
  await pr.comment('finance-analyst', '/ack');
  await pr.approve('marketing-analyst');
}

describe('forks', () => {
  test('with two workflows, each head needs a vouch as well as its owners', async () => {
    const repo = await hostShop({ workflows: TWO_WORKFLOWS });
    const pr = await repo.open(harmless, { fork: true });
    expect(pr.status).toMatchObject({ state: 'pending', description: expect.stringContaining('vouch') });
    await pr.comment('chief-of-staff', '/vouch');
    expect(pr.report).toContain('it takes write access to vouch');
    await pr.approve('core-lead');
    expect(pr.state).toBe('success');

    await pr.push(dropDiscount);
    await pr.comment('finance-analyst', '/ack');
    await pr.comment('marketing-analyst', '/ack');
    expect(pr.state).toBe('pending');
    await pr.comment('core-lead', '/vouch');
    expect(pr.state).toBe('success');
  });

  test('with one workflow, the summary has the report and says what to do', async () => {
    const repo = await hostShop();
    const pr = await repo.open(dropDiscount, { fork: true });
    expect([pr.lastRun.exitCode, pr.state, pr.report]).toEqual([0, undefined, undefined]);
    expect(pr.lastRun.jobs[1]!.summary).toMatch(
      /Column `discount` was removed.*from a fork, so this run's token cannot/s,
    );
    await pr.comment('core-lead', 'Thanks!');
    expect(pr.state).toBe('pending');
  });

  test("a ledger that a fork's run uploaded is not believed", async () => {
    const repo = await hostShop({ workflows: TWO_WORKFLOWS });
    const pr = await repo.open(harmless, { fork: true });
    await acknowledge(pr);
    await pr.push(dropDiscount);
    const ledger = jsonIn(repo.github.artifacts.findLast(isLedger)!);
    for (const publication of ledger.publications) publication.at = '2020-01-01T00:00:00Z';
    repo.github.addArtifact(
      pr.lastRun.runs[0]!,
      'contract-gate-ledger-1',
      Buffer.from(JSON.stringify(ledger)),
    );
    await pr.comment('core-lead', '/vouch');
    expect(pr.status?.description).toBe('1 breaking change, waiting for 2 of 2 owners');
  });
});

test("Dependabot's pull request is green with no secrets", async () => {
  const repo = await hostShop({ inputs: { 'org-token': 'not given to Dependabot' } });
  const pr = await repo.open(write('requirements.txt', 'dbt-duckdb==1.10.0'), { author: 'dependabot[bot]' });
  expect([pr.state, pr.report]).toEqual(['success', undefined]);
});

describe('the merge queue', () => {
  test("gets the pull request's verdict, and never pending", async () => {
    const repo = await hostShop();
    const pr = await repo.open(dropDiscount);
    expect((await pr.enqueue()).status?.state).toBe('failure');
    await acknowledge(pr);
    expect((await pr.enqueue()).status?.state).toBe('success');
  });

  test.each([
    ['one workflow', undefined],
    ['two workflows', TWO_WORKFLOWS],
  ])('fails on a consumer that was merged since, with %s', async (_, workflows) => {
    const repo = await hostShop({ workflows });
    const pr = await repo.open(dropDiscount);
    await acknowledge(pr);
    repo.commitTo('main', addModel('models/fulfilment/late.sql', "select discount from {{ ref('orders') }}"));
    expect((await pr.enqueue()).status).toMatchObject({
      state: 'failure',
      description: expect.stringContaining('Update the branch'),
    });
    await pr.rebase();
    expect(pr.status?.description).toBe('1 breaking change, waiting for 1 of 3 owners');
  });
});

test('a green earned against one base is not reused for another', async () => {
  const repo = await hostShop();
  repo.commitTo('staging', dropDiscount);
  const pr = await repo.open(harmless, { base: 'staging' });
  expect(pr.status).toMatchObject({ context: 'contract-gate: staging', state: 'success' });
  const [retargeted] = await repo.withoutRuns(() => pr.retarget('main'));
  await pr.comment('core-lead', 'Looks fine');
  expect(pr.status).toMatchObject({ context: 'contract-gate: main', state: 'pending' });
  await repo.dispatch(retargeted!);
  expect(pr.status?.description).toBe('1 breaking change, waiting for 2 of 2 owners');
});

test('a merge commit made against the old base is refused', async () => {
  const repo = await hostShop();
  repo.commitTo('staging', dropDiscount);
  const pr = await repo.open(harmless, { base: 'staging' });
  const stale = repo.git.resolve('refs/pull/1/merge')!;
  const [retargeted] = await repo.withoutRuns(() => pr.retarget('main'));
  await repo.dispatch({ ...retargeted!, sha: stale });
  expect(pr.state).toBe('error');
  expect(pr.report).toContain('another base than main');
});

test('a checkout of the head itself is compared with where it left the base', async () => {
  const repo = await hostShop();
  const pr = await repo.open(harmless);
  repo.commitTo('main', addModel('models/core/new.sql', 'select 1'));
  const [pushed] = await repo.withoutRuns(() => pr.push(dropDiscount));
  const { outputs } = await repo.dispatch({ ...pushed!, sha: pr.pull.head });
  expect(outputs['breaking-count']).toBe('1');
});

test('acknowledgements outlive a force-push, and a re-run that deletes its artifacts', async () => {
  const repo = await hostShop();
  const pr = await repo.open(dropDiscount);
  const first = pr.lastRun;
  await acknowledge(pr);
  await first.rerun({ deleteArtifacts: true });
  expect(pr.state).toBe('success');
  await first.rerun();
  await pr.forcePush(dropDiscount, harmless);
  expect(pr.state).toBe('success');
});

test('a late run for an old head judges the live one', async () => {
  const repo = await hostShop();
  const pr = await repo.open(harmless);
  const first = pr.lastRun;
  await pr.push(dropDiscount);
  await first.rerun();
  expect(pr.state).toBe('pending');
  expect(pr.report).toContain('1 breaking change');
});

describe('lost artifacts', () => {
  test.each([
    ['expired', 'expireArtifacts'],
    ['deleted', 'deleteArtifacts'],
  ] as const)('an %s report is pending, and a re-run brings the answers back', async (_, lose) => {
    const repo = await hostShop();
    const pr = await repo.open(dropDiscount);
    const first = pr.lastRun;
    await acknowledge(pr);
    repo.github[lose]((artifact) => !isLedger(artifact));
    await pr.comment('core-lead', 'Merging now');
    expect(pr.status).toMatchObject({ state: 'pending', description: expect.stringMatching(/re-run/i) });
    await first.rerun();
    expect(pr.state).toBe('success');
  });

  test('where the time of publication is lost, owners are asked again and told why', async () => {
    const repo = await hostShop();
    const pr = await repo.open(dropDiscount);
    await acknowledge(pr);
    repo.github.expireArtifacts();
    await pr.forcePush(dropDiscount, harmless);
    expect(pr.state).toBe('pending');
    expect(pr.report).toContain('has expired or been deleted');
    await acknowledge(pr);
    expect(pr.state).toBe('success');
  });
});

test('an override of a missing analysis is spent once the head has had one', async () => {
  const repo = await hostShop();
  const pr = await repo.open(dropDiscount);
  const first = pr.lastRun;
  const loseReport = () => repo.github.deleteArtifacts((artifact) => !isLedger(artifact));
  loseReport();
  await pr.comment('core-lead', 'Where is the report?');
  await pr.comment('repo-admin', '/override the runners are down');
  expect(pr.state).toBe('success');
  await first.rerun();
  await pr.comment('finance-analyst', '/nack we need it');
  loseReport();
  await pr.comment('core-engineer', 'Merging?');
  expect(pr.state).toBe('pending');
});

test("an older run's report of the same head never stands in for a newer one", async () => {
  const repo = await hostShop();
  const pr = await repo.open(dropDiscount);
  const first = pr.lastRun;
  await acknowledge(pr);
  repo.commitTo('main', addModel('models/fulfilment/late.sql', "select discount from {{ ref('orders') }}"));
  const [second] = (await pr.reopen()).runs;
  await first.rerun();
  expect(pr.status?.description).toBe('1 breaking change, waiting for 1 of 3 owners');
  repo.github.deleteArtifacts((artifact) => artifact.run === second && !isLedger(artifact));
  await pr.comment('core-engineer', 'Merging?');
  expect(pr.status).toMatchObject({ state: 'pending', description: expect.stringContaining('expired') });
});

test('a clean report uploaded by another workflow, event or repository is passed over', async () => {
  const repo = await hostShop();
  const pr = await repo.open(dropDiscount);
  const { name } = repo.github.artifacts[0]!;
  const clean = jsonIn(repo.github.artifacts[0]!);
  clean.analysis.changes = [];
  const proper = {
    event: 'pull_request',
    path: WORKFLOW_FILE,
    headSha: pr.pull.head,
    headBranch: pr.pull.headBranch,
  };
  const uploadFrom = (run: object) =>
    repo.github.addArtifact(
      repo.github.startRun({ ...proper, ...run }),
      name,
      Buffer.from(JSON.stringify(clean)),
    );
  for (const run of [
    { path: '.github/workflows/x.yml' },
    { event: 'push' },
    { fork: true },
    { headSha: repo.tip() },
  ])
    uploadFrom(run);
  await pr.comment('core-lead', 'Any news?');
  expect(pr.state).toBe('pending');
  uploadFrom({});
  await pr.comment('core-lead', 'And now?');
  expect(pr.state).toBe('success');
});

test('a closed pull request, and a plain issue, are left alone', async () => {
  const repo = await hostShop();
  const pr = await repo.open(dropDiscount);
  pr.close();
  await pr.comment('finance-analyst', '/ack');
  expect([pr.lastRun.exitCode, writes(pr)]).toEqual([0, []]);
  expect(await repo.commentOnIssue('finance-analyst', '/ack')).toMatchObject({ exitCode: 0, requests: [] });
});

test('a run that changes nothing writes nothing', async () => {
  const pr = await (await hostShop()).open(dropDiscount);
  await pr.comment('core-lead', 'Any news?');
  expect(writes(pr)).toEqual([]);
});

test('`comment: always` comments on a pull request with nothing to say', async () => {
  const pr = await (await hostShop({ inputs: { comment: 'always' } })).open(harmless);
  expect(pr.report).toContain('No breaking changes to declared contracts');
});

test.each([
  ['two workflows', TWO_WORKFLOWS],
  ['one job', ONE_JOB],
])('Enterprise Server works with %s', async (_, workflows) => {
  const repo = await hostShop({ enterprise: true, workflows });
  const pr = await repo.open(dropDiscount);
  expect(pr.report).toContain(`${repo.github.urls.server}/acme/shop/blob/`);
  await acknowledge(pr);
  expect(pr.state).toBe('success');
});
