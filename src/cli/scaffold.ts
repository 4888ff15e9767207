import { draftContracts } from '../dbt/analyzer/draft.js';
import type { DbtNode, DbtProject } from '../dbt/project.js';
import { openAnalyzer } from '../engine/sides.js';
import { renderScaffoldJson, renderScaffoldYaml } from '../report/scaffold.js';
import { InputError } from '../support/error.js';
import { choice, PLACE_FLAGS, type Command } from './command.js';
import { findDataset } from './find-dataset.js';
import { withProject } from './project.js';
import { openRepository } from './repository.js';

const FORMATS = ['yaml', 'json'] as const;

export const scaffold: Command = {
  name: 'scaffold',
  summary: "Print the contract that a model's SQL implies, to paste into its YAML",
  operands: ['[MODEL...]'],
  flags: ['all', 'manifest', 'catalog', ...PLACE_FLAGS, 'format'],
  formats: FORMATS,
  examples: ['scaffold fct_orders', 'scaffold --all --catalog target/catalog.json --format json'],

  async run(flags, names) {
    const format = choice('format', flags.format, FORMATS);
    if (names.length > 0 === Boolean(flags.all))
      throw new InputError(
        'scaffold',
        'it takes either model names or --all',
        'See `contract-gate scaffold --help`.',
      );
    const repository = openRepository(flags);
    const text = await withProject(flags, repository, ({ project, onEnd }) => {
      const analyzer = openAnalyzer(project, onEnd);
      const models = flags.all ? ownModels(project) : new Set(names.map((name) => findModel(name, project)));
      const drafts = draftContracts([...models], analyzer);
      return format === 'json' ? renderScaffoldJson(drafts) : renderScaffoldYaml(drafts);
    });
    process.stdout.write(text);
    return 0;
  },
};

function ownModels({ nodes, name }: DbtProject): DbtNode[] {
  return [...nodes.values()]
    .filter((node) => node.kind === 'model' && node.package === name && node.code)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

function findModel(name: string, project: DbtProject): DbtNode {
  const { node, column } = findDataset(name, project);
  if (node.kind === 'model' && node.code && column.length === 0) return node;
  throw new InputError(name, 'it is not a model of this project', 'Only a model can have a contract.');
}
