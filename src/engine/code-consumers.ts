import path from 'node:path';
import { readFiles } from '../consumers/files/read.js';
import { readQueryLogs } from '../consumers/query-log/read.js';
import { toProject, type ConsumerFile, type FileNode, type ReadContext } from '../consumers/reader.js';
import { TableNames } from '../consumers/sql/table-names.js';
import type { World } from '../impact/graph/vertex.js';
import { quote, type Side } from '../model/change.js';
import { folded, splitParts } from '../model/names.js';
import type { Project } from '../model/project.js';
import { fetchSource, repositoryPath } from '../sources/source.js';
import { findChangedFiles } from './changed-files.js';
import { once } from '../support/maps.js';
import {
  entryFinder,
  fitsLimit,
  mayBeConsumer,
  openConsumerDir,
  otherFiles,
  ownFiles,
  type ConsumerFiles,
  type FileSearch,
} from './consumer-files.js';
import { FILE_READERS, type FileReader } from './file-readers.js';
import type { Comparison, Request } from './request.js';
import { noteOtherProjects } from './other-projects.js';

type Repository = Omit<Comparison, 'today'>;

/**
 * Adds the consumers that only their code shows: views, dashboards, files and query logs. They are read after the
 * comparison, so that only code which names one of `tables` is parsed. With no `tables`, the inputs are only checked.
 */
export async function withCodeConsumers(
  world: World,
  tables: (() => string[]) | undefined,
  request: Pick<Request, 'consumerDirs' | 'queryLogs'>,
  repository: Repository,
): Promise<{ world: World; notes: string[]; unreadInputs: string[] }> {
  const [notes, unreadInputs] = [new Set<string>(), new Set<string>()];
  const { warehouse, parser } = world.models.base;
  const names = once(() => new TableNames(tables?.() ?? []));
  const note = (text: string): void => void notes.add(text);
  const unread = (input: string, text: string): void => {
    unreadInputs.add(input);
    note(text);
  };
  const context = once((): ReadContext => ({
    tables: names(),
    warehouse,
    parser,
    ...describeDbt(world, names()),
    note,
    unread,
  }));
  const search: FileSearch = { isWanted: (text) => names().areIn(text), note, unread };
  const projectAt = (root: string | undefined, nodes: FileNode[]): Project =>
    toProject(
      nodes.filter(({ repository }) => repository === root),
      root ? path.basename(root) : 'this repository',
    );

  const folders = request.consumerDirs.map(openConsumerDir);
  const [base, head, outside] = [[...world.base], [...world.head], [...world.outside]];
  if (tables) {
    const skipped = folders.map(
      ({ root }) => `${repositoryPath(path.relative(repository.workspace.root, root))}/`,
    );
    const own = filesOnBothSides(world, repository, skipped, search);
    const others = folders.map((folder) => otherFiles(folder, search));
    const { base: onBase, head: onHead } = await readBothSides(own, others.flat(), context);
    head.push(projectAt(undefined, onHead));
    base.push(projectAt(undefined, onBase));
    // Another repository's view follows the head's files, unless the pull request takes away its table.
    const identify = ({ id, repository }: FileNode): string => JSON.stringify([id, repository]);
    const kept = new Set(onHead.map(identify));
    const elsewhere = [
      ...onHead,
      ...onBase.filter((node) => !kept.has(identify(node))),
      ...others.flatMap((files) => readFiles(listFiles(files), context())),
    ];
    for (const root of new Set(folders.map((it) => it.root))) outside.push(projectAt(root, elsewhere));
    noteOtherProjects(world, repository, skipped).forEach(note);
  }
  const logs = [];
  for (const source of request.queryLogs)
    logs.push(await fetchSource(source, 'base', 'queries.csv', repository.workspace));
  for (const log of logs) if (log.note) note(log.note);
  if (logs.length > 0) outside.push(toProject(await readQueryLogs(logs, context()), 'query log'));
  return { world: { ...world, base, head, outside }, notes: [...notes], unreadInputs: [...unreadInputs] };
}

/** A reader gets all repositories' files together, since they may be built on each other. */
async function readBothSides(
  own: Record<Side, ConsumerFiles>,
  others: ConsumerFiles,
  context: () => ReadContext,
): Promise<Record<Side, FileNode[]>> {
  const nodes: Record<Side, FileNode[][]> = { base: [], head: [] };
  for (const reader of [...FILE_READERS, undefined]) {
    const read = (files: ConsumerFile[], earlier: ConsumerFile[]): Promise<FileNode[]> | FileNode[] => {
      const all = [...files, ...(reader ? listFiles(others, reader) : [])];
      return all.length + earlier.length > 0 ? (reader?.read ?? readFiles)(all, context(), earlier) : [];
    };
    const [base, head] = [listFiles(own.base, reader), listFiles(own.head, reader)];
    const kept = new Set(head);
    const earlier = base.filter((file) => !kept.has(file));
    const onHead = await read(head, earlier);
    nodes.head.push(onHead);
    nodes.base.push(earlier.length === 0 && base.length === head.length ? onHead : await read(base, []));
  }
  return { base: nodes.base.flat(), head: nodes.head.flat() };
}

function listFiles(files: ConsumerFiles, wanted?: FileReader): ConsumerFile[] {
  return files.flatMap(({ file, reader }) => (reader === wanted ? file : []));
}

function describeDbt(
  { models, outside }: World,
  tables: TableNames,
): Pick<ReadContext, 'models' | 'dbtPackages' | 'isKnownPlace'> {
  const projects = [models.base.project, models.head.project, ...outside];
  // A node with no code of its own may be a stub for a project whose manifest is not given.
  const packages = projects.flatMap(({ name, nodes }) => [
    name,
    ...[...nodes.values()].map((it) => it.code?.digest && it.package),
  ]);
  const names = new Set(tables.names);
  const places = once(() => {
    const tables = [...models.base.project.nodes.values()].map(({ dataset }) => dataset?.relation);
    return new Set(tables.flatMap((table) => (table ? splitParts(table).slice(0, -1) : [])));
  });
  return {
    isKnownPlace: (name) => places().has(folded(name)),
    models: [...models.base.project.nodes.values()].filter(
      ({ kind, dataset }) => kind === 'model' && names.has(folded(dataset?.relation?.name ?? '')),
    ),
    dbtPackages: new Set(packages.filter((name) => name !== undefined)),
  };
}

/** A file that the pull request leaves alone is the same object on both sides. */
function filesOnBothSides(
  { models }: World,
  { base, head, config, workspace }: Repository,
  skipped: string[],
  search: FileSearch,
): Record<Side, ConsumerFiles> {
  const entryFor = entryFinder(config);
  const nodes = [...new Set([...models.base.project.nodes.values(), ...models.head.project.nodes.values()])];
  const ofDbt = new Set(nodes.flatMap(({ file, dataset }) => [file, dataset?.contractFile]));
  // Lightdash keeps its fields in these.
  const ofModels = new Set(nodes.map(({ kind, dataset }) => kind === 'model' && dataset?.contractFile));
  const isCandidate = (file: string): boolean =>
    (!ofDbt.has(file) || ofModels.has(file)) &&
    mayBeConsumer(file, entryFor(file) !== undefined) &&
    !skipped.some((folder) => file.startsWith(folder)) &&
    fitsLimit(workspace.root, file, search);
  for (const entry of config.consumerFiles) {
    if (!head.list().some((file) => entryFor(file) === entry))
      search.note(
        `The config lists ${entry.files.map(quote).join(', ')} under \`consumers\`, but no file matches.`,
      );
  }
  const paths = head.list().filter(isCandidate);
  const onHead = ownFiles('head', head, paths, entryFor, search, ofDbt);
  const { baseCommit } = workspace;
  if (!base || !(baseCommit ?? head.unsaved)) return { base: onHead, head: onHead };

  const basePaths = base.list().filter(isCandidate);
  const changed = new Set([
    ...(baseCommit && basePaths.length > 0 ? findChangedFiles(workspace.root, baseCommit).edited : []),
    ...(head.unsaved ?? []),
  ]);
  const present = new Set(paths);
  const isSame = (file: string): boolean => present.has(file) && !changed.has(file);
  const edited = basePaths.filter((file) => !isSame(file));
  const same = new Set(basePaths.filter(isSame));
  const onBase = [
    ...onHead.filter(({ file }) => same.has(file.path)),
    ...ownFiles('base', base, edited, entryFor, { ...search, unread: () => undefined }, ofDbt),
  ];
  return { base: onBase.sort((a, b) => (a.file.path < b.file.path ? -1 : 1)), head: onHead };
}
