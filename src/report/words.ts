import {
  isAsked,
  nodeIn,
  type Analysis,
  type ConsumerSummary,
  type NodeSummary,
  type TracedChange,
} from '../model/analysis.js';
import { quote } from '../model/change.js';
import type { Impact, Usage } from '../model/consumer.js';
import { NODE_KINDS, type NodeKind } from '../model/project.js';
import type { Finding } from '../owners/assign.js';
import type { OwnerSource } from '../owners/directory.js';
import { groupBy } from '../support/maps.js';

export const KIND_NAMES: Record<NodeKind, string> = {
  exposure: 'exposure',
  superset_dashboard: 'Superset dashboard',
  superset_chart: 'Superset chart',
  superset_dataset: 'Superset dataset',
  lightdash_dashboard: 'Lightdash dashboard',
  lightdash_chart: 'Lightdash chart',
  lightdash_model: 'Lightdash model',
  tableau_sheet: 'Tableau sheet',
  tableau_source: 'Tableau data source',
  powerbi_table: 'Power BI table',
  lookml: 'LookML view',
  cube: 'cube',
  query: 'warehouse user',
  file: 'file',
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

export const IMPACT_NAMES: Record<Impact, string> = {
  affected: 'affected',
  possible: 'possibly affected',
  shielded: 'behind another contract',
  cleared: 'not affected',
};

const ORIGIN_NAMES: Record<OwnerSource, string> = {
  meta: '`meta.owner`',
  exposure: "the exposure's owner",
  group: 'its dbt group',
  contract: 'the contract',
  config: 'the config',
  openlineage: 'OpenLineage',
  'other-codeowners': "the other repository's CODEOWNERS",
  'query-log': '`aliases`',
  dashboard: 'the file itself',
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
  unioned: 'has a union that needs',
};

const MOST_DASHBOARDS = 3;
/** Ends a list that is cut in a terminal or a job summary. */
export const MORE_IN_JSON = 'more (--format json lists all)';

export function joinWithAnd(items: string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}

export function formatNumber(amount: number): string {
  return amount.toLocaleString('en-US');
}

export function count(amount: number, noun: string): string {
  return `${formatNumber(amount)} ${noun}${amount === 1 ? '' : 's'}`;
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
    ...(left > 0 ? [`and ${formatNumber(left)} ${rest}`] : []),
  ];
}

/** Where people find a chart, a sheet or a table: ", on Weekly trading, in Sales". */
export function describeWhere(
  { dashboards = [], workbook }: NodeSummary,
  show: (name: string) => string,
): string {
  const on = listFirst(dashboards, MOST_DASHBOARDS, show).join(', ');
  return `${on && `, on ${on}`}${workbook === undefined ? '' : `, in ${show(workbook)}`}`;
}

/** How a consumer meets a change, as a phrase with quoted names: "filters on `status`". */
export function describeUse(consumer: ConsumerSummary, analysis: Analysis): string {
  const use = describeHop(consumer, analysis);
  if (consumer.willFail) return `will fail: it ${use}`;
  if (!consumer.updated) return use;
  return consumer.impact === 'cleared'
    ? 'is updated in this pull request'
    : `is updated in this pull request; on the base it ${use}`;
}

/** The same, without saying whether it will fail or is updated. */
function describeHop(
  { via, impact, reason, shieldedBy, onlyLists }: ConsumerSummary,
  analysis: Analysis,
): string {
  if (impact === 'cleared') return onlyLists ? 'only lists it' : 'does not depend on it';
  if (shieldedBy) return `is behind the contract of ${quote(nodeIn(analysis, shieldedBy).name)}`;
  const from = via ? quote(nodeIn(analysis, via.from).name) : 'it';
  if (impact === 'possible') {
    const doubt = via?.column ? `may use ${quote(via.column)} of ${from}` : `may be affected through ${from}`;
    return reason ? `${doubt} (${reason})` : doubt;
  }
  if (!via?.column) return `reads ${from}`;
  const verbs = via.usage?.length ? joinWithAnd(via.usage.map((usage) => USAGE_VERBS[usage])) : 'reads';
  return `${verbs} ${quote(via.column)} of ${from}`;
}

/** What people look at comes before what only other models read. */
export function exposuresFirst(a: NodeSummary, b: NodeSummary): number {
  return NODE_KINDS.indexOf(a.kind) - NODE_KINDS.indexOf(b.kind) || a.name.localeCompare(b.name, 'en');
}

/** `orders`, or `orders.amount` for a change to one column. */
export function subjectName({ dataset, field }: TracedChange, analysis: Analysis): string {
  return [nodeIn(analysis, dataset).name, field].filter(Boolean).join('.');
}

/** The surest of a node's findings, and every change that reaches the node. */
export interface NodeFindings extends Finding {
  changes: TracedChange[];
  /** How the node meets each of them. */
  uses: ConsumerSummary[];
}

export function groupByNode(findings: Finding[]): NodeFindings[] {
  const doubt = ({ consumer }: Finding): number => Number(consumer?.impact === 'possible');
  const passes = ({ consumer }: Finding): number => Number(!consumer?.willFail);
  const isFar = ({ consumer, change }: Finding): number => Number(consumer?.via?.from !== change.dataset);
  const surestFirst = (a: Finding, b: Finding): number =>
    doubt(a) - doubt(b) || passes(a) - passes(b) || isFar(a) - isFar(b);
  return [...groupBy(findings, ({ node }) => node.id).values()]
    .flatMap((all) =>
      all
        .toSorted(surestFirst)
        .slice(0, 1)
        .map((surest) => ({
          ...surest,
          changes: all.map(({ change }) => change),
          uses: all.flatMap(({ consumer }) => consumer ?? []),
        })),
    )
    .sort((a, b) => (a.node.kind === b.node.kind && surestFirst(a, b)) || exposuresFirst(a.node, b.node));
}

/** Which changes reach a node, as a phrase with quoted names. Empty where that goes without saying. */
export function describeCauses(
  { changes, change, consumer }: NodeFindings,
  analysis: Analysis,
  most: number,
): string {
  if (analysis.changes.filter(({ severity }) => severity !== 'info').length === 1) return '';
  const names = new Set(changes.map((each) => subjectName(each, analysis)));
  const isNamedAlready = consumer?.via?.from === change.dataset && consumer.via.column === change.field;
  if (names.size === 1 && isNamedAlready) return '';
  return `reached by ${listFirst([...names], most, quote).join(', ')}`;
}

/** With no consumer, it says why the dataset's own owner is asked. */
export function describeFinding({ change, consumer }: Finding, analysis: Analysis): string {
  if (consumer) return describeUse(consumer, analysis);
  if (change.rule === 'refresh-needed')
    return 'goes wrong in its next run, unless what is listed under "After merging" is done first';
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
