import { closest } from 'fastest-levenshtein';
import { readCatalog } from '../dbt/manifest/catalog.js';
import type { DbtNode, DbtProject } from '../dbt/project.js';
import { isLatest } from '../dbt/versions.js';
import { loadOutside } from '../engine/outside.js';
import { openAnalyzer } from '../engine/snapshots.js';
import { summarize } from '../engine/summarize.js';
import { unansweredReport } from '../engine/unanswered.js';
import { traceChanges } from '../impact/trace.js';
import { quote, type Change } from '../model/change.js';
import { folded, overlaps } from '../model/names.js';
import { displayName } from '../model/project.js';
import { renderImpactJson, renderImpactMermaid, renderImpactText } from '../report/impact.js';
import { fetchSource } from '../sources/source.js';
import { InputError } from '../support/error.js';
import { choice, PLACE_FLAGS, READER_FLAGS, readFlags, type Command } from './command.js';
import { terminalPaint } from './output.js';
import { loadProject } from './project.js';
import { openRepository } from './repository.js';
import { withWorkspace } from './workspace.js';

const FORMATS = ['text', 'json', 'mermaid'] as const;
const RENDERERS = { text: renderImpactText, json: renderImpactJson, mermaid: renderImpactMermaid };

export const impact: Command = {
  name: 'impact',
  summary: 'Show who depends on a model or a column, before you change it',
  operands: ['MODEL[.COLUMN]'],
  flags: ['manifest', ...READER_FLAGS, ...PLACE_FLAGS, 'format'],
  formats: FORMATS,
  examples: ['impact fct_orders.amount', 'impact dim_customers.v1 --format mermaid'],

  async run(flags, [target = '']) {
    const format = choice('format', flags.format, FORMATS) ?? 'text';
    const repository = openRepository(flags);
    const { config } = repository.settings;
    const request = readFlags(flags);
    const analysis = await withWorkspace(repository, async (workspace, onEnd) => {
      const project = await loadProject(flags, repository, workspace, onEnd);
      const subject = findSubject(target, project);
      if (request.catalog) {
        project.catalog = await readCatalog(
          await fetchSource(request.catalog, 'base', 'catalog.json', workspace),
        );
      }
      const outside = await loadOutside(request, config, workspace, onEnd);
      // The manifest that dbt last wrote here has a developer's table names.
      const productionNames = flags.manifest === undefined ? false : undefined;
      const analyzer = openAnalyzer(project, onEnd);
      const models = { base: analyzer, head: analyzer };
      const world = { base: [project], head: [project], outside: outside.projects, models, productionNames };
      const traced = traceChanges([removalOf(subject)], world, config.stopAtContracts);
      return summarize(traced, [], [project, ...outside.projects], [...notesOn(subject), ...outside.notes]);
    });
    const report = unansweredReport(analysis, repository.settings);
    for (const change of analysis.changes)
      process.stdout.write(RENDERERS[format](change, report, terminalPaint()));
    return 0;
  },
};

interface ImpactTarget {
  node: DbtNode;
  /** Empty for the dataset as a whole. */
  column: string[];
}

/** The longest start of `target` that names a dataset; the rest is a column. */
function findSubject(target: string, project: DbtProject): ImpactTarget {
  const datasets = [...project.nodes.values()].filter((node) => node.dataset);
  const namesOf = (node: DbtNode): string[] => [
    node.id,
    displayName(node),
    ...(isLatest(node) ? [node.name] : []),
  ];
  const parts = target.split('.');
  for (let length = parts.length; length > 0; length--) {
    const name = folded(parts.slice(0, length).join('.'));
    const named = datasets.filter((node) => namesOf(node).some((each) => folded(each) === name));
    const node = named.find((each) => each.package === project.name) ?? named[0];
    if (node) return checked({ node, column: parts.slice(length) });
  }
  const hint =
    datasets.length > 0
      ? `Did you mean ${quote(closest(parts[0] ?? '', datasets.map(displayName)))}?`
      : 'Run `dbt parse`.';
  throw new InputError(target, 'the manifest has no such model', hint);
}

/** A contract lists every column, so another name is a typo, which would find nobody. */
function checked(subject: ImpactTarget): ImpactTarget {
  const { node, column } = subject;
  if (column.includes(''))
    throw new InputError(displayName(node), 'a column has no name', 'Write it as MODEL.COLUMN.');
  const names = node.dataset?.columns.map(({ name }) => name) ?? [];
  if (!node.dataset?.enforced || names.length === 0 || isDeclared(subject)) return subject;
  const problem = `its contract has no column ${quote(column.join('.'))}`;
  throw new InputError(
    displayName(node),
    problem,
    `Did you mean ${quote(closest(column.join('.'), names))}?`,
  );
}

function isDeclared({ node, column }: ImpactTarget): boolean {
  return (
    column.length === 0 ||
    (node.dataset?.columns ?? []).some(({ name }) => overlaps(name, column.slice(0, 1)))
  );
}

function isKey({ node, column }: ImpactTarget): boolean {
  const keys =
    node.dataset?.constraints.filter(({ kind }) => kind === 'primary_key' || kind === 'unique') ?? [];
  return column.length > 0 && keys.some(({ columns }) => columns.some((name) => overlaps(name, column)));
}

function removalOf(subject: ImpactTarget): Change {
  const { node, column } = subject;
  const isWhole = column.length === 0;
  return {
    rule: isWhole ? 'model-removed' : 'column-removed',
    severity: 'breaking',
    dataset: node.id,
    field: isWhole ? undefined : column.join('.'),
    message: 'It would be removed.',
    reach: {
      readers: 'all',
      columns: isWhole || isKey(subject) ? undefined : [column],
      shieldable: !isKey(subject),
    },
  };
}

function notesOn(subject: ImpactTarget): string[] {
  const [model, column] = [displayName(subject.node), subject.column.join('.')].map(quote);
  return [
    ...(subject.node.dataset?.enforced
      ? []
      : [`${model} has no enforced contract. Until it has one, the gate asks none of these owners.`]),
    ...(isDeclared(subject) ? [] : [`${model} does not declare ${column}. Check its spelling.`]),
    ...(isKey(subject)
      ? [`${column} is part of a key. Removing it changes the grain, which reaches every reader.`]
      : []),
  ];
}
