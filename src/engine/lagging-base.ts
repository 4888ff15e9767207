import path from 'node:path';
import type { Change } from '../model/change.js';
import type { Node } from '../model/project.js';
import { git } from '../support/git.js';
import type { Tree } from '../support/tree.js';
import { hasProject } from '../dbt/build/find-project.js';
import type { DbtSides } from './dbt-sides.js';

// Outside the project, these can still reach it: local packages, profiles, a workflow's variables, a manifest.
const MAY_REACH_DBT = /\.(sql|ya?ml|jinja2?|j2|json|gz|env|sh)$|(^|\/)(\.env[^/]*|Makefile|[^/.]+)$/i;
const LEFT_BY_DBT = /(^|\/)(dbt_packages\/|target\/|(\.user|package-lock|profiles)\.yml$)/;
const OWNERSHIP_FILES = /(^|\/)(CODEOWNERS|LICENSE|contract-gate\.ya?ml)$/;

export function changedFiles(root: string, baseCommit: string): string[] {
  const edited = git(root, ['diff', '--name-only', '--no-renames', '--relative', '-z', baseCommit, '--']);
  // On a laptop, a new model or macro may not be added to git yet. Other stray files are tools' leavings.
  const untracked = git(root, ['ls-files', '-z', '--others', '--exclude-standard']).split('\0');
  const written = untracked.filter((file) => /\.(sql|py|ya?ml)$/.test(file) && !LEFT_BY_DBT.test(file));
  return [...edited.split('\0').filter(Boolean), ...written];
}

/**
 * A base that lags shows what others have merged since. Tells the changes that this pull request cannot have
 * made: each file that it touches must be shown to have nothing to do with the dataset.
 */
export function madeByOthers(
  sides: DbtSides,
  trees: { base: Tree; head: Tree },
  changed: string[],
): (change: Change) => boolean {
  if (changed.length === 0 || !hasProject(trees.head, sides.folder)) return () => false;
  const nodes = [...sides.base.nodes.values(), ...sides.head.nodes.values()];
  const described = new Set(nodes.flatMap(filesOf));
  const texts = new Map<string, string>();
  const textOf = (file: string): string => {
    const text =
      texts.get(file) ?? [file, trees.base.read(file), trees.head.read(file)].join('\n').toLowerCase();
    texts.set(file, text);
    return text;
  };

  function mayHaveChanged(file: string, dataset: Node, change: Change): boolean {
    if (OWNERSHIP_FILES.test(file)) return false;
    if (/\.md$/i.test(file)) return change.rule === 'description-changed';
    const isInProject = sides.folder === '.' || file.startsWith(`${sides.folder}/`);
    if (!described.has(file)) return isInProject || MAY_REACH_DBT.test(file);
    // The dataset may have moved into this file since the base manifest was made.
    const name = dataset.name.toLowerCase();
    const isYaml = /\.ya?ml$/i.test(file);
    return (isYaml ? textOf(file) : path.posix.basename(file).toLowerCase()).includes(name);
  }

  return (change) => {
    const versions = [
      sides.base.nodes.get(change.dataset),
      sides.head.nodes.get(change.headDataset ?? change.dataset),
    ];
    const dataset = versions[0] ?? versions[1];
    if (!dataset?.file) return false;
    const own = new Set([...versions.flatMap((node) => (node ? filesOf(node) : [])), change.location?.file]);
    return !changed.some((file) => own.has(file) || mayHaveChanged(file, dataset, change));
  };
}

function filesOf(node: Node): string[] {
  return [node.file, node.dataset?.contractFile].flatMap((file) => file ?? []);
}
