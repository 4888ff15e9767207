import fs from 'node:fs';
import path from 'node:path';
import {
  findProjects,
  hasProject,
  noProjectIn,
  onlyProject,
  projectFileIn,
  projectSettingsIn,
} from '../dbt/build/find-project.js';
import { dbtVariable } from '../dbt/build/process.js';
import { readCatalog } from '../dbt/manifest/catalog.js';
import { readManifest } from '../dbt/manifest/manifest.js';
import { plainText } from '../dbt/manifest/project-file.js';
import type { DbtProject } from '../dbt/project.js';
import { withScratch } from '../sources/scratch.js';
import { fetchSource, type Workspace } from '../sources/source.js';
import { withCleanUp, type OnEnd } from '../support/clean-up.js';
import { InputError } from '../support/error.js';
import { readFlags, type Flags } from './command.js';
import { printProgress } from './output.js';
import type { Repository } from './repository.js';

export interface ProjectRun {
  flags: Flags;
  repository: Repository;
  project: DbtProject;
  workspace: Workspace;
  onEnd: OnEnd;
}

/** For commands that look at one side only. */
export function projectFolder({ projectDir, head }: Repository): string | undefined {
  return projectDir ?? onlyProject(findProjects(head));
}

function usualManifest(repository: Repository): string {
  const folder = projectFolder(repository) ?? '.';
  const target =
    dbtVariable('TARGET_PATH') ?? plainText(projectSettingsIn(repository.head, folder)?.['target-path']);
  return path.relative('.', path.resolve(repository.root, folder, target ?? 'target', 'manifest.json'));
}

export function hasManifest(flags: Flags, repository: Repository): boolean {
  return flags.manifest !== undefined || fs.existsSync(usualManifest(repository));
}

/** For commands that look at the checkout alone. The project's files stay open until the work ends. */
export function withProject<Result>(
  flags: Flags,
  repository: Repository,
  work: (run: ProjectRun) => Result | Promise<Result>,
): Promise<Result> {
  return withScratch((scratch) =>
    withCleanUp(async (onEnd) => {
      const workspace = { root: repository.root, scratch, progress: printProgress };
      const project = await loadProject(flags, repository, workspace, onEnd);
      return work({ flags, repository, project, workspace, onEnd });
    }),
  );
}

/** The project as `--manifest` has it, or as dbt last parsed it. */
async function loadProject(
  flags: Flags,
  repository: Repository,
  workspace: Workspace,
  onEnd: OnEnd,
): Promise<DbtProject> {
  const projectDir = projectFolder(repository) ?? '.';
  if (flags.manifest === undefined) requireUsualManifest(repository);
  const source = { spec: flags.manifest ?? usualManifest(repository) };
  const file = await fetchSource(source, 'head', 'manifest.json', workspace);
  const project = await readManifest({ ...file, projectDir }, onEnd);
  if (flags.manifest === undefined) workspace.progress(describeAge(source.spec, project));
  const { catalog } = readFlags(flags);
  return Object.assign(project, {
    catalog: catalog && (await readCatalog(await fetchSource(catalog, 'base', 'catalog.json', workspace))),
    vars: projectFileIn(repository.head, projectDir)?.vars,
    readFile: repository.head.read,
  });
}

/** A manifest does not follow edits to the project's files. Its file's own time may be only that of a checkout. */
function describeAge(file: string, { generatedAt = '' }: DbtProject): string {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)/.exec(generatedAt) ?? [];
  return `Reading ${file}${day && time ? `, of ${day} ${time} UTC` : ''}. Run \`dbt parse\` to refresh it.`;
}

function requireUsualManifest(repository: Repository): void {
  const folder = projectFolder(repository);
  if (folder === undefined) {
    throw new InputError(
      repository.root,
      'it has no dbt project, and this command reads only those',
      'Give --manifest, or for contract files run `contract-gate check --base-ref main`.',
    );
  }
  if (!hasProject(repository.head, folder)) throw noProjectIn(folder);
  const file = usualManifest(repository);
  if (!fs.existsSync(file)) {
    const nextStep = 'Run `dbt parse` first, or give --manifest if dbt writes it somewhere else.';
    throw new InputError(file, 'there is no such file', nextStep);
  }
}
