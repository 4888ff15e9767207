import fs from 'node:fs';
import path from 'node:path';
import { isAbandoned } from '../../sources/scratch.js';
import type { Workspace } from '../../sources/source.js';
import type { OnEnd } from '../../support/clean-up.js';
import { git, tryGit } from '../../support/git.js';
import { LOCK_FILE, PACKAGE_FILES } from './packages.js';
import { fillSubmodules } from './submodules.js';

/** Gives the folder in the new worktree that matches the workspace's root. */
export function addWorktree(
  { root, scratch }: Workspace,
  name: string,
  commit: string,
  onEnd: OnEnd,
): string {
  removeAbandonedWorktrees(root);
  const worktree = path.join(scratch, name);
  gitWithoutHooks(root, scratch, ['worktree', 'add', '--detach', worktree, commit]);
  onEnd(() => removeWorktree(root, worktree));
  return path.join(worktree, git(root, ['rev-parse', '--show-prefix']));
}

/** Only what `dbt deps` wrote stays, while the packages are listed as they were. */
export function moveWorktree({ scratch }: Workspace, root: string, commit: string): void {
  const [name = ''] = path.relative(scratch, root).split(path.sep);
  const run = (...args: string[]): string => gitWithoutHooks(path.join(scratch, name), scratch, args);
  const lists = PACKAGE_FILES.map((file) => `*${file}`);
  const listsOtherPackages = run('diff', '--name-only', 'HEAD', commit, '--', ...lists);
  run('checkout', '--quiet', '--force', '--no-recurse-submodules', '--detach', commit);
  run('clean', '-ffdxq', ...(listsOtherPackages ? [] : ['-e', LOCK_FILE, '-e', 'dbt_packages']));
}

/** Gives a worktree what dbt reads and a commit lacks, from the user's checkout. */
export function completeWorktree(workspace: Workspace, root: string, folder: string): void {
  const { checkout = workspace.root, scratch } = workspace;
  // This downloads nothing. It fills in the files that the checkout has too, so that they are the same to dbt.
  tryGit(root, ['-c', `core.hooksPath=${scratch}`, 'lfs', 'checkout']);
  copyEnvFiles(checkout, root, folder);
  fillSubmodules({ ...workspace, root: checkout }, root, folder);
}

/** It downloads no files of Git LFS either. */
function gitWithoutHooks(root: string, scratch: string, args: string[]): string {
  return git(root, ['-c', `core.hooksPath=${scratch}`, ...args], { env: { GIT_LFS_SKIP_SMUDGE: '1' } });
}

/** A run that was killed leaves its worktree registered. `git worktree prune` would take the user's own too. */
function removeAbandonedWorktrees(root: string): void {
  const listed = tryGit(root, ['worktree', 'list', '--porcelain']) ?? '';
  for (const [, worktree = ''] of listed.matchAll(/^worktree (.*)$/gm))
    if (isAbandoned(path.dirname(worktree))) removeWorktree(root, worktree);
}

/** Forced twice, since git locks a worktree while it is being made. */
function removeWorktree(root: string, worktree: string): void {
  tryGit(root, ['worktree', 'remove', '--force', '--force', worktree]);
}

/** From 1.12, dbt loads the nearest `.env`. One that is not committed belongs to the machine, so both sides get it. */
function copyEnvFiles(root: string, baseRoot: string, folder: string): void {
  const parts = folder.split('/');
  const places = ['.env', ...parts.map((_, index) => path.posix.join(...parts.slice(0, index + 1), '.env'))];
  const listed = git(root, ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...places]);
  for (const file of places.filter((each) => listed.split('\0').includes(each)))
    fs.cpSync(path.join(root, file), path.join(baseRoot, file), { dereference: true });
}
