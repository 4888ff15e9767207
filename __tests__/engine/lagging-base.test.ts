import { expect, test } from '@jest/globals';
import { madeByOthers } from '../../src/engine/lagging-base.js';
import { git } from '../../src/support/git.js';
import { write } from '../stand-in/shop.js';
import { compare } from '../support/contracts.js';
import { contracted, model, project } from '../support/lineage.js';
import { temporaryFolder } from '../support/sandbox.js';

const sideWith = (columns: string) =>
  project(
    [
      model('staged', `select ${columns}`),
      contracted('mart', ['id', 'amount'], 'select * from [staged]'),
      model('other', 'select 1 as id'),
    ].map((raw) => ({ ...raw, original_file_path: `models/${raw.name}.sql` })),
  );

test.each([
  ['staged', false],
  ['other', true],
])('with %s edited, a change that came through a star is set apart: %s', (edited, isSetApart) => {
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
  write(`models/${edited}.sql`, '')(root);
  const [base, head] = [sideWith('1 as id, 2 as amount'), sideWith('1 as id')];
  const tree = { read: (file: string) => (file === 'dbt_project.yml' ? 'name: shop' : undefined) };
  const comparison = { base: tree, head: tree, workspace: { root, baseCommit: 'HEAD' } };
  const mismatch = compare(base, head).find(({ rule }) => rule === 'contract-mismatch')!;
  expect(madeByOthers({ base, head, folder: '.' } as any, comparison as any)(mismatch)).toBe(isSetApart);
});
