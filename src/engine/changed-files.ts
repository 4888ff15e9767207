import { git } from '../support/git.js';

const LEFT_BY_DBT = /(^|\/)(dbt_packages\/|target\/|(\.user|package-lock|profiles)\.yml$)/;

/** What differs from the base commit. On a laptop, a new file may not be added to git yet. */
export interface ChangedFiles {
  edited: string[];
  untracked: string[];
}

export function findChangedFiles(root: string, baseCommit: string): ChangedFiles {
  const list = (...args: string[]): string[] => git(root, args).split('\0').filter(Boolean);
  return {
    edited: list('diff', '--name-only', '--no-renames', '--relative', '-z', baseCommit, '--'),
    untracked: list('ls-files', '-z', '--others', '--exclude-standard').filter(
      (file) => !LEFT_BY_DBT.test(file),
    ),
  };
}

export function listSymbolicLinks(root: string): string[] {
  const entries = git(root, ['ls-files', '--stage', '-z']).split('\0');
  return entries.filter((entry) => entry.startsWith('120000')).map((entry) => entry.replace(/^.*?\t/, ''));
}
