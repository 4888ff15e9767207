import { cached } from '../../support/maps.js';
import { sizeProblem, unreadableFile } from '../files/read.js';
import type { ConsumerFile, ConsumerReader, FileNode } from '../reader.js';
import type { ViewDefinition } from '../views/definition.js';
import { viewNodes } from '../views/view.js';
import { blocksIn, fileBlock, type Block } from './blocks.js';
import { readDatagroup, refinementsBy } from './models.js';
import { isManifest, projectFinder } from './projects.js';
import { withRelatedFiles } from './select.js';
import { readView } from './views.js';

export function isLookml(path: string): boolean {
  return /\.lkml$/i.test(path);
}

/** The views in these files, which may be of several projects and repositories. */
export const readLookml = (async (files, context): Promise<FileNode[]> => {
  const { default: parse } = await import('lookml-parser/lib/parse/index.js');
  const parsed = cached((file: ConsumerFile): Block | string => {
    try {
      return sizeProblem(file) ?? fileBlock(file, parse(file.text));
    } catch (error) {
      const [, line] = /^Parse error@(\d+)/.exec(String(error)) ?? [];
      return `it is not valid LookML${line ? ` at line ${line}` : ''}`;
    }
  });
  const manifests = files.filter(isManifest).map(parsed);
  const findProject = projectFinder(manifests.filter((block) => typeof block !== 'string'));
  const filled = (file: ConsumerFile): string => findProject(file).withConstants(file.text);

  const naming = files.filter((file) => context.tables.areIn(filled(file)));
  const definitions: ViewDefinition[][] = [];
  const unreadable: FileNode[] = [];
  for (const file of withRelatedFiles(naming, files)) {
    const [whole, project] = [parsed(file), findProject(file)];
    if (typeof whole === 'string') {
      unreadable.push(...unreadableFile({ ...file, text: filled(file) }, whole, context));
      continue;
    }
    const block = { ...whole, withConstants: project.withConstants };
    const views = [
      ...blocksIn(block, 'view').map(readView),
      ...blocksIn(block, 'explore').flatMap(refinementsBy),
      ...blocksIn(block, 'datagroup').map(readDatagroup),
    ];
    definitions.push(views.map((view) => ({ ...view, project })));
  }
  return [...viewNodes('lookml', definitions.flat(), context), ...unreadable];
}) satisfies ConsumerReader<ConsumerFile[]>;
