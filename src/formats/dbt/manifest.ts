import fs from 'node:fs';
import { NODE_KINDS, type Node, type Project } from '../../contract/project.js';
import { InputError, messageOf } from '../../input/error.js';
import { fieldsOf, textOf, type Fields } from '../../input/json.js';
import { decodeText } from '../../input/text.js';
import { nodeOf, type NodeContext } from './nodes.js';

export interface ManifestFile {
  /** Plain or gzipped. It must stay in place while the project is in use. */
  path: string;
  /** What messages call it. */
  label: string;
  /** The project's folder in this repository; absent for another repository's manifest. */
  projectDir?: string;
}

const SECTIONS = [
  'nodes',
  'sources',
  'exposures',
  'metrics',
  'semantic_models',
  'saved_queries',
  'functions',
];
const REGENERATE = 'Run `dbt parse` and give its target/manifest.json.';

export async function readManifest(file: ManifestFile): Promise<Project> {
  const manifest = await parse(file);
  const metadata = fieldsOf(manifest.metadata);
  if (!textOf(metadata.dbt_schema_version)?.includes('/manifest/')) {
    throw new InputError(file.label, 'it is not a dbt manifest', REGENERATE);
  }
  const entries = (section: string): Fields[] => Object.values(fieldsOf(manifest[section])).map(fieldsOf);
  const context: NodeContext = {
    project: textOf(metadata.project_name),
    projectDir: file.projectDir,
    groups: new Map(entries('groups').map((group) => [textOf(group.name) ?? '', group])),
  };
  const nodes = new Map<string, Node>();
  for (const raw of SECTIONS.flatMap(entries)) {
    const kind = NODE_KINDS.find((known) => known === raw.resource_type);
    const id = textOf(raw.unique_id);
    if (kind && id) nodes.set(id, nodeOf(id, kind, raw, context));
  }
  return {
    name: context.project,
    warehouse: textOf(metadata.adapter_type)?.toLowerCase(),
    nodes,
    disabled: new Set(Object.keys(fieldsOf(manifest.disabled))),
    macros: () =>
      entries('macros').map((macro) => ({
        name: textOf(macro.name) ?? '',
        package: textOf(macro.package_name) ?? '',
        code: textOf(macro.macro_sql) ?? '',
      })),
  };
}

/** Both sides at once, so that what they share is read once. */
export async function readManifests(base: ManifestFile, head: ManifestFile): Promise<[Project, Project]> {
  const [before, after] = [await readManifest(base), await readManifest(head)];
  if (before.name !== after.name) {
    throw new InputError(
      head.label,
      `it is of project "${after.name}", but ${base.label} is of project "${before.name}"`,
      'Give two manifests of the same project.',
    );
  }
  return [before, after];
}

async function parse(file: ManifestFile): Promise<Fields> {
  try {
    return fieldsOf(JSON.parse(decodeText(await fs.promises.readFile(file.path))));
  } catch (error) {
    throw new InputError(file.label, `it cannot be read (${messageOf(error)})`, REGENERATE);
  }
}
