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
  token: string,
): Promise<Checkout> {
  const commit = tryGit(root, ['rev-parse', 'HEAD']);
  if (!commit) throw new InputError('The workspace', 'it holds no git checkout', CHECK_OUT);
  const baseCommit = await findBaseCommit(root, commit, expected, event, api);
  if (tryGit(root, ['cat-file', '-t', baseCommit]) !== 'commit') {
    git(
      root,
      ['fetch', '--quiet', '--no-tags', '--depth=1', 'origin', baseCommit],
      credentials(root, api, token),
    );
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

/** In git's environment only, so that the token is never on disk where dbt could read it. */
function credentials(root: string, { serverUrl }: Api, token: string): NodeJS.ProcessEnv {
  const key = `http.${serverUrl}/.extraheader`;
  if (tryGit(root, ['config', '--get', key])) return {};
  const login = Buffer.from(`x-access-token:${token}`).toString('base64');
  return {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: key,
    GIT_CONFIG_VALUE_0: `AUTHORIZATION: basic ${login}`,
  };
}
