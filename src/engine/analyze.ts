import type { SqlPair } from '../dbt/pairing/sql-pair.js';
import type { World } from '../impact/graph/vertex.js';
import { findNamedColumns } from '../impact/named-columns.js';
import { needsConsumers, reachableTables } from '../impact/reachable.js';
import { traceChanges } from '../impact/trace.js';
import type { Analysis } from '../model/analysis.js';
import { withCleanUp } from '../support/clean-up.js';
import { noteOnlyWarned } from './checked.js';
import { withCodeConsumers } from './code-consumers.js';
import { compareFiles, compareSides, type ComparedFiles } from './compare.js';
import { planDbt } from './dbt-plan.js';
import { proposeFix } from './proposal.js';
import type { Comparison, Request } from './request.js';
import { openSides, type Sides } from './sides.js';
import { summarize } from './summarize.js';

const LAGGING_BASE =
  'The base manifest lags the base branch. Differences in datasets whose files this pull request does not touch are set apart, and nobody is asked about them.';

/** Read, compare, trace. Assigning owners and deciding come later, and need none of these files. */
export function analyze(request: Request, comparison: Comparison): Promise<Analysis> {
  return withCleanUp(async (onEnd) => {
    const plan = planDbt(request, comparison);
    const files = await compareFiles(comparison);
    // Consumers only matter once something has changed, so an edit to one alone needs no dbt either.
    if (plan?.isUnchanged && files?.changes.length === 0) {
      return {
        changes: [],
        setApart: [],
        nodes: {},
        notes: [...plan.notes, ...files.notes],
        skippedDbt: true,
      };
    }
    const sides = await openSides(plan, request, comparison, onEnd);
    const { analysis, ...judged } = await judgeSides(sides, files, request, comparison);
    const fix = proposeFix(analysis, judged, request, comparison);
    return fix ? { ...analysis, fix } : analysis;
  });
}

export async function judgeSides(
  sides: Sides,
  files: ComparedFiles | undefined,
  request: Request,
  comparison: Comparison,
): Promise<{ analysis: Analysis; world: World; sql: SqlPair }> {
  const compared = compareSides(sides, files, comparison);
  const first = compared.listChanges();
  const mayWatch = comparison.config.consumerFiles.some((entry) => entry['watch-values']);
  const toTrace = [...first.changes.filter((change) => needsConsumers(change, mayWatch)), ...compared.listed];
  const tables = toTrace.length > 0 ? (): string[] => reachableTables(toTrace, compared.world) : undefined;
  const { world, unreadInputs, ...found } = await withCodeConsumers(
    compared.world,
    tables,
    request,
    comparison,
  );
  const { failures, checked, listed } = compared;
  const { changes, setApart } = listed.length > 0 ? compared.listChanges(findNamedColumns(world)) : first;
  const notes = [...compared.notes, ...(setApart.length > 0 ? [LAGGING_BASE] : []), ...found.notes];
  const traced = traceChanges(changes, world, comparison.config.stopAtContracts, failures);
  const projects = [...world.base, ...world.head, ...world.outside];
  const analysis = {
    ...summarize(
      traced,
      setApart,
      projects,
      [...notes, ...noteOnlyWarned(traced, comparison.config)],
      failures,
    ),
    checked,
    ...(unreadInputs.length > 0 && { unreadInputs }),
  };
  return { analysis, world, sql: compared.sql };
}
