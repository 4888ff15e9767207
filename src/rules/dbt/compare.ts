import { lostKeyFinder } from '../../dbt/grain/lost-keys.js';
import { becameListed, hasInferredContract, pairInferred } from '../../dbt/pairing/inferred.js';
import { locator } from '../../dbt/pairing/locate.js';
import { pairModels, type Pair } from '../../dbt/pairing/pair.js';
import type { ProjectPair } from '../../dbt/pairing/projects.js';
import { findPointer } from '../../dbt/pointers.js';
import type { DbtNode } from '../../dbt/project.js';
import { runPredictor } from '../../dbt/stored/next-run.js';
import { Refreshing } from '../../dbt/stored/refresh.js';
import { isModel } from '../../dbt/versions.js';
import { SEVERITIES, type Change } from '../../model/change.js';
import { displayName } from '../../model/project.js';
import { cached, once } from '../../support/maps.js';
import { RULES, type RuleId } from '../all.js';
import { judge } from '../judge.js';
import type { Clock } from '../notice.js';
import { applyPolicy, severityUnder } from '../policy.js';
import { renamedModels } from '../renames.js';
import type { ModelDifference, Rule } from '../rule.js';
import type { RuleContext } from './context.js';
import { withVersionRemedies } from './new-version.js';

/** What the rules found about one node. */
interface NodeResult {
  base?: DbtNode;
  head?: DbtNode;
  pair?: Pair;
  found: (ModelDifference & { rule: RuleId })[];
}

interface ProjectComparison {
  /** Applies the rules to a node of the head now, while its query is at hand. */
  visit: (head: DbtNode) => void;
  /** Every change that a rule knows, under the policy, worst first. */
  listChanges: (namedOutside?: ProjectPair['namedOutside']) => Change[];
}

export function compareProjects(projects: ProjectPair, clock: Clock): ProjectComparison {
  const [base, head] = [projects.base.project, projects.head.project];
  const renames = once(() => renamedModels(base, head));
  const context: RuleContext = {
    ...clock,
    ...projects,
    likelyNewName: (model) => renames().get(model.id),
    blocks: (rule) => severityUnder(clock.policy, rule, 'breaking') === 'breaking',
    predictRun: runPredictor(projects),
    refreshing: new Refreshing(projects.sql),
    findLostKey: lostKeyFinder(projects.sql),
    apply(rules, pair) {
      const found = rules.flatMap((rule) => labelled(rule, rule.kept?.(pair, this)));
      return toChanges({ found }, this);
    },
  };
  const matches = matchNodes(context);
  const byHead = new Map(matches.map((match) => [match[1], match]));
  const compare = cached((match: Match | undefined) => match && applyRules(...match, context));
  return {
    visit: (node) => void compare(byHead.get(node)),
    listChanges(namedOutside) {
      const results = matches.flatMap((match) => {
        const [before, after] = match;
        const isStale = namedOutside && before && after && becameListed(before, after, context.sql);
        return (isStale ? applyRules(before, after, { ...context, namedOutside }) : compare(match)) ?? [];
      });
      const changes = results.flatMap((result) => toChanges(result, context));
      const kept = applyPolicy(changes, context.policy, (id) => {
        const node = base.nodes.get(id) ?? head.nodes.get(id);
        return node ? [node.name, displayName(node)] : [];
      });
      return withVersionRemedies(
        kept,
        results.flatMap(({ pair }) => pair ?? []),
        context,
      );
    },
  };
}

type Match = [base: DbtNode | undefined, head: DbtNode | undefined];

/** Each node of the base with what it has become, and each new node, in the order in which their SQL is read. */
function matchNodes(context: RuleContext): Match[] {
  const kept = [...context.base.project.nodes.values()].map((node): Match => [
    node,
    context.findSuccessor(node),
  ]);
  const matched = new Set(kept.map(([, head]) => head));
  const added = [...context.head.project.nodes.values()].filter((node) => !matched.has(node));
  const findBuildOrder = ([, head]: Match): number => context.sql.places().get(head?.id ?? '') ?? -1;
  return [...kept, ...added.map((node): Match => [undefined, node])].sort(
    (a, b) => findBuildOrder(a) - findBuildOrder(b),
  );
}

function isSame(base: DbtNode | undefined, head: DbtNode | undefined, context: RuleContext): boolean {
  return (
    base !== undefined &&
    base === head &&
    // A flag or a macro can take a pointer from a model that is itself the same.
    findPointer(base, context.base.project)?.key === findPointer(base, context.head.project)?.key &&
    !context.sql.head.edits?.mayDiffer(base) &&
    !context.sql.touched(base.id)
  );
}

/** Nothing where no rule finds anything. */
function applyRules(
  base: DbtNode | undefined,
  head: DbtNode | undefined,
  context: RuleContext,
): NodeResult | undefined {
  const own = isSame(base, head, context) ? undefined : applyToChanged(base, head, context);
  const isBelowEdit = base && head && context.sql.places().has(head.id);
  const found = [...(own?.found ?? []), ...(isBelowEdit ? applyBelowEdit(base, head, context) : [])];
  return found.length > 0 ? { base, head, pair: own?.pair, found } : undefined;
}

function applyToChanged(
  base: DbtNode | undefined,
  head: DbtNode | undefined,
  context: RuleContext,
): NodeResult {
  const isDeclared = isModel(base) && base.dataset.enforced;
  const isInferred = !isDeclared && context.policy.inferred !== 'off' && hasInferredContract(base);
  const judged = isModel(base) && (isDeclared || isInferred) ? base : undefined;
  const pair =
    judged && isModel(head)
      ? (isDeclared ? pairModels : pairInferred)(judged, head, context, context.blocks('contract-disabled'))
      : undefined;
  const found = RULES.flatMap((rule) => {
    const applies = judged && (isDeclared || rule.isInferred || rule.needsNoContract);
    const ofContract = applies ? (pair ? rule.kept?.(pair, context) : rule.removed?.(judged, context)) : [];
    return [
      ...labelled(rule, ofContract).map((it) => (isDeclared ? it : withoutContract(it, rule, context))),
      ...labelled(rule, base && rule.onBase?.(base, head, context)),
      ...labelled(rule, head && rule.onHead?.(head, base, context)),
    ];
  });
  return { base, head, pair, found };
}

function applyBelowEdit(base: DbtNode, head: DbtNode, context: RuleContext): NodeResult['found'] {
  const isDeclared = base.dataset?.enforced === true;
  if (!isDeclared && context.policy.inferred === 'off') return [];
  return RULES.flatMap((rule) => {
    if (!rule.belowEdit || severityUnder(context.policy, rule.id, rule.severity) === 'off') return [];
    const found = labelled(rule, rule.belowEdit(base, head, context));
    return isDeclared ? found : found.map((it) => withoutContract(it, rule, context));
  });
}

function withoutContract<Found extends ModelDifference>(found: Found, rule: Rule, { policy }: Clock): Found {
  if (!rule.needsNoContract) return { ...found, inferred: true, at: { inCode: true } };
  const limits = [found.severity ?? rule.severity, policy.inferred];
  return { ...found, severity: SEVERITIES.findLast((severity) => limits.includes(severity)) };
}

function labelled({ id }: Rule, differences: ModelDifference[] = []): NodeResult['found'] {
  return differences.map((difference) => ({ ...difference, rule: id }));
}

function toChanges({ base, head, found }: NodeResult, context: RuleContext): Change[] {
  const locate = locator(base, head, context);
  return found.map(({ at = {}, ...difference }) => {
    const change = judge({ ...difference, location: locate(at) }, (base ?? head)?.id ?? '', context);
    return { ...change, headDataset: base && head && base.id !== head.id ? head.id : undefined };
  });
}
