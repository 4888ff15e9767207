import { findNewFailures } from '../dbt/failures/find.js';
import { becameListed } from '../dbt/pairing/inferred.js';
import { pairProjects } from '../dbt/pairing/projects.js';
import type { SqlPair } from '../dbt/pairing/sql-pair.js';
import type { World } from '../impact/graph/vertex.js';
import { noteUnmatchedReads } from '../impact/unmatched.js';
import type { Checked } from '../model/analysis.js';
import type { Change, Side } from '../model/change.js';
import { FAILURE_KINDS, type Failure } from '../model/failure.js';
import type { Project } from '../model/project.js';
import { compareSamples } from '../payloads/samples/compare.js';
import { compareProjects } from '../rules/dbt/compare.js';
import { judgeFailures } from '../rules/failures.js';
import { sortChanges } from '../rules/policy.js';
import { compareContractFiles } from '../schemas/files/compare.js';
import { InputError } from '../support/error.js';
import { once } from '../support/maps.js';
import { countChecked } from './checked.js';
import { madeByOthers } from './lagging-base.js';
import type { Comparison } from './request.js';
import type { Sides } from './sides.js';

interface Compared {
  /** `setApart`: differences from a lagging base that the pull request cannot have made. */
  listChanges: (namedOutside?: Map<string, string[]>) => { changes: Change[]; setApart: Change[] };
  failures: Failure[];
  /** Models whose `*` became a list. What they lost can be told only from those who used it. */
  listed: { dataset: string }[];
  world: World;
  sql: SqlPair;
  checked?: Checked;
  notes: string[];
}

export type ComparedFiles = ReturnType<typeof compareContractFiles>;

/** Nothing where only two manifests are given. */
export async function compareFiles({
  base,
  head,
  config,
  today,
}: Comparison): Promise<ComparedFiles | undefined> {
  if (!base) return undefined;
  const input = { base, head, entries: config.contracts, policy: config, today };
  const files = compareContractFiles(input);
  const samples = await compareSamples({ ...input, contracts: files.contracts });
  return {
    ...files,
    changes: [...files.changes, ...samples.changes],
    notes: [...files.notes, ...samples.notes],
  };
}

/** Applies the rules to the dbt project, and adds what they found in the contract files. */
export function compareSides(
  { dbt, models, outside, notes }: Sides,
  files: ComparedFiles | undefined,
  comparison: Comparison,
): Compared {
  const { config, today } = comparison;
  const readFile = (side: Side, file: string): string | undefined => comparison[side]?.read(file);
  const pair = pairProjects(models, readFile);
  const inDbt = compareProjects(pair, { policy: config, today });
  const found =
    config.rules['build-fails'] === 'off' && !FAILURE_KINDS.some((kind) => config.rules[kind])
      ? { failures: [], notes: [] }
      : findNewFailures(pair, inDbt.visit);
  const failures = judgeFailures(found.failures, config, models.head.project);
  const findOthers = once(() => dbt && madeByOthers(dbt, comparison));
  const isOthers: ReturnType<typeof madeByOthers> = (change) => findOthers()?.(change) === true;
  if (!dbt && !files?.hasFiles) {
    throw new InputError(
      'This repository',
      'it has no dbt project and no contract files',
      'Set `project-dir`, give both manifests, or list your files under `contracts` in the config.',
    );
  }
  const projects = (side: Side): Project[] =>
    [dbt?.[side], files?.[side]].flatMap((project) => project ?? []);
  const world = {
    base: projects('base'),
    head: projects('head'),
    outside,
    models,
    productionNames: dbt?.productionNames,
  };
  return {
    listChanges(namedOutside) {
      const all = inDbt.listChanges(namedOutside);
      const own = [...all.filter((change) => !isOthers(change)), ...(files?.changes ?? [])];
      return { changes: sortChanges(own), setApart: all.filter(isOthers) };
    },
    failures: failures.filter(({ node, location, cause }) => {
      // A test goes with the datasets that it reads.
      const test = models.head.project.queries?.get(node);
      const datasets = test?.parents.length ? test.parents : [node];
      return !datasets.every((dataset) =>
        isOthers({
          rule: 'build-fails',
          dataset,
          location: location && { ...location, side: 'head' },
          causes: [...(pair.sql.touched(dataset)?.causes ?? []), ...(cause ? [cause.dataset] : [])],
        }),
      );
    }),
    listed: [...pair.sql.places().keys()].flatMap((id) => {
      const after = models.head.project.nodes.get(id);
      const before = after && pair.sql.touched(id) && pair.sql.findPredecessor(after);
      return before && config.inferred !== 'off' && becameListed(before, after, pair.sql)
        ? { dataset: before.id }
        : [];
    }),
    world,
    sql: pair.sql,
    checked: dbt && countChecked(models, config),
    notes: [
      ...notes,
      ...found.notes,
      ...noteUnmatchedReads(world),
      ...(files?.notes ?? []),
      ...(!files && config.contracts.length > 0
        ? ['Contract files were not compared: that takes `--base-ref`.']
        : []),
    ],
  };
}
