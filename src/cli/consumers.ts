import type { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import { withCodeConsumers } from '../engine/code-consumers.js';
import type { DbtSides } from '../engine/dbt-sides.js';
import { loadOutside } from '../engine/outside.js';
import type { Sides } from '../engine/sides.js';
import type { World } from '../impact/graph/vertex.js';
import { readFlags } from './command.js';
import type { ProjectRun } from './project.js';

/** Nothing is edited yet, so the project is its own base. */
export async function loadUneditedSides(
  analyzer: ModelAnalyzer,
  { flags, repository, project, workspace, onEnd }: ProjectRun,
): Promise<Sides & { dbt: DbtSides }> {
  const { config } = repository.settings;
  const { projects, notes } = await loadOutside(readFlags(flags), config, workspace, onEnd);
  const dbt: DbtSides = {
    base: project,
    head: project,
    folder: project.folder ?? '.',
    isBaseExact: true,
    // The manifest that dbt last wrote here has a developer's table names.
    productionNames: flags.manifest === undefined ? false : undefined,
    notes: [],
  };
  return { dbt, models: { base: analyzer, head: analyzer }, outside: projects, notes };
}

/** One project as both sides, with all who read the tables that `tablesIn` picks. */
export async function loadConsumers(
  analyzer: ModelAnalyzer,
  tablesIn: (world: World) => string[],
  run: ProjectRun,
): Promise<{ world: World; notes: string[] }> {
  const { flags, repository, project, workspace } = run;
  const { dbt, models, outside, notes } = await loadUneditedSides(analyzer, run);
  const known = { base: [project], head: [project], outside, models, productionNames: dbt.productionNames };
  const checkout = { workspace, head: repository.head, config: repository.settings.config };
  const found = await withCodeConsumers(known, () => tablesIn(known), readFlags(flags), checkout);
  return { world: found.world, notes: [...notes, ...found.notes] };
}
