import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/config.js';
import { compareSides } from '../../src/engine/compare.js';
import { analyzers } from '../support/analyzers.js';
import { git } from '../../src/support/git.js';
import { write } from '../stand-in/shop.js';
import { compare } from '../support/contracts.js';
import { contracted, model, project, source } from '../support/lineage.js';
import { temporaryFolder } from '../support/sandbox.js';

const sideWith = (columns: string) =>
  project(
    [
      model('staged', `select ${columns}`),
      contracted('mart', ['id', 'amount'], 'select * from [staged]'),
      model('other', 'select 1 as id'),
    ].map((raw) => ({ ...raw, original_file_path: `models/${raw.name}.sql` })),
  );

/** With a base that lags, and one edited file. */
function judge(edited: string, base, head) {
  const root = temporaryFolder();
  git(root, ['init']);
  git(root, [
    '-c',
    'user.name=a',
    '-c',
    'user.email=a@example.com',
    'commit',
    '--allow-empty',
    '-m',
    'Start',
  ]);
  write(edited, '')(root);
  const tree = { read: (file: string) => (file === 'dbt_project.yml' ? 'name: shop' : undefined) };
  const comparison = {
    base: tree,
    head: tree,
    workspace: { root, baseCommit: 'HEAD' },
    config: parseConfig('', 'config'),
    today: '2030-01-01',
  };
  const sides = { dbt: { base, head, folder: '.' }, models: analyzers(base, head), outside: [], notes: [] };
  const { listChanges, failures } = compareSides(sides as any, undefined, comparison as any);
  return { ...listChanges(), failures };
}

test.each([
  ['staged', false],
  ['other', true],
])('with %s edited, a failure that came through a star is set apart: %s', (edited, expected) => {
  const [base, head] = [sideWith('1 as id, 2 as amount'), sideWith('1 as id')];
  expect(judge(`models/${edited}.sql`, base, head).failures.map(({ kind }) => kind)).toEqual(
    expected ? [] : ['contract-mismatch'],
  );
});

test.each([
  ['points it at another table', 'raw.events_v2', 'id', false],
  ['leaves it as it was', 'raw.events', 'id + 1', true],
])("an edit to a source's YAML that %s", (_, table, expression, expected) => {
  const side = (name: string, id: string) =>
    project([
      { ...source('raw.events', name), original_file_path: 'models/sources.yml' },
      model('staged', `select ${id} as id from [raw.events]`, { original_file_path: 'models/staged.sql' }),
    ]);
  const [base, head] = [side('raw.events', 'id'), side(table, expression)];
  const { changes, setApart } = judge('models/sources.yml', base, head);
  expect((expected ? setApart : changes).map(({ rule }) => rule)).toContain('logic-changed');
});

test("a source's schema is a change where it is edited, and none where only the target differs", () => {
  const side = (schema: string, unrendered_schema: string | null) =>
    project([
      {
        ...source('raw.events', `${schema}.events`),
        unrendered_schema,
        original_file_path: 'models/sources.yml',
      },
      model('staged', 'select id from [raw.events]', { original_file_path: 'models/staged.sql' }),
    ]);
  expect(judge('models/sources.yml', side('raw', null), side('v2', 'v2')).changes).toMatchObject([
    { rule: 'logic-changed' },
  ]);
  expect(compare(side('prod', '{{ target.name }}'), side('ci', '{{ target.name }}'))).toEqual([]);
});
