/** examples/shop in a git repository, on a branch that has just left main. */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Edit } from '../stand-in/git.js';
import { theShop } from '../stand-in/shop.js';
import { FAKE_DBT } from './fake-dbt.js';
import { cli, temporaryFolder } from './sandbox.js';

export function branchOfShop(...onMain: Edit[]) {
  const root = path.join(temporaryFolder(), 'ma boutique (été)');
  const git = (...args: string[]) =>
    String(
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
        cwd: root,
      }),
    );
  fs.mkdirSync(root);
  for (const edit of [theShop, ...onMain]) edit(root);
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('commit', '--quiet', '--message', 'Start');
  git('checkout', '--quiet', '-b', 'work');
  /** More variables for `check`. */
  const env: Record<string, string> = {};
  const check = (cwd = root, ...args: string[]) =>
    cli(cwd, ['check', '--base-ref', 'main', '--dbt-command', FAKE_DBT, '--adapter', 'duckdb', ...args], env);
  return { root, git, env, check };
}

/** Moves the dbt project from the root into a folder. */
export const moveProjectTo =
  (folder: string): Edit =>
  (root) => {
    fs.mkdirSync(path.join(root, folder), { recursive: true });
    for (const name of ['models', 'dbt_project.yml', 'manifest.json']) {
      fs.renameSync(path.join(root, name), path.join(root, folder, name));
    }
  };
