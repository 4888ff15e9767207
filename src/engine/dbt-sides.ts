import { buildManifests } from '../dbt/build/build.js';
import { hasProject, noProjectIn, projectFileIn } from '../dbt/build/find-project.js';
import { readCatalog } from '../dbt/manifest/catalog.js';
import { readManifest, readManifests, type ManifestFile } from '../dbt/manifest/manifest.js';
import { withBaseIds } from '../dbt/pairing/renamed-project.js';
import type { DbtProject } from '../dbt/project.js';
import type { Side } from '../model/change.js';
import type { Project } from '../model/project.js';
import { fetchSource, type LocalFile } from '../sources/source.js';
import type { OnEnd } from '../support/clean-up.js';
import type { DbtPlan } from './dbt-plan.js';
import type { Comparison, Request } from './request.js';

export interface DbtSides extends Record<Side, DbtProject> {
  folder: string;
  /** Whether the base was made from the base commit itself. */
  isBaseExact: boolean;
  /** False for a base that we built ourselves, which has a placeholder's or a developer's table names. */
  productionNames?: false;
  notes: string[];
}

type SideFile = LocalFile & ManifestFile;

export async function loadDbtSides(
  plan: DbtPlan,
  request: Request,
  comparison: Comparison,
  onEnd: OnEnd,
): Promise<DbtSides> {
  const { base: baseFolder, head: folder } = plan.folders;
  const { base: baseTree, head: headTree } = comparison;
  const { base: baseFile, head: headFile } = await obtainManifests(plan, request, comparison);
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
    notes: [...plan.notes, ...new Set(fetched)],
  };
}

/** Every id holds the project's name, so a renamed project would otherwise seem to lose all of its models. */
export function followRename(sides: DbtSides, outside: Project[]): DbtSides {
  const [before, after] = [sides.base.name, sides.head.name];
  if (before === undefined || after === undefined || before === after) return sides;
  const read = outside.flatMap(({ nodes }) => [...nodes.values()].flatMap(({ parents }) => parents));
  const note = `The dbt project is renamed from \`${before}\` to \`${after}\`. Any other project that refers to it must use the new name.`;
  return { ...sides, head: withBaseIds(sides.head, before, new Set(read)), notes: [...sides.notes, note] };
}

/** Fetches first, so that a wrong address fails before the long wait for dbt. */
async function obtainManifests(
  { folders, isUnchanged }: DbtPlan,
  request: Request,
  comparison: Comparison,
): Promise<Partial<Record<Side, SideFile>>> {
  const files: Partial<Record<Side, LocalFile>> = {};
  const toBuild: Partial<Record<Side, string>> = {};
  for (const side of ['head', 'base'] as const) {
    const source = side === 'base' ? request.baseManifest : request.headManifest;
    const tree = comparison[side];
    if (source) files[side] = await fetchSource(source, side, 'manifest.json', comparison.workspace);
    else if (!tree || hasProject(tree, folders[side])) toBuild[side] = folders[side];
  }
  if (isUnchanged) delete toBuild.base;
  Object.assign(files, await buildManifests(toBuild, request.dbt, comparison.workspace));
  if (isUnchanged) files.base ??= files.head;
  const describe = (side: Side): SideFile | undefined => {
    const [file, tree] = [files[side], comparison[side]];
    const projectName = tree && projectFileIn(tree, folders[side])?.name;
    return file && { ...file, projectDir: folders[side], projectName };
  };
  return { base: describe('base'), head: describe('head') };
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
