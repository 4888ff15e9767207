import path from 'node:path';
import { unlessInvalid } from '../../support/error.js';
import { asFields, asList, type Fields } from '../../support/json.js';
import type { Tree } from '../../support/tree.js';
import { parseLikeDbt, plainText } from '../manifest/project-file.js';
import { projectSettingsIn } from './find-project.js';

export const PACKAGE_FILES = ['packages.yml', 'dependencies.yml'];
export const LOCK_FILE = 'package-lock.yml';
const REMOTE = /^(?:https?|ssh|git):\/\/|^[\w.-]+@[\w.-]+:/;

/** A dbt project on one side. */
export interface ProjectInTree {
  tree: Tree;
  folder: string;
}

export function readIn({ tree, folder }: ProjectInTree, file: string): string | undefined {
  return tree.read(path.posix.join(folder, file));
}

export function hasPackages(project: ProjectInTree): boolean {
  return PACKAGE_FILES.some((file) => readIn(project, file) !== undefined);
}

/** The entries under one key of the package files. Nothing if one of the files is not valid. */
export function listedUnder(key: 'packages' | 'projects', project: ProjectInTree): Fields[] | undefined {
  return unlessInvalid(() =>
    PACKAGE_FILES.flatMap((file) =>
      asList(asFields(parseLikeDbt(readIn(project, file) ?? '', file))[key]).map(asFields),
    ),
  );
}

/** The folders of the packages that come from this disk, as written. Nothing where only dbt can tell. */
export function localPackages(project: ProjectInTree): string[] | undefined {
  const folders = listedUnder('packages', project)?.flatMap(({ local, git, tarball }) => {
    if (local !== undefined) return [plainText(local)];
    const address = git ?? tarball;
    return typeof address === 'string' && !REMOTE.test(address) ? [undefined] : [];
  });
  return folders?.every((folder) => folder !== undefined) ? folders : undefined;
}

/** Where `dbt deps` puts the packages. Nothing unless that is certainly inside the project. */
export function installFolder(project: ProjectInTree & { cwd: string }): string | undefined {
  const written = projectSettingsIn(project.tree, project.folder)?.['packages-install-path'];
  const folder = plainText(written ?? 'dbt_packages');
  const absolute = folder && path.resolve(project.cwd, folder);
  return absolute?.startsWith(path.resolve(project.cwd) + path.sep) ? absolute : undefined;
}

/** Whether the head's installed packages will do for the base. A local package is each side's own. */
export function sharesPackages(head: ProjectInTree, base: ProjectInTree): boolean {
  const text = (side: ProjectInTree, file: string): string | undefined =>
    readIn(side, file)?.replaceAll('\r', '');
  // `dbt deps` leaves a lock file in the checkout, also where none is committed.
  const files = [...PACKAGE_FILES, ...(text(base, LOCK_FILE) === undefined ? [] : [LOCK_FILE])];
  return (
    hasPackages(head) &&
    localPackages(head)?.length === 0 &&
    files.every((file) => text(head, file) === text(base, file) && !/\bvar\s*\(/.test(text(head, file) ?? ''))
  );
}
