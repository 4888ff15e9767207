import type { DbtNode, DbtProject } from '../dbt/project.js';
import { pairProjects } from '../dbt/pairing/projects.js';
import type { SqlPair } from '../dbt/pairing/sql-pair.js';
import { planDbt } from '../engine/dbt-plan.js';
import { planFix, type FixPlan } from '../engine/fix.js';
import { quoteForShell } from '../engine/proposal.js';
import { openSides } from '../engine/sides.js';
import { unansweredReport } from '../engine/unanswered.js';
import { findBegunRenames, findUnprovedRenames, readRename, type Renames } from '../fix/begun.js';
import { isPatchable, writeFiles, writePatch } from '../fix/files.js';
import { quote } from '../model/change.js';
import { unquoted } from '../model/names.js';
import { displayName } from '../model/project.js';
import { renderFix, type FixOutcome } from '../report/fix.js';
import { hasColumn, mayHave } from '../sql/outputs.js';
import { withCleanUp } from '../support/clean-up.js';
import { InputError } from '../support/error.js';
import { check, withComparison } from './check.js';
import type { Command, Flags } from './command.js';
import { findDataset } from './find-dataset.js';
import { fromCurrentFolder, terminalPaint } from './output.js';
import type { Repository } from './repository.js';

export const FIX_EXIT_CODES =
  'Exit codes: 0 nothing is left to do by hand, 1 something is, 2 is an error and nothing was written.';

export const fix: Command = {
  name: 'fix',
  summary: 'Finish the renames that your branch has begun',
  operands: [],
  flags: [...check.flags.filter((flag) => flag !== 'format'), 'rename', 'diff'],
  examples: [
    'fix --base-ref main',
    'fix --base-ref main --rename stg_orders.amount=gross',
    'fix --base-ref main --diff',
  ],
  exitCodes: FIX_EXIT_CODES,

  run: (flags) =>
    withComparison('fix', flags, (request, comparison, repository) =>
      withCleanUp(async (onEnd) => {
        const sides = await openSides(planDbt(request, comparison), request, comparison, onEnd);
        const { dbt } = sides;
        if (!dbt)
          throw new InputError(
            repository.root,
            'it has no dbt project',
            'Give --project-dir, or both manifests.',
          );
        const { sql } = pairProjects(sides.models, (side, file) => comparison[side]?.read(file));
        const begun = findBegunRenames(sql);
        for (const stated of flags.rename ?? []) addStated(stated, begun, sql);
        const plan = await planFix({ ...sides, dbt }, { begun }, request, comparison);
        const hints = findUnprovedRenames(sql, begun).map(({ node, from, gained }) => {
          const [to = 'NEW'] = gained.length === 1 ? gained : [];
          const option = `--rename ${quoteForShell(`${displayName(node)}.${from}=${to}`)}`;
          return `${quote(displayName(node))} lost ${quote(from)}, and nothing proves that it was renamed. If it was, add ${option}`;
        });
        const own = new Map([...begun].filter(([id]) => isOwnRename(id, sql)));
        const renames =
          own.size > 0 ? describeRenames(own, dbt.head) : ['No rename was found on this branch.'];
        return finishFix(
          plan,
          { renames, hints: plan.left.length > 0 || own.size === 0 ? hints : [] },
          flags,
          repository,
        );
      }),
    ),
};

function isOwnRename(id: string, sql: SqlPair): boolean {
  const node = sql.head.project.nodes.get(id);
  return node !== undefined && (!node.code || sql.isEdited(node));
}

/** A stated rename takes the place of a proved one of the same column. */
function addStated(stated: string, begun: Renames, sql: SqlPair): void {
  const [, target, to] = /^([^=]+)=(.+)$/s.exec(stated) ?? [];
  if (target === undefined || to === undefined)
    throw new InputError(`--rename ${stated}`, 'it has no new name', 'Write it as MODEL.OLD=NEW.');
  const { node, column } = findColumn(target, sql.head.project);
  const [from, name] = [column.toLowerCase(), unquoted(to)];
  const before = sql.findPredecessor(node);
  const [old, now] = [before && sql.base.findOutputs(before), sql.head.findOutputs(node)];
  const refuse = (problem: string, nextStep: string): InputError =>
    new InputError(`--rename ${stated}`, problem, nextStep);
  const model = quote(displayName(node));
  if (!old || !mayHave(old, from))
    throw refuse(`${model} has no column ${quote(column)} on the base`, 'Check its spelling.');
  if (hasColumn(now, from))
    throw refuse(`${model} still has ${quote(column)}`, 'Run `contract-gate rename` to rename it there too.');
  if (!mayHave(now, name.toLowerCase()))
    throw refuse(`${model} has no column ${quote(name)}`, 'Check its spelling.');
  const others = (begun.get(node.id) ?? []).filter((it) => it.from !== from);
  begun.set(node.id, [...others, readRename(node, from, name, sql)]);
}

export function findColumn(target: string, project: DbtProject): { node: DbtNode; column: string } {
  const {
    node,
    column: [column, field],
  } = findDataset(target, project);
  if (!column || field !== undefined)
    throw new InputError(target, 'it is not one whole column', 'Write it as MODEL.COLUMN.');
  return { node, column: unquoted(column) };
}

export function describeRenames(renames: Renames, { nodes }: DbtProject): string[] {
  return [...renames].flatMap(([id, list]) => {
    const node = nodes.get(id);
    return list.map(
      ({ from, to }) => `${node ? displayName(node) : id}: ${quote(from)} becomes ${quote(to)}.`,
    );
  });
}

/** Writes the files or prints the patch, says what was done, and gives the exit code. */
export function finishFix(
  plan: FixPlan,
  words: Pick<FixOutcome, 'renames' | 'hints'>,
  { diff }: Flags,
  { root, settings }: Repository,
): number {
  const changes = diff ? plan.changes.filter(isPatchable) : plan.changes;
  const unpatched = plan.changes.filter((change) => !changes.includes(change));
  const left = [
    ...plan.left,
    ...unpatched.map(({ file }) => ({
      location: { file },
      problem: 'a patch cannot hold UTF-16, so run this without --diff',
    })),
  ];
  if (diff) process.stdout.write(writePatch(changes));
  else writeFiles(changes, root);
  const stream = diff ? process.stderr : process.stdout;
  const paint = terminalPaint(stream);
  const report = unansweredReport(plan.analysis, settings);
  stream.write(
    renderFix({ ...words, changes, left, isWritten: !diff }, report, paint, fromCurrentFolder(root)),
  );
  return left.length > 0 ? 1 : 0;
}
