/** The files from which dbt would make a manifest, read from the disk as dbt reads them: also those that git ignores. */
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { unlessFailing } from '../../support/error.js';
import { git } from '../../support/git.js';
import { asFields, asList, asText } from '../../support/json.js';
import type { Tree } from '../../support/tree.js';
import { INERT_FILE, isWithin, listInputs } from '../build/inputs.js';
import {
  hasPackages,
  installFolder,
  listedUnder,
  LOCK_FILE,
  PACKAGE_FILES,
  readIn,
  type ProjectInTree,
} from '../build/packages.js';
import { parseLikeDbt } from '../manifest/project-file.js';
import { type Reads } from './store.js';

/** In the project's folder or one above it, these choose which `dbt` is started, and which a launcher such as uv starts. */
const CHOOSES_DBT = /^(\.python-version|\.tool-versions|\.?mise\.toml)$/;
const CHOOSES_FOR_LAUNCHER = /^(requirements.*|pyproject\.toml|Pipfile.*|(uv|poetry|pixi)\.lock)$/;
/** These count through the variables and the profile. `.user.yml` is dbt's id for its statistics. */
const COUNTED_ELSEWHERE = /^(\.env.*|profiles\.yml|\.user\.yml)$/;
const SKIPPED_BY_DBT = /^[.#~]|\.pyc$/;
/** The quotes may be escaped, as they are in a YAML string. */
const VARIABLE = /\benv_var\b(?:\s*\(\s*\\?["']+(\w+)\\?["']+\s*[,)])?/g;

/** How dbt is started: by its own name, by a script in the repository, or by another program. */
export type Start = 'itself' | 'script' | 'launcher';

export interface ProjectOnDisk extends ProjectInTree {
  root: string;
  cwd: string;
}

export interface ProjectFiles {
  /** The hash of each SQL and CSV file, from the project's folder. */
  editable: Map<string, string>;
  /** One hash of those files' names, and of all other files. */
  rest: string;
  /** Whether only `dbt deps` can tell which packages it gets. */
  needsInstall: boolean;
  /** Whether the lock file stands for the installed packages. */
  isLocked: boolean;
  /** One hash of the package files and of what is installed now. Nothing unless the lock file decides that. */
  hashInstalled: () => string | undefined;
  /** Ask once the packages are installed. */
  findReads: (profile: string) => Reads;
}

/** Nothing where dbt may read what cannot be listed. A script of the repository's own may read any of its files. */
export function readProjectFiles(project: ProjectOnDisk, start: Start): ProjectFiles | undefined {
  const { root, folder, cwd, tree } = project;
  const installed = installFolder(project);
  // dbt-loom fetches other projects' manifests while dbt parses.
  const usesLoom =
    listedUnder('projects', project)?.length !== 0 ||
    fs.existsSync(path.join(cwd, 'dbt_loom.config.yml')) ||
    process.env.DBT_LOOM_CONFIG !== undefined;
  if (!installed || usesLoom) return undefined;
  return unlessFailing(() => {
    const tracked = new Set(git(root, ['ls-files', '-z']).split('\0'));
    const installedAt = path.relative(root, installed).replaceAll(path.sep, '/');
    const own = listReadFiles(root, tree, folder, tracked).filter((file) => !isWithin(file, installedAt));
    const listInstalled = (): string[] =>
      listFolder(root, installedAt)
        .filter((each) => !each.isFile())
        .flatMap(({ name }) => listReadFiles(root, tree, `${installedAt}/${name}`, tracked));
    const isLocked = hasPackages(project) && isPinned(project);
    const launching =
      start === 'script'
        ? tree.list().filter((file) => !INERT_FILE.test(file))
        : [...tracked].filter((file) => choosesDbt(file, folder, start));
    const isEditable = (file: string): boolean => /\.(sql|csv)$/.test(file) && isWithin(file, folder);
    const editable = new Set(own.filter(isEditable));
    const all = new Set([...own, ...launching.filter((file) => isFile(root, file))]);
    const read = (file: string): Buffer => fs.readFileSync(path.join(root, file));
    const hashed = [...all, ...(isLocked ? [] : listInstalled())]
      .sort()
      .map((file) => ({ file, name: path.posix.relative(folder, file), digest: hash('sha256', read(file)) }));
    return {
      editable: new Map(hashed.flatMap((it) => (editable.has(it.file) ? [[it.name, it.digest]] : []))),
      rest: hash('sha256', JSON.stringify(hashed.map((it) => [it.name, editable.has(it.file) || it.digest]))),
      isLocked,
      needsInstall: hasPackages(project) && !isLocked,
      hashInstalled: () => {
        const lists = [...PACKAGE_FILES, LOCK_FILE].map((file) => readIn(project, file));
        if (!isLocked || /\{[{%]/.test(lists.join())) return undefined;
        const files = listInstalled().sort();
        const digests = files.map((file) => [path.posix.relative(folder, file), hash('sha256', read(file))]);
        return hash('sha256', JSON.stringify([lists, digests]));
      },
      findReads: (profile) => {
        const templates = [...own, ...listInstalled()].filter((file) => !file.endsWith('.csv'));
        return findReads([profile, ...templates.map((file) => read(file).toString())]);
      },
    };
  });
}

export function findReads(texts: string[]): Reads {
  const names = texts.flatMap((text) => [...text.matchAll(VARIABLE)].map(([, name]) => name));
  return {
    variables: [...new Set(names)].filter((name) => name !== undefined).sort(),
    anyVariable: names.includes(undefined),
    clock: texts.some((text) => /\brun_started_at\b|\bmodules\W+datetime\b/.test(text)),
  };
}

function choosesDbt(file: string, folder: string, start: Start): boolean {
  const { dir, base } = path.posix.parse(file);
  const isChoice = CHOOSES_DBT.test(base) || (start === 'launcher' && CHOOSES_FOR_LAUNCHER.test(base));
  return isChoice && isWithin(folder, dir || '.');
}

/** Of a project and its local packages. Throws where they cannot be listed. */
function listReadFiles(root: string, tree: Tree, project: string, tracked: Set<string>): string[] {
  const inputs = listInputs(tree, project);
  if (!inputs) throw new Error('Only dbt can tell what it reads');
  // Beside `dbt_project.yml` there may also be a database, or a report that was saved there.
  const direct = inputs.projects.flatMap((folder) =>
    listFolder(root, folder)
      .filter(({ name }) => !COUNTED_ELSEWHERE.test(name))
      .map(({ name }) => path.posix.join(folder, name))
      .filter((file) => tracked.has(file) || /\.ya?ml$|\.dbtignore$/.test(file))
      .filter((file) => !INERT_FILE.test(file) && isFile(root, file)),
  );
  // A link to a folder is taken for a file, which then cannot be read.
  const walk = (folder: string): string[] =>
    listFolder(root, folder).flatMap((each) => {
      const file = path.posix.join(folder, each.name);
      if (each.isDirectory()) return each.name === '.git' ? [] : walk(file);
      return SKIPPED_BY_DBT.test(each.name) ? [] : file;
    });
  const folders = new Set(inputs.folders.filter((each) => path.posix.basename(each) !== 'dbt_packages'));
  return [...direct, ...[...folders].flatMap(walk)];
}

function listFolder(root: string, folder: string): fs.Dirent[] {
  const place = path.join(root, folder);
  const isFolder = fs.statSync(place, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? fs.readdirSync(place, { withFileTypes: true }) : [];
}

function isFile(root: string, file: string): boolean {
  return fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.isFile() === true;
}

/** Whether the lock file leaves `dbt deps` no choice. What is behind a tarball's address or a branch's name can change. */
function isPinned(project: ProjectInTree): boolean {
  const text = readIn(project, LOCK_FILE) ?? '';
  const packages = asList(asFields(parseLikeDbt(text, LOCK_FILE)).packages).map(asFields);
  const isFixed = ({ local, version, revision }: Record<string, unknown>): boolean =>
    local !== undefined || asText(version) !== undefined || /^[\da-f]{40}$/.test(asText(revision) ?? '');
  return packages.length > 0 && packages.every(isFixed);
}
