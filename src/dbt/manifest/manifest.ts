import type { NodeKind } from '../../model/project.js';
import type { OnEnd } from '../../support/clean-up.js';
import { asFields, asText, type Fields } from '../../support/json.js';
import { once } from '../../support/maps.js';
import type { DbtNode, DbtProject, Macro } from '../project.js';
import type { NamedFile } from './bytes.js';
import { damageIn } from './field-checks.js';
import type { DbtJsonFile } from './json-file.js';
import { readNode, type NodeContext } from './nodes.js';
import { readOutline, SECTION_KINDS, type Outline } from './outline.js';
import { openQueries } from './queries.js';
import type { ByteRange } from './splitter.js';

export interface ManifestFile extends NamedFile {
  /** The project's folder in this repository; absent for another repository's manifest. */
  projectDir?: string;
  /** The name in that folder's `dbt_project.yml`, on this side. */
  projectName?: string;
}

const DBT_KINDS: NodeKind[] = [...SECTION_KINDS, 'snapshot', 'seed'];

/** A manifest whose nodes can be built. */
interface OpenManifest extends Outline {
  context: NodeContext;
}

/** The other side's node, if this entry gives the same one. */
type FindUnchanged = (id: string, span: ByteRange) => DbtNode | undefined;

/** What one side is told of the other. */
interface OtherSide {
  headNodes?: Outline['nodes'];
  findUnchanged?: FindUnchanged;
  base?: Outline;
}

/** The file stays open until the work ends, since code, macros and columns are read from it on demand. */
export async function readManifest(file: ManifestFile, onEnd: OnEnd): Promise<DbtProject> {
  return readProject(await open(file, onEnd));
}

/** Both sides at once. A node that the head leaves as it was is read once, and is the same object in both. */
export async function readManifests(
  base: ManifestFile,
  head: ManifestFile,
  onEnd: OnEnd,
): Promise<[DbtProject, DbtProject]> {
  const before = await open(base, onEnd);
  const after = await open(head, onEnd, before);
  const isAsNamed = (side: OpenManifest, { projectName }: ManifestFile): boolean =>
    projectName !== undefined && side.project === projectName;
  const isRenamed = isAsNamed(before, base) && isAsNamed(after, head);
  if (before.projectId && after.projectId && before.projectId !== after.projectId && !isRenamed) {
    const readName = (side: OpenManifest): string =>
      side.project ? `project "${side.project}"` : 'another project';
    throw after.artifact.refuse(
      `it is of ${readName(after)}, but ${base.label} is of ${readName(before)}`,
      'Give two manifests of the same project. If it was renamed on the base branch, give a base manifest made since.',
    );
  }
  const baseProject = readProject(before, { headNodes: after.nodes });
  const findUnchanged = unchangedFinder(before, baseProject, after.context);
  const headProject = readProject(after, { findUnchanged, base: before });
  if (before.macros.size === after.macros.size && [...after.macros.values()].every(({ isSame }) => isSame))
    headProject.macros = baseProject.macros;
  return [baseProject, headProject];
}

async function open(file: ManifestFile, onEnd: OnEnd, earlier?: Outline): Promise<OpenManifest> {
  const outline = await readOutline(file, earlier);
  const { artifact } = outline;
  onEnd(() => artifact.close());
  const groups = [...outline.groups].map(([id, span]) => checked(artifact, id, artifact.parse(span)));
  const context: NodeContext = {
    project: outline.project,
    projectDir: file.projectDir,
    warehouse: asText(artifact.metadata.adapter_type)?.toLowerCase(),
    groups: new Map(groups.map((group) => [asText(group.name) ?? '', group])),
  };
  return { ...outline, context };
}

/** The second pass: parses one node at a time, and keeps only what the rules read. */
function readProject(
  { artifact, context, ...outline }: OpenManifest,
  { headNodes, findUnchanged, base }: OtherSide = {},
): DbtProject {
  const nodes = new Map<string, DbtNode>();
  for (const [id, span] of outline.nodes) {
    const node = findUnchanged?.(id, span) ?? build(id, span, artifact, context, headNodes?.get(id)?.isSame);
    if (node) nodes.set(id, node);
  }
  artifact.assertUnchanged();
  return {
    name: context.project,
    warehouse: context.warehouse,
    dbtVersion: asText(artifact.metadata.dbt_version),
    generatedAt: asText(artifact.metadata.generated_at),
    nodes,
    disabled: new Set(outline.disabled.keys()),
    queries: openQueries({ artifact, ...outline }, context, nodes, base),
    folder: context.projectDir,
    macros: macroLoader(artifact, [...outline.macros.values()]),
    entries: once(
      () =>
        new Map([...outline.nodes, ...outline.others].map(([id, span]) => [id, rereader(artifact, span)])),
    ),
  };
}

function build(
  id: string,
  span: ByteRange,
  artifact: DbtJsonFile,
  context: NodeContext,
  isUnchanged?: boolean,
): DbtNode | undefined {
  const raw = checked(artifact, id, artifact.parse(span));
  const kind = DBT_KINDS.find((known) => known === raw.resource_type);
  return kind && readNode(id, kind, raw, context, rereader(artifact, span), isUnchanged);
}

function checked(artifact: DbtJsonFile, id: string, entry: unknown): Fields {
  const damage = damageIn(id, entry);
  if (damage !== undefined) throw artifact.refuse(`it is damaged: ${damage}`);
  return asFields(entry);
}

function rereader(artifact: DbtJsonFile, span: ByteRange): () => Fields {
  return () => artifact.reread(span);
}

function macroLoader(artifact: DbtJsonFile, spans: ByteRange[]): () => Macro[] {
  const macroAt = (span: ByteRange): Macro => {
    const raw = rereader(artifact, span)();
    return {
      name: asText(raw.name) ?? '',
      package: asText(raw.package_name) ?? '',
      code: asText(raw.macro_sql) ?? '',
    };
  };
  let macros: Macro[] | undefined;
  return () => (macros ??= spans.map(macroAt));
}

/** A node is made of its own entry, its group and its project's place, so all three must be equal. */
function unchangedFinder(
  base: OpenManifest,
  { nodes }: DbtProject,
  head: NodeContext,
): FindUnchanged | undefined {
  if (base.context.project !== head.project || base.context.projectDir !== head.projectDir) return undefined;
  const groupIn = (context: NodeContext, name: string): string => JSON.stringify(context.groups.get(name));
  const groupNames = [...base.context.groups.keys(), ...head.groups.keys()];
  const changedGroups = new Set(
    groupNames.filter((name) => groupIn(base.context, name) !== groupIn(head, name)),
  );
  return (id, { isSame }) => {
    const node = nodes.get(id);
    return isSame && !changedGroups.has(node?.group ?? '') ? node : undefined;
  };
}
