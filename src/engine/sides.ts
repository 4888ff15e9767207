import { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import type { DbtProject } from '../dbt/project.js';
import type { Side } from '../model/change.js';
import type { Project } from '../model/project.js';
import { openSqlParser } from '../sql/parser/open.js';
import type { SqlParser } from '../sql/parser/parser.js';
import type { OnEnd } from '../support/clean-up.js';
import { tuneV8 } from '../support/v8.js';
import type { DbtPlan } from './dbt-plan.js';
import { followRename, loadDbtSides, type DbtSides } from './dbt-sides.js';
import { loadOutside } from './outside.js';
import type { Comparison, Request } from './request.js';

/** Both sides of the pull request, and the consumers outside it. They hold open files and a thread until the work ends. */
export interface Sides {
  /** Absent for a repository with no dbt project. */
  dbt?: DbtSides;
  models: Record<Side, ModelAnalyzer>;
  outside: Project[];
  notes: string[];
}

export async function openSides(
  plan: DbtPlan | undefined,
  request: Request,
  comparison: Comparison,
  onEnd: OnEnd,
): Promise<Sides> {
  const parser = openParser(onEnd);
  // With no dbt to wait for, loading the parser is a large part of the run.
  if (request.headManifest) parser.start();
  const sides = plan && (await loadDbtSides(plan, request, comparison, onEnd));
  const outside = await loadOutside(request, comparison.config, comparison.workspace, onEnd);
  const dbt = sides && followRename(sides, outside.projects);
  const none = { nodes: new Map() };
  const base = new ModelAnalyzer(dbt?.base ?? none, parser);
  const head = new ModelAnalyzer(dbt?.head ?? none, parser, { earlier: base });
  return {
    dbt,
    models: { base, head },
    outside: outside.projects,
    notes: [...(dbt?.notes ?? []), ...outside.notes],
  };
}

export function openAnalyzer(project: DbtProject, onEnd: OnEnd, readsAll?: true): ModelAnalyzer {
  return new ModelAnalyzer(project, openParser(onEnd), { readsAll });
}

function openParser(onEnd: OnEnd): SqlParser {
  tuneV8();
  const parser = openSqlParser();
  onEnd(() => parser.close());
  return parser;
}
