import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import type { Config } from '../config/config.js';
import type { ConsumerFile, ReadContext } from '../consumers/reader.js';
import { isZipped } from '../consumers/tableau/archive.js';
import { unifyLineEnds } from '../jinja/line-ends.js';
import { quote, type Side } from '../model/change.js';
import { readCodeowners } from '../owners/codeowners.js';
import { repositoryPath } from '../sources/source.js';
import { InputError } from '../support/error.js';
import { tryGit } from '../support/git.js';
import { folderTree, type Tree } from '../support/tree.js';
import { FILE_READERS, type FileReader } from './file-readers.js';

/** One repository's files that may read a table, each with its reader. One that has none is read as SQL or as text. */
export type ConsumerFiles = { file: ConsumerFile; reader?: FileReader }[];

export interface FileSearch extends Pick<ReadContext, 'note' | 'unread'> {
  /** Whether a file of no known kind is worth keeping, by its text. */
  isWanted: (text: string) => boolean;
}

const MAX_FILE_BYTES = 100 * 2 ** 20;
/** Installed code, and what dbt writes, which names every table. */
const NOBODYS =
  /(^|\/)((dbt_packages|dbt_modules|node_modules|site-packages)\/|(manifest|catalog|run_results)\.json$|contract-gate\.ya?ml$)/;

/** The entry of `consumers` that lists a file. A folder's name stands for all that is in it. */
type EntryFinder = (file: string) => Config['consumerFiles'][number] | undefined;

export function entryFinder({ consumerFiles }: Config): EntryFinder {
  const entries = consumerFiles.map((entry) => {
    const globs = entry.files.map((glob) => repositoryPath(glob).replace(/^\//, ''));
    return {
      entry,
      matches: picomatch([...globs, ...globs.map((glob) => `${glob}/**`)], { dot: true, nonegate: true }),
    };
  });
  return (file) => entries.findLast(({ matches }) => matches(file))?.entry;
}

export function mayBeConsumer(file: string, isListed: boolean): boolean {
  return (isListed || FILE_READERS.some(({ mayHold }) => mayHold(file))) && !NOBODYS.test(file);
}

/** `paths` are those of the tree's files that may be consumers. */
export function ownFiles(
  side: Side,
  tree: Tree,
  paths: string[],
  entryFor: EntryFinder,
  search: FileSearch,
  ofDbt: Set<string | undefined>,
): ConsumerFiles {
  return sorted(paths, tree, search, (file) => ({
    isListed: entryFor(file) !== undefined,
    isOfDbt: ofDbt.has(file),
    findPlace: (line) => ({ file, line, side }),
    ownership: {
      file,
      owners: [{ origin: 'config', names: entryFor(file)?.owners ?? [] }],
      watchesValues: entryFor(file)?.['watch-values'],
    },
  }));
}

/** A folder that is not there, or is empty, would protect nobody without a word. */
export function openConsumerDir(given: string): { root: string; tree: Tree } {
  const root = path.resolve(given);
  const nextStep = 'Check the other repository out into that folder first, or correct `consumer-dir`.';
  if (!fs.statSync(root, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(given, 'there is no such folder', nextStep);
  const tree = folderTree(root);
  if (tree.list().length === 0)
    throw new InputError(given, 'it holds no files, or git ignores them all', nextStep);
  return { root, tree };
}

/** All the files of another repository count, and its own CODEOWNERS names their owners. */
export function otherFiles({ root, tree }: { root: string; tree: Tree }, search: FileSearch): ConsumerFiles {
  const codeowners = readCodeowners(tree.read);
  const address = findWebAddress(root);
  const paths = tree.list().filter((file) => mayBeConsumer(file, true) && fitsLimit(root, file, search));
  return sorted(paths, tree, search, (file) => ({
    isListed: true,
    findPlace: (line) => ({
      file: `${path.basename(root)}/${file}`,
      line,
      url: address && `${address}/${file.split('/').map(encodeURIComponent).join('/')}#L${line}`,
    }),
    ownership: {
      repository: root,
      owners: [{ origin: 'other-codeowners', names: codeowners.lineFor(file)?.owners ?? [] }],
    },
  }));
}

export function fitsLimit(root: string, file: string, { unread }: FileSearch): boolean {
  const onDisk = path.join(root, file);
  const fits = !fs.existsSync(onDisk) || fs.statSync(onDisk).size <= MAX_FILE_BYTES;
  if (!fits)
    unread(file, `${quote(file)} is larger than the limit of 100 MiB, so it was not searched for tables.`);
  return fits;
}

/** Where a checkout's files are on the web, at its commit. Credentials in the remote's address are left out. */
function findWebAddress(root: string): string | undefined {
  const remote = tryGit(root, ['config', '--get', 'remote.origin.url']) ?? '';
  const [, host, repository] =
    /^(?:(?:https|ssh):\/\/)?(?:[^/]*@)?([\w.-]+)[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(remote) ?? [];
  const [commit, folder = ''] = host
    ? (tryGit(root, ['rev-parse', 'HEAD', '--show-prefix'])?.split('\n') ?? [])
    : [];
  // A folder that git does not track is not at that address.
  if (!host?.includes('.') || host.startsWith('.') || !repository || !commit || !tryGit(root, ['ls-files']))
    return undefined;
  return `https://${host}/${repository}/blob/${commit}/${folder}`.replace(/\/$/, '');
}

function sorted(
  paths: string[],
  tree: Tree,
  { isWanted, unread }: FileSearch,
  describe: (
    file: string,
  ) => Pick<ConsumerFile, 'findPlace' | 'ownership' | 'isOfDbt'> & { isListed: boolean },
): ConsumerFiles {
  return paths.toSorted().flatMap((each) => {
    const { isListed, ...about } = describe(each);
    const file: ConsumerFile = { path: each, text: '', ...about };
    try {
      if (isZipped(each)) file.readArchive = () => tree.readBytes?.(each);
      else file.text = unifyLineEnds(tree.read(each) ?? '');
    } catch {
      unread(each, `${quote(each)} could not be opened, so it was not searched for tables.`);
    }
    const reader = FILE_READERS.find(({ mayHold, holds }) => mayHold(each) && holds(file));
    if (reader) return { file, reader };
    return isListed && !file.isOfDbt && !file.text.includes('\0') && isWanted(file.text) ? { file } : [];
  });
}
