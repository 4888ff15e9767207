import type { Dataset } from '../model/dataset.js';
import type { Node, Project } from '../model/project.js';
import { groupBy } from '../support/maps.js';

/** A node that can have a contract: a model, a snapshot or a seed. */
export type Model = Node & { dataset: Dataset };

export function isModel(node: Node | undefined): node is Model {
  return node?.dataset !== undefined && ['model', 'snapshot', 'seed'].includes(node.kind);
}

/** The versions of one model are a family; a model without versions is a family of one. */
export function familyKey(node: Node): string {
  return `${node.kind}.${node.package ?? ''}.${node.name}`;
}

/** Each family's models, oldest version first. */
export function familiesOf(project: Project): Map<string, Model[]> {
  const families = groupBy([...project.nodes.values()].filter(isModel), familyKey);
  for (const family of families.values()) family.sort(byVersion);
  return families;
}

/** As dbt orders them: as numbers where both are numbers, else as text. */
function byVersion(a: Model, b: Model): number {
  const [first, second] = [a.dataset.version ?? '', b.dataset.version ?? ''];
  const difference = Number(first) - Number(second);
  if (!Number.isNaN(difference)) return difference;
  return first < second ? -1 : Number(first > second);
}

/** What an unpinned ref resolves to. */
export function latestOf(family: Model[]): Model | undefined {
  const named = family.find(({ dataset }) => dataset.version === dataset.latestVersion);
  return named ?? family.at(-1);
}

/** The table's name where no `alias` is set. */
export function defaultAlias({ name, dataset: { version } }: Model): string {
  return version === undefined ? name : `${name}_v${version.replaceAll('.', '_')}`;
}

/** The table's name before any `generate_alias_name` macro. */
export function aliasOf(model: Model): string {
  return model.dataset.relation?.configured?.name?.trim() ?? defaultAlias(model);
}

/** Of the versions that a model has taken up, the one that carries on from it. */
export function heirOf(model: Model, family: Model[]): Model | undefined {
  if (model.dataset.version !== undefined) return undefined;
  return (
    family.find((version) => aliasOf(version).toLowerCase() === aliasOf(model).toLowerCase()) ?? family[0]
  );
}
