import { compareProjects } from '../rules/dbt/compare.js';
import { sortChanges } from '../rules/policy.js';
import type { Analysis } from '../model/analysis.js';
import { quote, type Change } from '../model/change.js';
import { compareContractFiles } from '../schemas/files/compare.js';
import { InputError } from '../support/error.js';
import { traceChanges } from '../impact/trace.js';
import { unmatchedReads } from '../impact/unmatched.js';
import { openSqlParser } from '../sql/parser/open.js';
import { loadDbtSides, type DbtSides } from './dbt-sides.js';
import { changedFiles, madeByOthers } from './lagging-base.js';
import { loadOutside } from './outside.js';
import type { Comparison, Request } from './request.js';
import { summarize } from './summarize.js';

/** Read, compare, trace. Assigning owners and deciding come later, and need none of these files. */
export async function analyze(request: Request, comparison: Comparison): Promise<Analysis> {
  const { config, today, workspace } = comparison;
  const dbt = await loadDbtSides(request, comparison);
  const outside = await loadOutside(request, config, workspace);

  const { made, setApart } = dbt ? compareDbt(dbt, comparison) : { made: [], setApart: [] };
  const files =
    comparison.base &&
    compareContractFiles({
      base: comparison.base,
      head: comparison.head,
      entries: config.contracts,
      policy: config,
      today,
    });
  if (!dbt && !files?.base.nodes.size && !files?.head.nodes.size) {
    throw new InputError(
      'This repository',
      'it has no dbt project and no contract files',
      'Set `project-dir`, give both manifests, or list your files under `contracts` in the config.',
    );
  }

  const base = [dbt?.base, files?.base].flatMap((project) => project ?? []);
  const head = [dbt?.head, files?.head].flatMap((project) => project ?? []);
  // A base that we built ourselves has a placeholder's or a developer's table names.
  const productionNames = dbt && !request.baseManifest ? false : undefined;
  const world = { base, head, outside: outside.projects, productionNames };
  const traced = traceChanges(sortChanges([...made, ...(files?.changes ?? [])]), world, {
    stopAtContracts: config.stopAtContracts,
    parser: openSqlParser(),
  });

  const notes = [
    ...(dbt?.notes ?? []),
    ...outside.notes,
    ...unmatchedReads(world).map(({ consumer, read }) => {
      const target = typeof read.target === 'string' ? read.target : read.target.name;
      return `The config says that ${quote(consumer.name)} reads ${quote(target)}, but no dataset here has that name.`;
    }),
    ...(files?.notes ?? []),
    ...(!files && config.contracts.length > 0
      ? ['Contract files were not compared: that takes `--base-ref`.']
      : []),
    ...(setApart.length > 0 ? [LAGGING_BASE] : []),
  ];
  return summarize(traced, setApart, [...base, ...head, ...outside.projects], notes);
}

const LAGGING_BASE =
  'The base manifest lags the base branch. Differences in datasets whose files this pull request does not touch are set apart, and nobody is asked about them.';

function compareDbt(dbt: DbtSides, comparison: Comparison): { made: Change[]; setApart: Change[] } {
  const { base, head, config, today, workspace } = comparison;
  const readFile = (side: 'base' | 'head', file: string): string | undefined => comparison[side]?.read(file);
  const changes = compareProjects(dbt.base, dbt.head, { policy: config, today, readFile });
  if (dbt.isBaseExact || !base || !workspace.baseCommit || changes.length === 0)
    return { made: changes, setApart: [] };
  const isOthers = madeByOthers(dbt, { base, head }, changedFiles(workspace.root, workspace.baseCommit));
  const setApart = new Set(changes.filter(isOthers));
  return { made: changes.filter((change) => !setApart.has(change)), setApart: [...setApart] };
}
