import { codeDigest, type Project } from '../model/project.js';
import { readCatalog } from '../dbt/manifest/catalog.js';
import { readManifest, readManifests, type ManifestFile } from '../dbt/manifest/manifest.js';
import type { Tree } from '../support/tree.js';
import { buildManifest } from '../dbt/build/build.js';
import {
  findProjects,
  folderOnBase,
  hasProject,
  noProjectIn,
  onlyProject,
  projectFileIn,
} from '../dbt/build/find-project.js';
import { fetchSource, repositoryPath, type LocalFile, type Side } from '../sources/source.js';
import type { Comparison, Request } from './request.js';

export interface DbtSides extends Record<Side, Project> {
  folder: string;
  /** Whether the base was made from the base commit itself. */
  isBaseExact: boolean;
  notes: string[];
}

/** Nothing for a repository with no dbt project. */
export async function loadDbtSides(request: Request, comparison: Comparison): Promise<DbtSides | undefined> {
  const { folder, notes } = chooseFolder(request, comparison);
  if (folder === undefined) return undefined;
  const { base: baseTree, head: headTree } = comparison;
  const baseFolder = baseTree ? folderOnBase(baseTree, headTree, folder) : folder;
  const headFile = await manifestOf('head', folder, request, comparison);
  const baseFile = await manifestOf('base', baseFolder, request, comparison);
  // A side with no project is one that the pull request adds or deletes, never a wrong `project-dir`.
  if (
    (!headFile || !baseFile) &&
    !hasProject(headTree, folder) &&
    !(baseTree && hasProject(baseTree, folder))
  ) {
    throw noProjectIn(folder);
  }
  const [base, head] = await readSides(baseFile, headFile);
  base.vars = projectFileIn(baseTree ?? headTree, baseFolder)?.vars;
  head.vars = projectFileIn(headTree, folder)?.vars;
  if (request.catalog) {
    base.catalog = await readCatalog(
      await fetchSource(request.catalog, 'base', 'catalog.json', comparison.workspace),
    );
    head.catalog = new Map(
      [...base.catalog].filter(([id]) => codeDigest(base.nodes.get(id)) === codeDigest(head.nodes.get(id))),
    );
  }
  const fetched = [baseFile, headFile].flatMap((file) => file?.note ?? []);
  return {
    base,
    head,
    folder,
    isBaseExact: !baseFile || baseFile.isExact === true,
    notes: [...notes, ...fetched],
  };
}

function chooseFolder(request: Request, { base, head }: Comparison): { folder?: string; notes: string[] } {
  if (request.projectDir) return { folder: repositoryPath(request.projectDir), notes: [] };
  const onHead = findProjects(head);
  const found = onHead.length === 0 && base ? findProjects(base) : onHead;
  if (!request.baseManifest && !request.headManifest) return { folder: onlyProject(found), notes: [] };
  if (found.length < 2 || !request.baseManifest || !request.headManifest) {
    return { folder: onlyProject(found) ?? '.', notes: [] };
  }
  const note =
    'This repository has several dbt projects. Set `project-dir`, or CODEOWNERS will not match their files.';
  return { folder: '.', notes: [note] };
}

async function manifestOf(
  side: Side,
  folder: string,
  request: Request,
  comparison: Comparison,
): Promise<(LocalFile & ManifestFile) | undefined> {
  const source = side === 'base' ? request.baseManifest : request.headManifest;
  const tree: Tree | undefined = comparison[side];
  if (!source && tree && !hasProject(tree, folder)) return undefined;
  const file = source
    ? await fetchSource(source, side, 'manifest.json', comparison.workspace)
    : await buildManifest(side, folder, request.dbt, comparison.workspace);
  return { ...file, projectDir: folder };
}

async function readSides(base?: ManifestFile, head?: ManifestFile): Promise<[Project, Project]> {
  if (base && head) return readManifests(base, head);
  const file = base ?? head;
  const only: Project = file ? await readManifest(file) : { nodes: new Map() };
  const empty: Project = { name: only.name, warehouse: only.warehouse, nodes: new Map() };
  return base ? [only, empty] : [empty, only];
}
