import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../contract/project.js';
import { readManifest } from '../formats/dbt/manifest.js';
import { findProjects, onlyProject, projectFileIn } from '../sources/dbt-project.js';
import { fetchSource, type Workspace } from '../sources/source.js';
import type { Flags } from './command.js';
import type { Repository } from './repository.js';

/** For commands that look at one side only. */
export function projectFolder({ projectDir, head }: Repository): string | undefined {
  return projectDir ?? onlyProject(findProjects(head));
}

function usualManifest(repository: Repository): string {
  const file = path.join(repository.root, projectFolder(repository) ?? '.', 'target', 'manifest.json');
  return path.relative('.', file);
}

export function hasManifest(flags: Flags, repository: Repository): boolean {
  return flags.manifest !== undefined || fs.existsSync(usualManifest(repository));
}

/** The project as `--manifest` has it, or as dbt last parsed it. */
export async function loadProject(
  flags: Flags,
  repository: Repository,
  workspace: Workspace,
): Promise<Project> {
  const projectDir = projectFolder(repository) ?? '.';
  const source = { spec: flags.manifest ?? usualManifest(repository) };
  const file = await fetchSource(source, 'head', 'manifest.json', workspace);
  const project = await readManifest({ ...file, projectDir });
  return Object.assign(project, { vars: projectFileIn(repository.head, projectDir)?.vars });
}
