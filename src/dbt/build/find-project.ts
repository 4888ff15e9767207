import path from 'node:path';
import { InputError, unlessInvalid } from '../../support/error.js';
import type { Tree } from '../../support/tree.js';
import { warehouseNamed } from '../../warehouses/find.js';
import { readProjectFile, type ProjectFile } from '../manifest/project-file.js';
import { ADAPTERS } from './profile.js';

export const PROJECT_FILE = 'dbt_project.yml';

const NOT_OURS = /(^|\/)(dbt_packages|dbt_modules|dbt_internal_packages|node_modules|site-packages|target)\//;
const DECLARES_PACKAGES =
  /(^|\/)(requirements[^/]*\.(txt|in)|pyproject\.toml|Pipfile)$|^\.github\/workflows\//;
const ADAPTER_PACKAGE = new RegExp(`\\bdbt[-_](${ADAPTERS.join('|')})\\b`, 'gi');

/** The folders of the dbt projects in a tree. One at the root is the only one that counts. */
export function findProjects(tree: Tree): string[] {
  if (tree.read(PROJECT_FILE) !== undefined) return ['.'];
  return tree
    .list()
    .filter((file) => file.endsWith(`/${PROJECT_FILE}`) && !NOT_OURS.test(file))
    .map((file) => path.posix.dirname(file))
    .sort();
}

export function onlyProject(folders: string[]): string | undefined {
  if (folders.length < 2) return folders[0];
  throw new InputError(
    'project-dir',
    `this repository has ${folders.length} dbt projects (${folders.slice(0, 5).join(', ')})`,
    'Set it to one of them.',
  );
}

export function projectFileIn(tree: Tree, folder: string): ProjectFile | undefined {
  const file = path.posix.join(folder, PROJECT_FILE);
  const text = tree.read(file);
  // dbt is the judge of this file, and says so when it runs. Unread, it only leaves vars unknown.
  return text === undefined
    ? undefined
    : unlessInvalid(() => readProjectFile(text, file, tree.read(path.posix.join(folder, 'vars.yml'))));
}

export function hasProject(tree: Tree, folder: string): boolean {
  return tree.read(path.posix.join(folder, PROJECT_FILE)) !== undefined;
}

export function noProjectIn(folder: string): InputError {
  return new InputError(
    path.posix.join(folder, PROJECT_FILE),
    'there is no such file',
    "Set `project-dir` to the dbt project's folder, counted from the repository's root.",
  );
}

/** The head's project on the base: in the same folder, or where it was before the pull request moved it. */
export function folderOnBase(base: Tree, head: Tree, folder: string): string {
  if (hasProject(base, folder)) return folder;
  const name = projectFileIn(head, folder)?.name;
  const gone = findProjects(base).filter((other) => !hasProject(head, other));
  const moved = gone.find((other) => projectFileIn(base, other)?.name === name);
  return moved ?? (gone.length === 1 ? gone[0] : undefined) ?? folder;
}

/** The adapter that the repository's requirements and workflows install, if they name just one. */
export function declaredAdapter(tree: Tree): string | undefined {
  const names = tree
    .list()
    .filter((file) => DECLARES_PACKAGES.test(file) && !NOT_OURS.test(file))
    .flatMap((file) => [...(tree.read(file)?.replace(/#.*/g, '') ?? '').matchAll(ADAPTER_PACKAGE)])
    .map(([, name = '']) => name.toLowerCase());
  return onlyAdapter(names);
}

/** The adapter that the project's own `profiles.yml` uses, if it has one and that names just one. */
export function profileAdapter(tree: Tree, folder: string): string | undefined {
  const profiles = tree.read(path.posix.join(folder, 'profiles.yml')) ?? '';
  return onlyAdapter([...profiles.matchAll(/^\s+type:\s*["']?(\w+)/gm)].map(([, name = '']) => name));
}

export function onlyAdapter(names: string[]): string | undefined {
  const found = new Set(names);
  for (const name of names) found.delete(warehouseNamed(name).parentAdapter ?? '');
  return found.size === 1 ? [...found][0] : undefined;
}
