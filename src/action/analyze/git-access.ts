import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { withScratch } from '../../sources/scratch.js';
import { git, tryGit, withGitEnvironment } from '../../support/git.js';

// In a container job the workspace belongs to another user, and git would refuse it.
const TRUST = 'safe.directory=*';

const USUALLY_READ = /\.(ya?ml|json|avsc|proto|lkml|sql)$|CODEOWNERS$/i;

/**
 * Lets git read the workspace and its remote while `work` runs. Any git call may need the remote, since a sparse
 * checkout and Git LFS fetch a file only when it is first read.
 */
export function withGitAccess<Result>(
  root: string,
  serverUrl: string,
  token: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return withScratch((scratch) => {
    const trusting = { XDG_CONFIG_HOME: writeTrustingConfig(scratch), ...withSettings([TRUST]) };
    const header = `http.${serverUrl}/.extraheader`;
    const login = Buffer.from(`x-access-token:${token}`).toString('base64');
    const isSignedIn = tryGit(root, ['config', '--get', header], { env: trusting });
    // In git's environment only, so that the token is never on disk where dbt could read it.
    const signIn = isSignedIn ? {} : withSettings([TRUST, `${header}=AUTHORIZATION: basic ${login}`]);
    return withGitEnvironment({ ...trusting, ...signIn }, work);
  });
}

/** A sparse checkout would fetch each file that it lacks by itself, so those that are usually read come in one request. */
export function fetchMissingFiles(root: string, commits: string[]): void {
  if (tryGit(root, ['config', '--get', 'remote.origin.promisor']) !== 'true') return;
  const entries = commits.flatMap((commit) => git(root, ['ls-tree', '-r', '-z', commit]).split('\0'));
  const blobs = new Set(
    entries.flatMap((entry) => (USUALLY_READ.test(entry) ? (/ blob (\w+)/.exec(entry)?.[1] ?? []) : [])),
  );
  const fetch = ['fetch', '--quiet', '--no-tags', '--filter=blob:none', '--stdin', 'origin'];
  // A git before 2.29 refuses this, and then fetches them as they are read.
  tryGit(root, ['-c', 'fetch.negotiationAlgorithm=noop', ...fetch], {
    input: [...blobs].map((blob) => `${blob}\n`).join(''),
  });
}

/** Before 2.38, git takes `safe.directory` only from a file. */
function writeTrustingConfig(scratch: string): string {
  const usual = path.join(process.env.XDG_CONFIG_HOME ?? path.join(os.homedir(), '.config'), 'git/config');
  fs.mkdirSync(path.join(scratch, 'git'));
  const settings = `[include]\npath = ${JSON.stringify(usual)}\n[safe]\ndirectory = *\n`;
  fs.writeFileSync(path.join(scratch, 'git/config'), settings);
  return scratch;
}

/** The variable behind `git -c`, which every version of git reads. */
function withSettings(settings: string[]): NodeJS.ProcessEnv {
  const quoted = settings.map((setting) => `'${setting}'`);
  return { GIT_CONFIG_PARAMETERS: [process.env.GIT_CONFIG_PARAMETERS, ...quoted].filter(Boolean).join(' ') };
}
