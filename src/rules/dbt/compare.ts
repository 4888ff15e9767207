import type { Change, Remedy } from '../../model/change.js';
import { displayName, type Node, type Project } from '../../model/project.js';
import { cached } from '../../support/maps.js';
import { locator } from '../../dbt/pairing/locate.js';
import { familyKey, isModel, type Model } from '../../dbt/versions.js';
import { newVersion } from './new-version.js';
import { pairOf, type Pair } from '../../dbt/pairing/pair.js';
import { applyPolicy } from '../policy.js';
import { DBT_RULES } from '../all.js';
import type { DbtRule, Found } from '../rule.js';
import { scopeOf, type CompareContext, type Scope } from '../../dbt/pairing/projects.js';

/** What the rules found about one node. */
interface Judged {
  base?: Node;
  head?: Node;
  pair?: Pair;
  found: { rule: DbtRule; found: Found }[];
}

/** Every change between two dbt projects that a rule knows, under the policy, worst first. */
export function compareProjects(base: Project, head: Project, context: CompareContext): Change[] {
  const scope = scopeOf(base, head, context);
  const judged = matchNodes(scope)
    .map(([before, after]) => judge(before, after, scope))
    .filter(({ found }) => found.length > 0);
  const remedyOf = versionRemedies(judged, scope);
  const changes = judged.flatMap((item) => changesOf(item, remedyOf, scope));
  return applyPolicy(changes, context.policy, (id) => {
    const node = base.nodes.get(id) ?? head.nodes.get(id);
    return node ? [node.name, displayName(node)] : [];
  });
}

/** Each node of the base with what it has become, then each new node. */
function matchNodes(scope: Scope): [Node | undefined, Node | undefined][] {
  const kept = [...scope.base.project.nodes.values()].map((node): [Node, Node | undefined] => [
    node,
    scope.successorOf(node),
  ]);
  const matched = new Set(kept.map(([, head]) => head));
  const added = [...scope.head.project.nodes.values()].filter((node) => !matched.has(node));
  return [
    ...kept.filter(([base, head]) => base !== head),
    ...added.map((node): [undefined, Node] => [undefined, node]),
  ];
}

function judge(base: Node | undefined, head: Node | undefined, scope: Scope): Judged {
  const contracted = isModel(base) && base.dataset.enforced ? base : undefined;
  const pair = contracted && isModel(head) ? pairOf(contracted, head, scope) : undefined;
  const judged: Judged = { base, head, pair, found: [] };
  const keep = (rule: DbtRule, all: Found[] = []): void => {
    for (const found of all) judged.found.push({ rule, found });
  };
  for (const rule of DBT_RULES) {
    if (pair) keep(rule, rule.kept?.(pair, scope));
    else if (contracted) keep(rule, rule.removed?.(contracted, scope));
    if (head) keep(rule, rule.onHead?.(head, base, scope));
  }
  return judged;
}

/** One remedy for all the broken columns of all the versions of a model. */
function versionRemedies(judged: Judged[], scope: Scope): (model: Model) => Remedy | undefined {
  const broken = new Map(
    judged.flatMap(({ pair, found }) =>
      pair && found.some((item) => item.found.remedy === 'new-version') ? [[pair.head, pair]] : [],
    ),
  );
  const families = new Map([...broken.keys()].map((model) => [familyKey(model), scope.head.familyOf(model)]));
  const remedyOf = cached((key: string) =>
    newVersion(
      (families.get(key) ?? []).flatMap((model) => broken.get(model) ?? []),
      scope,
    ),
  );
  return (model) => remedyOf(familyKey(model));
}

function changesOf(
  { base, head, pair, found }: Judged,
  remedyOf: (model: Model) => Remedy | undefined,
  scope: Scope,
): Change[] {
  const locate = locator(base, head, scope);
  return found.map(({ rule, found: { at = {}, remedy, severity = rule.severity, ...facts } }) => ({
    rule: rule.id,
    severity,
    dataset: (base ?? head)?.id ?? '',
    ...facts,
    location: locate(at),
    remedy: remedy === 'new-version' ? pair && remedyOf(pair.head) : remedy,
    headDataset: base && head && base.id !== head.id ? head.id : undefined,
  }));
}
