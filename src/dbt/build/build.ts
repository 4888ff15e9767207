import fs from 'node:fs';
import path from 'node:path';
import type { Side } from '../../model/change.js';
import type { LocalFile, Workspace } from '../../sources/source.js';
import { InputError } from '../../support/error.js';
import { git, tryGit } from '../../support/git.js';
import { folderTree } from '../../support/tree.js';
import { declaredAdapter, onlyAdapter, PROJECT_FILE, projectFileIn } from './find-project.js';
import { runDbt } from './process.js';
import { ownProfilesDir, placeholderProfile } from './profile.js';

const SHOWN_LINES = 15;
const PACKAGE_FILES = ['packages.yml', 'dependencies.yml'];

const NEXT_STEP: Record<Side, string> = {
  head: 'Fix what dbt reports, and run again.',
  base: 'If the base branch has been fixed since, update this branch. If this pull request is what fixes it, it needs an `/override`.',
};

export interface DbtSettings {
  command: string;
  /** For the placeholder profile; found out when not given. */
  adapter?: string;
}

/** Makes the manifest of the checkout, or of the base commit in a temporary worktree. */
export async function buildManifest(
  side: Side,
  folder: string,
  dbt: DbtSettings,
  workspace: Workspace,
): Promise<LocalFile> {
  const { root, scratch, baseCommit } = workspace;
  if (side === 'head') return parseProject(side, path.join(root, folder), folder, dbt, workspace);
  if (!baseCommit) throw new InputError('The base', 'it is not known', 'Give --base-ref or --base-manifest.');
  const worktree = path.join(scratch, 'base');
  git(root, ['-c', `core.hooksPath=${scratch}`, 'worktree', 'add', '--detach', worktree, baseCommit], {
    env: { GIT_LFS_SKIP_SMUDGE: '1' },
  });
  try {
    const below = git(root, ['rev-parse', '--show-prefix']);
    return await parseProject(side, path.join(worktree, below, folder), folder, dbt, workspace);
  } finally {
    tryGit(root, ['worktree', 'remove', '--force', worktree]);
  }
}

async function parseProject(
  side: Side,
  cwd: string,
  folder: string,
  dbt: DbtSettings,
  workspace: Workspace,
): Promise<LocalFile> {
  const target = path.join(workspace.scratch, `${side}-target`);
  const profile = await profileFor(cwd, folder, dbt, workspace);
  const env = { ...profile, DBT_PROJECT_DIR: cwd, DBT_LOG_PATH: target, DBT_USE_COLORS: 'false' };
  const hasPackages = PACKAGE_FILES.some((file) => fs.existsSync(path.join(cwd, file)));
  for (const args of [...(hasPackages ? [['deps']] : []), ['parse', '--target-path', target]]) {
    workspace.progress(`Running dbt ${args[0] ?? ''} on the ${side}`);
    const onLine = (line: string): void => workspace.progress(`  dbt: ${line}`);
    const { succeeded, output } = await runDbt(dbt.command, args, { cwd, env, onLine });
    if (succeeded) continue;
    const lacksProfile = !profile && output.some((line) => /profile/i.test(line));
    const nextStep = lacksProfile ? 'Set `adapter`, so that a placeholder profile is used.' : NEXT_STEP[side];
    throw new InputError(
      path.posix.join(folder, PROJECT_FILE),
      `\`dbt ${args[0] ?? ''}\` failed on the ${side}`,
      [nextStep, ...output.slice(-SHOWN_LINES)].join('\n'),
    );
  }
  return {
    path: path.join(target, 'manifest.json'),
    label: `The manifest built on the ${side}`,
    isExact: true,
  };
}

async function profileFor(
  cwd: string,
  folder: string,
  dbt: DbtSettings,
  { root, scratch }: Workspace,
): Promise<NodeJS.ProcessEnv | undefined> {
  // Both sides use the checkout's profile, which may be one that git ignores.
  const checkout = folderTree(root);
  const name = projectFileIn(checkout, folder)?.profile;
  const own = ownProfilesDir(path.join(root, folder), name);
  if (own) return { DBT_PROFILES_DIR: own };
  const adapter = dbt.adapter ?? declaredAdapter(checkout) ?? (await installedAdapter(dbt.command, cwd));
  return adapter === undefined ? undefined : placeholderProfile(adapter.toLowerCase(), name, scratch);
}

async function installedAdapter(command: string, cwd: string): Promise<string | undefined> {
  const { output } = await runDbt(command, ['--version'], { cwd });
  const plugins = output.slice(output.findIndex((line) => line.startsWith('Plugins')));
  return onlyAdapter(plugins.flatMap((line) => /^\s+- (\w+):/.exec(line)?.[1] ?? []));
}
