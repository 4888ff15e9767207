import fs from 'node:fs';
import path from 'node:path';
import type { Api } from '../../github/api.js';
import { mergeBase, type CommitOnBase } from '../../github/commits.js';
import { InputError } from '../../support/error.js';
import { git, tryGit } from '../../support/git.js';
import { fieldsOf, textOf } from '../../support/json.js';
import type { Event } from '../event.js';

export interface Checkout {
  commit: string;
  /** The commit from which the checkout differs by this pull request alone. */
  baseCommit: string;
}

const CHECK_OUT = 'Run `actions/checkout` before this step, with no `ref`.';

/** Finds the base that matches the checkout, and fetches it if the clone is shallow. */
export async function prepareCheckout(
  root: string,
  expected: CommitOnBase,
  event: Event,
  api: Api,
): Promise<Checkout> {
  if (!fs.existsSync(path.join(root, '.git'))) {
    const nextStep = `${CHECK_OUT} In a container, install git 2.18 or later before that.`;
    throw new InputError('The workspace', 'it holds no git checkout', nextStep);
  }
  const commit = git(root, ['rev-parse', 'HEAD']);
  const baseCommit = await findBaseCommit(root, commit, expected, event, api);
  if (tryGit(root, ['cat-file', '-t', baseCommit]) !== 'commit') {
    git(root, ['fetch', '--quiet', '--no-tags', '--depth=1', 'origin', baseCommit]);
  }
  return { commit, baseCommit };
}

async function findBaseCommit(
  root: string,
  commit: string,
  expected: CommitOnBase,
  event: Event,
  api: Api,
): Promise<string> {
  if (commit === expected.commit) {
    return (
      textOf(fieldsOf(event.payload.merge_group).base_sha) ?? mergeBase(api, expected.baseBranch, commit)
    );
  }
  // A shallow clone hides a commit's parents from rev-parse, but its raw text still names them.
  const [header = ''] = git(root, ['cat-file', 'commit', commit]).split('\n\n');
  const [first, second] = [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent]) => parent);
  if (!first || second !== expected.commit) {
    throw new InputError(
      'The checkout',
      "it is neither this pull request's merge commit nor its head",
      CHECK_OUT,
    );
  }
  if ((await mergeBase(api, first, expected.baseBranch)) !== first) {
    throw new InputError(
      'The checkout',
      `its merge commit was made against another base than ${expected.baseBranch}`,
      'Push to the branch, or update it.',
    );
  }
  return first;
}
