import type { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import { namesUsed } from '../dbt/pairing/inferred.js';
import type { DbtNode } from '../dbt/project.js';
import { planFix } from '../engine/fix.js';
import { openAnalyzer } from '../engine/sides.js';
import { describeRename } from '../fix/new-name.js';
import { quote } from '../model/change.js';
import type { Rename } from '../model/edit.js';
import { displayName } from '../model/project.js';
import { findNearest } from '../sql/failures/names.js';
import { hasColumn, mayHave } from '../sql/outputs.js';
import { InputError } from '../support/error.js';
import { CONSUMER_FLAGS, PLACE_FLAGS, readFlags, readToday, type Command } from './command.js';
import { loadUneditedSides } from './consumers.js';
import { describeRenames, findColumn, finishFix, FIX_EXIT_CODES } from './fix.js';
import { withProject } from './project.js';
import { openRepository } from './repository.js';

export const rename: Command = {
  name: 'rename',
  summary: 'Rename a column, in its model and in all that names it',
  operands: ['MODEL.COLUMN', 'NEW'],
  flags: ['through', 'diff', 'manifest', ...CONSUMER_FLAGS, ...PLACE_FLAGS],
  examples: ['rename stg_orders.amount gross', 'rename stg_orders.amount gross --through --diff'],
  exitCodes: FIX_EXIT_CODES,

  run(flags, [target = '', to = '']) {
    const repository = openRepository(flags);
    const { head, settings } = repository;
    const [request, today] = [readFlags(flags), readToday(flags)];
    return withProject(flags, repository, async (run) => {
      const { project, workspace, onEnd } = run;
      const analyzer = openAnalyzer(project, onEnd);
      const start = readStart(target, to, analyzer);
      const plan = await planFix(
        await loadUneditedSides(analyzer, run),
        { begun: new Map(), start, isThrough: flags.through },
        request,
        { workspace, base: head, head, config: settings.config, today },
      );
      const renames = describeRenames(new Map([[start.node.id, [start.rename]]]), project);
      return finishFix(plan, { renames, hints: [] }, flags, repository);
    });
  },
};

/** Quotes round the new name keep its letter case. */
function readStart(target: string, to: string, analyzer: ModelAnalyzer): { node: DbtNode; rename: Rename } {
  const { node, column } = findColumn(target, analyzer.project);
  const name = to.replace(/^(["`])(.+)\1$/, '$2');
  const change = describeRename(column, name, analyzer.warehouse, name !== to);
  refuseRename(node, change, analyzer);
  return { node, rename: change };
}

function refuseRename(node: DbtNode, { from, to }: Rename, analyzer: ModelAnalyzer): void {
  const refuse = (problem: string, nextStep: string): InputError =>
    new InputError(displayName(node), problem, nextStep);
  if (node.kind === 'source')
    throw refuse(
      'dbt does not build a source',
      'Once its column has the new name, run `contract-gate fix --rename`.',
    );
  if (node.file === undefined)
    throw refuse('it is in an installed package', 'Rename the column in a model of your own.');
  const columns = analyzer.findOutputs(node);
  const nearest = findNearest(from, columns.names);
  // A `*` over a source may give any name, and so a mistyped one too.
  if (!hasColumn(columns, from) && !(mayHave(columns, from) && namesUsed(node, analyzer).includes(from)))
    throw refuse(
      `${columns.isComplete ? 'it has no column' : 'nothing shows that it has'} ${quote(from)}`,
      nearest ? `Did you mean ${quote(nearest)}?` : 'Check its spelling.',
    );
  if (hasColumn(columns, to.toLowerCase()))
    throw refuse(`it has a column ${quote(to)} already`, 'Choose another name.');
}
