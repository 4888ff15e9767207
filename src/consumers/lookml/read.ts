import type { Node } from '../../model/project.js';
import { fieldsOf, textsOf } from '../../support/json.js';
import { addTo, cached } from '../../support/maps.js';
import { sizeProblem, unreadableFile } from '../files/read.js';
import type { ConsumerFile, ConsumerReader } from '../reader.js';
import { anyOf, type ViewDefinition } from '../views/definition.js';
import { viewNodes } from '../views/view.js';
import { blocksIn, fileBlock, type Block } from './blocks.js';
import { datagroupOf, refinementsBy } from './models.js';
import { withRelatedFiles } from './select.js';
import { viewOf } from './views.js';

/** How deeply constants may refer to each other. */
const MOST_CONSTANT_LEVELS = 3;

export function isLookml(path: string): boolean {
  return /\.lkml$/i.test(path);
}

/** The views in one repository's LookML files. */
export const readLookml = (async (files, context): Promise<Node[]> => {
  if (files.length === 0) return [];
  const { default: parse } = await import('lookml-parser/lib/parse/index.js');
  const constants = new Map<string, string[]>();
  const withConstants = (text: string, level = 0): string =>
    text.replace(/@\{(\w+)\}/g, (_, name: string) => {
      const values = level < MOST_CONSTANT_LEVELS ? constants.get(name) : undefined;
      return withConstants(anyOf(values ?? []), level + 1);
    });
  const parsed = cached((file: ConsumerFile): Block | string => {
    try {
      return sizeProblem(file) ?? fileBlock(file, parse(file.text), withConstants);
    } catch (error) {
      const [, line] = /^Parse error@(\d+)/.exec(String(error)) ?? [];
      return `it is not valid LookML${line ? ` at line ${line}` : ''}`;
    }
  });
  for (const block of files.filter(({ text }) => /\bconstant\s*:/.test(text)).map(parsed)) {
    for (const { name, settings } of typeof block === 'string' ? [] : blocksIn(block, 'constant'))
      for (const value of textsOf(fieldsOf(settings).value)) addTo(constants, name, value);
  }

  const naming = files.filter(({ text }) => context.tables.areIn(withConstants(text)));
  const definitions: ViewDefinition[] = [];
  const unreadable: Node[] = [];
  for (const file of withRelatedFiles(naming, files)) {
    const block = parsed(file);
    if (typeof block === 'string')
      unreadable.push(...unreadableFile({ ...file, text: withConstants(file.text) }, block, context));
    else
      definitions.push(
        ...blocksIn(block, 'view').map(viewOf),
        ...blocksIn(block, 'explore').flatMap(refinementsBy),
        ...blocksIn(block, 'datagroup').map(datagroupOf),
      );
  }
  return [...viewNodes('lookml', definitions, context), ...unreadable];
}) satisfies ConsumerReader<ConsumerFile[]>;
