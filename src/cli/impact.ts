import { closest } from 'fastest-levenshtein';
import type { Config } from '../config/config.js';
import { isContracted } from '../dbt/analyzer/listed.js';
import { hasInferredContract } from '../dbt/pairing/inferred.js';
import { openAnalyzer } from '../engine/sides.js';
import { summarize } from '../engine/summarize.js';
import { unansweredReport } from '../engine/unanswered.js';
import type { World } from '../impact/graph/vertex.js';
import { reachableTables } from '../impact/reachable.js';
import { traceChanges } from '../impact/trace.js';
import { quote, type Change } from '../model/change.js';
import { folded, overlaps } from '../model/names.js';
import { displayName } from '../model/project.js';
import { INFERRED_EFFECTS } from '../report/coverage.js';
import { renderImpactJson, renderImpactMermaid, renderImpactText } from '../report/impact.js';
import { mayHave } from '../sql/outputs.js';
import type { ColumnList } from '../sql/query.js';
import { InputError } from '../support/error.js';
import { choice, PLACE_FLAGS, CONSUMER_FLAGS, type Command } from './command.js';
import { findDataset, type NamedDataset } from './find-dataset.js';
import { terminalPaint } from './output.js';
import { withProject } from './project.js';
import { loadConsumers } from './consumers.js';
import { openRepository } from './repository.js';

const FORMATS = ['text', 'json', 'mermaid'] as const;
const RENDERERS = { text: renderImpactText, json: renderImpactJson, mermaid: renderImpactMermaid };

export const impact: Command = {
  name: 'impact',
  summary: 'Show who depends on a model or a column, before you change it',
  operands: ['MODEL[.COLUMN]'],
  flags: ['manifest', ...CONSUMER_FLAGS, ...PLACE_FLAGS, 'format'],
  formats: FORMATS,
  examples: ['impact fct_orders.amount', 'impact dim_customers.v1 --format mermaid'],

  async run(flags, [target = '']) {
    const format = choice('format', flags.format, FORMATS) ?? 'text';
    const repository = openRepository(flags);
    const { config } = repository.settings;
    const analysis = await withProject(flags, repository, async (run) => {
      const { project, onEnd } = run;
      const subject = findDataset(target, project);
      const analyzer = openAnalyzer(project, onEnd);
      const columns = analyzer.listColumns(subject.node.id);
      refuseUnknownColumn(subject, columns);
      const changes = [imagineRemoval(subject)];
      const tablesIn = (world: World): string[] => reachableTables(changes, world);
      const { world, notes } = await loadConsumers(analyzer, tablesIn, run);
      // Traced like a contract, to list every consumer. But with no contract, its own owner is not asked.
      const traced = traceChanges(changes, world, config.stopAtContracts).map(({ change, consumers }) => ({
        change: { ...change, inferred: hasInferredContract(subject.node) },
        consumers,
      }));
      return summarize(
        traced,
        [],
        [...world.base, ...world.outside],
        [...notesOn(subject, columns, config), ...notes],
      );
    });
    const report = unansweredReport(analysis, repository.settings);
    for (const change of analysis.changes)
      process.stdout.write(RENDERERS[format](change, report, terminalPaint()));
    return 0;
  },
};

/** A name that is no column would find nobody, and so look safe to change. */
function refuseUnknownColumn({ node, column }: NamedDataset, columns: ColumnList): void {
  if (column.includes(''))
    throw new InputError(displayName(node), 'a column has no name', 'Write it as MODEL.COLUMN.');
  const [name] = column;
  if (name === undefined || [name, column.join('.')].some((each) => mayHave(columns, folded(each)))) return;
  throw new InputError(
    displayName(node),
    `${isContracted(node) ? 'its contract has' : 'it has'} no column ${quote(column.join('.'))}`,
    columns.names.length > 0
      ? `Did you mean ${quote(closest(column.join('.'), columns.names))}?`
      : 'Check its spelling.',
  );
}

function isKey({ node, column }: NamedDataset): boolean {
  const keys =
    node.dataset?.constraints.filter(({ kind }) => kind === 'primary_key' || kind === 'unique') ?? [];
  return column.length > 0 && keys.some(({ columns }) => columns.some((name) => overlaps(name, column)));
}

function imagineRemoval(subject: NamedDataset): Change {
  const { node, column } = subject;
  const isWhole = column.length === 0;
  return {
    rule: isWhole ? 'model-removed' : 'column-removed',
    severity: 'breaking',
    dataset: node.id,
    field: isWhole ? undefined : column.join('.'),
    message: 'It would be removed.',
    harm: { kind: 'missing', columns: isWhole ? undefined : [column] },
    reach: {
      consumers: 'all',
      columns: isWhole || isKey(subject) ? undefined : [column],
      shieldable: !isKey(subject),
    },
  };
}

function notesOn(subject: NamedDataset, columns: ColumnList, { inferred }: Config): string[] {
  const { node, column: path } = subject;
  const [model, column] = [displayName(node), path.join('.')].map(quote);
  const names = [...columns.names, ...(node.dataset?.columns ?? []).map(({ name }) => name)];
  const isKnown = path.length === 0 || names.some((name) => overlaps(name, path.slice(0, 1)));
  return [
    ...(hasInferredContract(node)
      ? [
          `${model} has no contract. Such models are ${INFERRED_EFFECTS[inferred]}. Nobody is asked about a model that only passes a column on, or whose code cannot be read.`,
        ]
      : []),
    ...(isKnown ? [] : [`Nothing shows that ${model} has ${column}. Check its spelling.`]),
    ...(isKey(subject)
      ? [`${column} is part of a key. Removing it changes the grain, which reaches every consumer.`]
      : []),
  ];
}
