import type { Node, Project } from '../../model/project.js';
import { parseType } from '../../warehouses/types/parse.js';
import { warehouseNamed, type Warehouse } from '../../warehouses/types/warehouses.js';
import { cached, once } from '../../support/maps.js';
import { foreignTargets } from './constraints.js';
import { macroReader, type MacroReader } from './macros.js';
import { familiesOf, familyKey, heirOf, isModel, type Model } from '../versions.js';
import { severityUnder, type Policy } from '../../rules/policy.js';
import { propertiesReader, type PropertiesReader } from './properties.js';
import { renamedModels } from '../../rules/renames.js';
import { shapeOf, type Shape } from './declared-columns.js';
import { compareTargets, type Targets } from './targets.js';

export interface CompareContext {
  policy: Policy;
  /** `YYYY-MM-DD`. */
  today: string;
  /** A file of the repository, by its path from the root. */
  readFile(side: 'base' | 'head', file: string): string | undefined;
}

/** One project, with what is worked out about it only when a rule asks. */
export interface Side {
  project: Project;
  familyOf(node: Node): Model[];
  foreignTarget: (written: string) => string;
  macros: MacroReader;
  properties: PropertiesReader;
}

/** All that a rule may consult beyond the two models in front of it. */
export interface Scope extends Pick<CompareContext, 'policy' | 'today'> {
  base: Side;
  head: Side;
  warehouse: Warehouse;
  /** What a node of the base has become on the head. */
  successorOf(node: Node): Node | undefined;
  likelyNewName(model: Model): string | undefined;
  shapeOf(model: Model): Shape;
  targets(): Targets;
  /** Whether a rule that is breaking by default still is. Only then may its change stand for others. */
  blocks(rule: string): boolean;
}

export function scopeOf(baseProject: Project, headProject: Project, context: CompareContext): Scope {
  const base = sideOf(baseProject, (file) => context.readFile('base', file));
  const head = sideOf(headProject, (file) => context.readFile('head', file));
  // Both sides are read as the base's warehouse reads them, so a CI target on another adapter changes no type.
  const warehouse = warehouseNamed(baseProject.warehouse ?? headProject.warehouse);
  const typeOf = cached((text: string) => parseType(text, warehouse));
  const renames = once(() => renamedModels(baseProject, headProject));
  return {
    policy: context.policy,
    today: context.today,
    base,
    head,
    warehouse,
    successorOf: (node) =>
      headProject.nodes.get(node.id) ?? (isModel(node) ? heirOf(node, head.familyOf(node)) : undefined),
    likelyNewName: (model) => renames().get(model.id),
    shapeOf: cached((model: Model) => shapeOf(model.dataset.columns, warehouse, typeOf)),
    targets: once(() => compareTargets(baseProject, headProject)),
    blocks: (rule) => severityUnder(context.policy, rule, 'breaking') === 'breaking',
  };
}

function sideOf(project: Project, readFile: (file: string) => string | undefined): Side {
  const families = once(() => familiesOf(project));
  const targets = once(() => foreignTargets(project));
  return {
    project,
    familyOf: (node) => families().get(familyKey(node)) ?? [],
    foreignTarget: (written) => targets()(written),
    macros: macroReader(project),
    properties: propertiesReader(readFile),
  };
}
