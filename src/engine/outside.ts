import type { Config } from '../config/config.js';
import { readOpenLineage } from '../consumers/openlineage/read.js';
import { readManifest } from '../dbt/manifest/manifest.js';
import type { Project } from '../model/project.js';
import { fetchSource, type Workspace } from '../sources/source.js';
import type { OnEnd } from '../support/clean-up.js';
import type { Request } from './request.js';

/** The readers that this repository's own manifest does not show. */
export async function loadOutside(
  request: Pick<Request, 'consumerManifests' | 'openLineage'>,
  config: Config,
  workspace: Workspace,
  onEnd: OnEnd,
): Promise<{ projects: Project[]; notes: string[] }> {
  const projects = [config.consumers];
  const notes: string[] = [];
  const kinds = [
    { sources: request.consumerManifests, usualFile: 'manifest.json', read: readManifest },
    { sources: request.openLineage, usualFile: 'events.json', read: readOpenLineage },
  ];
  for (const { sources, usualFile, read } of kinds) {
    for (const source of sources) {
      const file = await fetchSource(source, 'base', usualFile, workspace);
      projects.push(await read(file, onEnd));
      if (file.note) notes.push(file.note);
    }
  }
  return { projects, notes };
}
