import fs from 'node:fs';
import path from 'node:path';
import { git, gitBytes, tryGit } from './git.js';
import { decodeText } from './text.js';

/** The repository's files on one side of the pull request. Paths are relative to its root, with `/`. */
export interface Tree {
  list: () => string[];
  read: (file: string) => string | undefined;
}

export function folderTree(root: string): Tree {
  const isFile = (file: string): boolean =>
    fs.existsSync(path.join(root, file)) && fs.statSync(path.join(root, file)).isFile();
  let files: string[] | undefined;
  return {
    list: () => (files ??= (unignoredFiles(root) ?? walk(root, '')).filter(isFile)),
    read: (file) =>
      staysInside(file) && isFile(file) ? decodeText(fs.readFileSync(path.join(root, file))) : undefined,
  };
}

export function commitTree(root: string, commit: string): Tree {
  let files: Set<string> | undefined;
  const all = (): Set<string> =>
    (files ??= new Set(
      git(root, ['ls-tree', '-r', '-z', '--name-only', commit]).split('\0').filter(Boolean),
    ));
  return {
    list: () => [...all()],
    read: (file) =>
      all().has(file) ? decodeText(gitBytes(root, ['cat-file', 'blob', `${commit}:./${file}`])) : undefined,
  };
}

function staysInside(file: string): boolean {
  return !path.isAbsolute(file) && path.normalize(file).split(path.sep)[0] !== '..';
}

function unignoredFiles(root: string): string[] | undefined {
  return tryGit(root, ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
    ?.split('\0')
    .filter(Boolean);
}

function walk(root: string, folder: string): string[] {
  return fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const file = path.posix.join(folder, entry.name);
    if (!entry.isDirectory()) return [file];
    return ['.git', 'node_modules'].includes(entry.name) ? [] : walk(root, file);
  });
}
