/** format-1-workflows/ holds the workflows that the first release told users to paste. Never edit them. */
import { expect, test } from '@jest/globals';
import { declaredReaders, dropColumn, hostShop } from '../stand-in/harness.js';
import { readWorkflowFile } from '../stand-in/workflow-file.js';

test.each([
  [['basic.yml'], false],
  [['forks-analyze.yml', 'forks-gate.yml'], true],
])('%j, unchanged, takes a break from pending to the end of the merge queue', async (files, fork) => {
  const workflows = files.map((file) => readWorkflowFile(`__tests__/promises/format-1-workflows/${file}`));
  const repo = await hostShop({ main: [declaredReaders], workflows });
  const pr = await repo.open(dropColumn('orders', 'order_total'), { fork });
  expect([pr.lastRun.exitCode, pr.state]).toEqual([0, 'pending']);
  await pr.approve('finance-analyst');
  expect(pr.state).toBe('success');
  expect((await pr.enqueue()).status?.state).toBe('success');

  workflows[0].jobs[0].failsAt = 'Run pip install dbt-snowflake';
  expect((await pr.enqueue()).status?.state).toBe('failure');
  await pr.comment('finance-lead', '/nack not this week');
  expect(pr.state).toBe('failure');
});
