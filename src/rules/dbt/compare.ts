import { ModelAnalyzer } from '../../dbt/analyzer/analyzer.js';
import { locator } from '../../dbt/pairing/locate.js';
import { pairModels, type Pair } from '../../dbt/pairing/pair.js';
import { pairProjects, type SideFileReader } from '../../dbt/pairing/projects.js';
import type { DbtNode } from '../../dbt/project.js';
import { isModel, versionlessKey, type Model } from '../../dbt/versions.js';
import type { Change, Remedy, Side } from '../../model/change.js';
import { displayName } from '../../model/project.js';
import { cached, once } from '../../support/maps.js';
import { RULES, type RuleId } from '../all.js';
import { judge } from '../judge.js';
import { readNotice, type Clock } from '../notice.js';
import { applyPolicy, severityUnder } from '../policy.js';
import { renamedModels } from '../renames.js';
import type { ModelDifference, Rule } from '../rule.js';
import type { RuleContext } from './context.js';
import { newVersion } from './new-version.js';

/** What the rules found about one node. */
interface NodeResult {
  base?: DbtNode;
  head?: DbtNode;
  pair?: Pair;
  found: (ModelDifference & { rule: RuleId })[];
}

/** Every change between two sides of a dbt project that a rule knows, under the policy, worst first. */
export function compareProjects(
  models: Record<Side, ModelAnalyzer>,
  settings: Clock & { readFile: SideFileReader },
): Change[] {
  const [base, head] = [models.base.project, models.head.project];
  const renames = once(() => renamedModels(base, head));
  const context: RuleContext = {
    ...settings,
    ...pairProjects(models, settings.readFile),
    likelyNewName: (model) => renames().get(model.id),
    blocks: (rule) => severityUnder(settings.policy, rule, 'breaking') === 'breaking',
    apply(rules, pair) {
      const found = rules.flatMap((rule) => labelled(rule, rule.kept?.(pair, this)));
      return toChanges({ found }, () => undefined, this);
    },
  };
  const results = matchNodes(context)
    .map(([before, after]) => applyRules(before, after, context))
    .filter(({ found }) => found.length > 0);
  const remedyOf = versionRemedies(results, context);
  const changes = results.flatMap((result) => toChanges(result, remedyOf, context));
  return applyPolicy(changes, context.policy, (id) => {
    const node = base.nodes.get(id) ?? head.nodes.get(id);
    return node ? [node.name, displayName(node)] : [];
  });
}

/** Each node of the base with what it has become, then each new node. */
function matchNodes(context: RuleContext): [DbtNode | undefined, DbtNode | undefined][] {
  const kept = [...context.base.project.nodes.values()].map((node): [DbtNode, DbtNode | undefined] => [
    node,
    context.successorOf(node),
  ]);
  const matched = new Set(kept.map(([, head]) => head));
  const added = [...context.head.project.nodes.values()].filter((node) => !matched.has(node));
  return [
    ...kept.filter(([base, head]) => base !== head),
    ...added.map((node): [undefined, DbtNode] => [undefined, node]),
  ];
}

function applyRules(base: DbtNode | undefined, head: DbtNode | undefined, context: RuleContext): NodeResult {
  const contracted = isModel(base) && base.dataset.enforced ? base : undefined;
  const pair =
    contracted && isModel(head)
      ? pairModels(contracted, head, context, context.blocks('contract-disabled'))
      : undefined;
  const found = RULES.flatMap((rule) => [
    ...labelled(rule, pair ? rule.kept?.(pair, context) : contracted && rule.removed?.(contracted, context)),
    ...labelled(rule, head && rule.onHead?.(head, base, context)),
  ]);
  return { base, head, pair, found };
}

function labelled({ id }: Rule, differences: ModelDifference[] = []): NodeResult['found'] {
  return differences.map((difference) => ({ ...difference, rule: id }));
}

/** One remedy for all the broken columns of all the versions of a model. */
function versionRemedies(results: NodeResult[], context: RuleContext): (model: Model) => Remedy | undefined {
  const broken = new Map(
    results.flatMap(({ pair, found }) =>
      pair &&
      found.some(
        (item) => item.remedy === 'new-version' && !readNotice(item.removalDates ?? [], context).passed,
      )
        ? [[pair.head, pair]]
        : [],
    ),
  );
  const versionLists = new Map(
    [...broken.keys()].map((model) => [versionlessKey(model), context.head.versionsOf(model)]),
  );
  const remedyOf = cached((key: string) =>
    newVersion(
      (versionLists.get(key) ?? []).flatMap((model) => broken.get(model) ?? []),
      context,
    ),
  );
  return (model) => remedyOf(versionlessKey(model));
}

function toChanges(
  { base, head, pair, found }: NodeResult,
  remedyOf: (model: Model) => Remedy | undefined,
  context: RuleContext,
): Change[] {
  const locate = locator(base, head, context);
  return found.map(({ at = {}, remedy: advice, ...difference }) => {
    const remedy = advice === 'new-version' ? pair && remedyOf(pair.head) : advice;
    const change = judge({ ...difference, remedy, location: locate(at) }, (base ?? head)?.id ?? '', context);
    return { ...change, headDataset: base && head && base.id !== head.id ? head.id : undefined };
  });
}
