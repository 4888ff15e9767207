import { isAsked, nodeIn, type Analysis, type ConsumerSummary, type NodeSummary } from '../model/analysis.js';
import { quote } from '../model/change.js';
import type { Usage } from '../model/consumer.js';
import { NODE_KINDS, type NodeKind } from '../model/project.js';
import type { Decision } from '../gate/decide.js';
import type { Finding } from '../owners/assign.js';
import type { OwnerSource } from '../owners/directory.js';

export const KIND_NAMES: Record<NodeKind, string> = {
  exposure: 'exposure',
  declared: 'declared consumer',
  job: 'job',
  saved_query: 'saved query',
  metric: 'metric',
  semantic_model: 'semantic model',
  model: 'model',
  snapshot: 'snapshot',
  source: 'source',
  seed: 'seed',
  function: 'function',
  contract: 'contract',
};

const ORIGIN_NAMES: Record<OwnerSource, string> = {
  meta: '`meta.owner`',
  exposure: "the exposure's owner",
  group: 'its dbt group',
  contract: 'the contract',
  config: 'the config',
  openlineage: 'OpenLineage',
  codeowners: 'CODEOWNERS',
  fallback: '`fallback-owners`',
  none: 'nowhere',
};

const USAGE_VERBS: Record<Usage, string> = {
  selected: 'selects',
  filtered: 'filters on',
  joined: 'joins on',
  grouped: 'groups by',
  ordered: 'orders by',
  named: 'names',
};

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** The first few of a list, and how many are left. */
export function listFirst<Item>(
  items: Item[],
  most: number,
  show: (item: Item) => string,
  rest = 'more',
): string[] {
  const left = items.length - most;
  return [
    ...items.slice(0, most).map((item) => show(item)),
    ...(left > 0 ? [`and ${left.toLocaleString('en-US')} ${rest}`] : []),
  ];
}

export function headline(breaking: number, decision: Decision): string {
  const { acknowledgements, state, vouch, overrides } = decision;
  const inState = (wanted: string): number => acknowledgements.filter((a) => a.state === wanted).length;
  const changes = count(breaking, 'breaking change');
  const owners = count(acknowledgements.length, 'owner');
  if (state === 'objected') return `${changes}, ${inState('objected')} of ${owners} objecting`;
  if (inState('pending') > 0) return `${changes}, waiting for ${inState('pending')} of ${owners}`;
  if (vouch && !vouch.by) return 'From a fork, waiting for someone with write access to vouch for it';
  if (breaking === 0) return 'No breaking changes to declared contracts';
  if (inState('overridden') > 0)
    return `${changes}, overridden by ${overrides.at(-1)?.author.slice(1) ?? ''}`;
  const everyone = ['the owner', 'both owners'][acknowledgements.length - 1] ?? `all ${owners}`;
  return `${changes}, acknowledged by ${everyone}`;
}

/** How a consumer meets a change, as a phrase with quoted names: "filters on `status`". */
export function describeUse(consumer: ConsumerSummary, analysis: Analysis): string {
  const { via, impact, reason, shieldedBy } = consumer;
  if (impact === 'cleared') return 'does not depend on it';
  if (shieldedBy) return `is behind the contract of ${quote(nodeIn(analysis, shieldedBy).name)}`;
  const from = via ? quote(nodeIn(analysis, via.from).name) : 'it';
  if (impact === 'possible') {
    const doubt = via?.column ? `may use ${quote(via.column)} of ${from}` : `may be affected through ${from}`;
    return reason ? `${doubt} (${reason})` : doubt;
  }
  if (!via?.column) return `reads ${from}`;
  const verbs = via.usage?.length ? via.usage.map((usage) => USAGE_VERBS[usage]).join(' and ') : 'reads';
  return `${verbs} ${quote(via.column)} of ${from}`;
}

/** What people look at comes before what only other models read. */
export function exposuresFirst(a: NodeSummary, b: NodeSummary): number {
  return NODE_KINDS.indexOf(a.kind) - NODE_KINDS.indexOf(b.kind) || a.name.localeCompare(b.name, 'en');
}

/** One finding for each node, the surest one. */
export function onePerNode(findings: Finding[]): Finding[] {
  const surest = new Map<string, Finding>();
  for (const finding of findings) {
    const earlier = surest.get(finding.node.id);
    const isSurer = earlier?.consumer?.impact === 'possible' && finding.consumer?.impact === 'affected';
    if (!earlier || isSurer) surest.set(finding.node.id, finding);
  }
  const doubt = ({ consumer }: Finding): number => Number(consumer?.impact === 'possible');
  return [...surest.values()].sort(
    (a, b) => (a.node.kind === b.node.kind && doubt(a) - doubt(b)) || exposuresFirst(a.node, b.node),
  );
}

/** With no consumer, it says why the dataset's own owner is asked. */
export function describeFinding({ change, consumer }: Finding, analysis: Analysis): string {
  if (consumer) return describeUse(consumer, analysis);
  return change.consumers.some((each) => each.onBase && isAsked(each))
    ? 'is the changed contract, and you are on its CODEOWNERS line'
    : 'is the changed dataset. No existing consumer is known to depend on the change, so its owner answers for any unknown ones';
}

/** Where these findings' owners were found, and the names before them that map to nobody. */
export function describeOwnership(findings: Finding[]): { from: string; unmapped: string[] } {
  const origins = new Set(findings.map(({ ownership }) => ORIGIN_NAMES[ownership.origin]));
  const unmapped = new Set(findings.flatMap(({ ownership }) => ownership.unmapped));
  return { from: `from ${[...origins].join(', ')}`, unmapped: [...unmapped] };
}
