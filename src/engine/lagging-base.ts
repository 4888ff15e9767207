import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { hasProject } from '../dbt/build/find-project.js';
import { isWithin } from '../dbt/build/inputs.js';
import { isRepointed, type DbtNode } from '../dbt/project.js';
import type { Change } from '../model/change.js';
import type { Node } from '../model/project.js';
import { cached } from '../support/maps.js';
import { findChangedFiles } from './changed-files.js';
import type { DbtSides } from './dbt-sides.js';
import type { Comparison } from './request.js';

// Outside the project, these can still reach it: local packages, profiles, a workflow's variables, a manifest.
const MAY_REACH_DBT = /\.(sql|ya?ml|jinja2?|j2|json|gz|env|sh)$|(^|\/)(\.env[^/]*|Makefile|[^/.]+)$/i;
const FOUND_IN_SQL = /^(logic-changed|build-fails)$|-mismatch$/;

type Suspect = Pick<Change, 'rule' | 'dataset' | 'headDataset' | 'location' | 'causes' | 'inferred'>;

const OWNERSHIP_FILES = /(^|\/)(CODEOWNERS|LICENSE|contract-gate\.ya?ml)$/;

/**
 * A base that lags shows what others have merged since. Tells the changes that this pull request cannot have
 * made: each file that it touches must be shown to have nothing to do with the dataset.
 */
export function madeByOthers(
  sides: DbtSides,
  { base, head, workspace }: Comparison,
): (change: Suspect) => boolean {
  if (sides.isBaseExact || !base || !workspace.baseCommit) return () => false;
  const { edited, untracked } = findChangedFiles(workspace.root, workspace.baseCommit);
  // Other stray files were written by tools.
  const changed = [...edited, ...untracked.filter((file) => /\.(sql|py|ya?ml)$/.test(file))];
  if (changed.length === 0 || !hasProject(head, sides.folder)) return () => false;
  const nodes = [...sides.base.nodes.values(), ...sides.head.nodes.values()];
  const described = new Set(nodes.flatMap(listFiles));
  const readBothSides = cached((file: string) =>
    [file, base.read(file), head.read(file)].join('\n').toLowerCase(),
  );

  function findOnBothSides(id: string, headId = id): (DbtNode | undefined)[] {
    return [sides.base.nodes.get(id), sides.head.nodes.get(headId)];
  }

  function mayHaveChanged(file: string, dataset: Node, change: Suspect): boolean {
    if (OWNERSHIP_FILES.test(file)) return false;
    if (/\.md$/i.test(file)) return change.rule === 'description-changed';
    if (!described.has(file)) return isWithin(file, sides.folder) || MAY_REACH_DBT.test(file);
    // The dataset may have moved into this file since the base manifest was made.
    const name = dataset.name.toLowerCase();
    const isYaml = /\.ya?ml$/i.test(file);
    return (isYaml ? readBothSides(file) : path.posix.basename(file).toLowerCase()).includes(name);
  }

  /** Where a parent now looks different to SQL that reads it, the YAML or CSV files that can have done that. */
  function listSettingFiles(id: string): string[] {
    const versions = findOnBothSides(id);
    const [before, after] = versions.map((node) => {
      const { latestVersion, columns, meta } = node?.dataset ?? {};
      const typed = columns?.map((column) => [column.name, column.type, column.meta]);
      return [node?.seed, latestVersion, typed, meta];
    });
    const files = versions.flatMap((node) => (node ? listFiles(node) : []));
    return isDeepStrictEqual(before, after) && !isRepointed(versions[0], versions[1])
      ? []
      : files.filter((file) => !/\.(sql|py)$/i.test(file));
  }

  return (change) => {
    const versions = findOnBothSides(change.dataset, change.headDataset);
    const dataset = versions[0] ?? versions[1];
    if (!dataset?.file) return false;
    // An edit upstream can reach it through a `*`.
    const causes = (change.causes ?? []).flatMap((id) => findOnBothSides(id));
    const involved = [...versions, ...causes].flatMap((node) => node ?? []);
    const parents = involved.flatMap((node) => node.parents).flatMap(listSettingFiles);
    const own = new Set([
      ...involved.flatMap(listFiles),
      ...(change.inferred || FOUND_IN_SQL.test(change.rule) ? parents : []),
      change.location?.file,
    ]);
    return !changed.some((file) => own.has(file) || mayHaveChanged(file, dataset, change));
  };
}

function listFiles(node: Node): string[] {
  return [node.file, node.dataset?.contractFile].flatMap((file) => file ?? []);
}
