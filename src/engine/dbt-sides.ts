import { buildManifest } from '../dbt/build/build.js';
import {
  findProjects,
  folderOnBase,
  hasProject,
  noProjectIn,
  onlyProject,
  projectFileIn,
} from '../dbt/build/find-project.js';
import { readCatalog } from '../dbt/manifest/catalog.js';
import { readManifest, readManifests, type ManifestFile } from '../dbt/manifest/manifest.js';
import type { DbtProject } from '../dbt/project.js';
import type { Side } from '../model/change.js';
import { fetchSource, repositoryPath, type LocalFile } from '../sources/source.js';
import type { OnEnd } from '../support/clean-up.js';
import type { Tree } from '../support/tree.js';
import type { Comparison, Request } from './request.js';

export interface DbtSides extends Record<Side, DbtProject> {
  folder: string;
  /** Whether the base was made from the base commit itself. */
  isBaseExact: boolean;
  /** False for a base that we built ourselves, which has a placeholder's or a developer's table names. */
  productionNames?: false;
  notes: string[];
}

/** Nothing for a repository with no dbt project. */
export async function loadDbtSides(
  request: Request,
  comparison: Comparison,
  onEnd: OnEnd,
): Promise<DbtSides | undefined> {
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
  const [base, head] = await readSides(baseFile, headFile, onEnd);
  const [before, after] = [projectFileIn(baseTree ?? headTree, baseFolder), projectFileIn(headTree, folder)];
  [base.vars, base.pointsByDefault] = [before?.vars, before?.pointsByDefault];
  [head.vars, head.pointsByDefault] = [after?.vars, after?.pointsByDefault];
  base.readFile = baseTree?.read;
  head.readFile = headTree.read;
  if (request.catalog) {
    base.catalog = await readCatalog(
      await fetchSource(request.catalog, 'base', 'catalog.json', comparison.workspace),
    );
    head.catalog = new Map(
      [...base.catalog].filter(
        ([id]) => base.nodes.get(id)?.code?.digest === head.nodes.get(id)?.code?.digest,
      ),
    );
  }
  const fetched = [baseFile, headFile].flatMap((file) => file?.note ?? []);
  return {
    base,
    head,
    folder,
    isBaseExact: !baseFile || baseFile.isExact === true,
    productionNames: request.baseManifest ? undefined : false,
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

async function readSides(
  base: ManifestFile | undefined,
  head: ManifestFile | undefined,
  onEnd: OnEnd,
): Promise<[DbtProject, DbtProject]> {
  if (base && head) return readManifests(base, head, onEnd);
  const file = base ?? head;
  const only: DbtProject = file ? await readManifest(file, onEnd) : { nodes: new Map() };
  const empty: DbtProject = { name: only.name, warehouse: only.warehouse, nodes: new Map() };
  return base ? [only, empty] : [empty, only];
}
