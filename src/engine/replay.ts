import type { Settings } from '../config/settings.js';
import { DbtFailure } from '../dbt/build/failure.js';
import { addWorktree, moveWorktree } from '../dbt/build/worktree.js';
import type { Analysis } from '../model/analysis.js';
import type { Side } from '../model/change.js';
import { acknowledgementsOnceFixed } from '../report/failures.js';
import type { Break, JudgedMerge, Merge } from '../report/history.js';
import { withScratch } from '../sources/scratch.js';
import type { Workspace } from '../sources/source.js';
import { withCleanUp } from '../support/clean-up.js';
import { explain } from '../support/error.js';
import { hearSignals, Interrupted, whileInterruptible } from '../support/interrupt.js';
import { cached, once } from '../support/maps.js';
import { commitTree, folderTree } from '../support/tree.js';
import { analyze } from './analyze.js';
import { findFirst, isStillThere, listBreaks, withFix } from './breaks.js';
import type { Request } from './request.js';
import { unansweredReport } from './unanswered.js';

export interface Replay {
  request: Request;
  workspace: Workspace;
  /** Today's, for every merge. */
  settings: Settings;
  /** In place of each merge's own day. */
  today?: string;
}

/** It has an analysis, or else an error. */
interface Outcome {
  merge: Merge;
  analysis?: Analysis;
  error?: unknown;
}

/** Compares a merge's parent with a commit: the merge itself, or a later one. */
type Compare = (merge: Merge, commit: string, doing: string) => Promise<Outcome>;

/** Judges the merges oldest first, so that each one's manifest is in the cache when it is the next one's base. */
export function replayMerges(merges: Merge[], replay: Replay): Promise<JudgedMerge[]> {
  return whileInterruptible((stop) =>
    withCleanUp(async (onEnd) => {
      const worktree = once(() => addWorktree(replay.workspace, 'head', merges[0]?.commit ?? 'HEAD', onEnd));
      const compare: Compare = async (merge, commit, doing) => {
        await hearSignals();
        stop.throwIfAborted();
        return compareInWorktree(merge, { root: worktree(), commit, doing }, replay);
      };
      const outcomes: Outcome[] = [];
      for (const [index, merge] of merges.entries())
        outcomes.push(await compare(merge, merge.commit, `${index + 1} of ${merges.length}`));
      const judged: JudgedMerge[] = [];
      for (const [index, outcome] of outcomes.entries()) {
        const breaks = await findBreaks(outcome, outcomes.slice(index + 1), compare);
        judged.push({ ...outcome.merge, ...judge(outcome, replay.settings), breaks });
      }
      return judged;
    }),
  );
}

async function compareInWorktree(
  merge: Merge,
  { root, commit, doing }: { root: string; commit: string; doing: string },
  { request, workspace, settings, today = merge.date }: Replay,
): Promise<Outcome> {
  const progress = (line: string): void =>
    workspace.progress(`${doing}: ${commit.slice(0, 8)} ${line.trim()}`);
  progress('');
  try {
    moveWorktree(workspace, root, commit);
    const analysis = await withScratch((scratch) =>
      analyze(request, {
        workspace: { root, checkout: workspace.root, scratch, baseCommit: merge.parent, progress },
        base: commitTree(root, merge.parent),
        head: folderTree(root),
        config: settings.config,
        today,
      }),
    );
    return { merge, analysis };
  } catch (error) {
    if (error instanceof Interrupted) throw error;
    return { merge, error };
  }
}

function judge(outcome: Outcome, settings: Settings): Omit<JudgedMerge, keyof Merge | 'breaks'> {
  if (!outcome.analysis) return { error: describeError(outcome.error), asked: [] };
  const report = unansweredReport(outcome.analysis, settings);
  const { openFailures, acknowledgements } = report.decision;
  const asked = openFailures.length > 0 ? acknowledgementsOnceFixed(report) : acknowledgements;
  return { report, asked: asked.map(({ owners }) => owners) };
}

/** The usual next steps are for a pull request that is still open. */
function describeError(error: unknown): string {
  if (!(error instanceof DbtFailure)) return explain(error);
  const where = error.sides.includes('head') ? 'this commit' : 'its parent';
  return [
    `\`dbt ${error.step}\` fails on ${where}.`,
    ...(error.advice ? [error.advice] : []),
    ...error.printed,
  ].join('\n');
}

function isOnlyUnparsed(side: Side, { error }: Outcome): boolean {
  return error instanceof DbtFailure && error.step === 'parse' && error.sides.join() === side;
}

/** A break is fixed by the first later merge that, compared with the same parent, no longer shows it. */
async function findBreaks(outcome: Outcome, later: Outcome[], compare: Compare): Promise<Break[]> {
  const { merge, analysis } = outcome;
  const parsing = later.filter((each) => each.analysis ?? isOnlyUnparsed('base', each));
  if (!analysis) {
    if (!isOnlyUnparsed('head', outcome)) return [];
    const fix = parsing.find((each) => !each.analysis?.skippedDbt)?.merge;
    return [withFix({ kind: 'parse', message: 'dbt cannot parse the project.' }, merge, fix)];
  }
  const listBreaksAt = cached(async ({ commit }: Merge) => {
    const found = await compare(merge, commit, `Looking for the fix of ${merge.commit.slice(0, 8)}`);
    return found.analysis && listBreaks(found.analysis);
  });
  const breaks: Break[] = [];
  for (const [key, found] of listBreaks(analysis)) {
    const fix = await findFirst(parsing, async (each) => {
      const left = await listBreaksAt(each.merge);
      return left !== undefined && !isStillThere(key, found, left);
    });
    breaks.push(withFix(found, merge, fix?.merge));
  }
  return breaks;
}
