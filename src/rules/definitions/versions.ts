import { quote } from '../../model/change.js';
import { isModel, latestOf, type Model } from '../../dbt/versions.js';
import { noticeOf } from '../notice.js';
import { pairOf } from '../../dbt/pairing/pair.js';
import { severityUnder } from '../policy.js';
import type { Scope } from '../../dbt/pairing/projects.js';
import { COLUMN_RULES } from './columns.js';
import { CONSTRAINT_RULES } from './constraints.js';
import { contractDisabled } from './models.js';
import { NOBODY, type DbtRule, type Found } from '../rule.js';
import { accessNarrowed, materializationChanged } from './tables.js';

/** What an unpinned ref relies on. It follows the table's name, and expects other SQL. */
const PROMISES = [
  contractDisabled,
  ...COLUMN_RULES,
  ...CONSTRAINT_RULES,
  materializationChanged,
  accessNarrowed,
];

const latestVersionChanged: DbtRule = {
  id: 'latest-version-changed',
  severity: 'breaking',
  summary:
    'Unpinned refs move to another version: one change for each breaking difference between the two, or info if there is none. Adding a version with no `latest_version` moves them too.',
  example: '`latest_version` goes from 1 to 2, and version 2 has no `email`.',
  dbt: 'Silent.',
  kept: ({ base, head }, scope) => (head.dataset.version === undefined ? [] : latestMoved(base, head, scope)),
  removed(model, scope) {
    // A removal that blocks has asked the unpinned readers already.
    const blocks = scope.blocks('model-removed') && !noticeOf(model.dataset.deprecationDate, scope).passed;
    return blocks ? [] : latestMoved(model, undefined, scope);
  },
};

function latestMoved(old: Model, successor: Model | undefined, scope: Scope): Found[] {
  const latest = latestOf(scope.head.familyOf(old));
  if (!latest || latest === successor || latestOf(scope.base.familyOf(old)) !== old) return [];
  const [from, to] = [old, latest].map(({ dataset: { version } }) =>
    version === undefined ? 'the unversioned model' : `version ${version}`,
  );
  const move = `Unpinned refs move from ${from} to ${to}`;
  const at = { setting: 'latest_version' };
  const breaks = breaksBetween(old, latest, scope);
  if (breaks.length === 0) {
    const [before, after] = [old.dataset.version, latest.dataset.version];
    return [
      { severity: 'info', before, after, message: `${move}, which breaks nothing.`, reach: NOBODY, at },
    ];
  }
  const pinned = successor?.dataset.version;
  const advice =
    pinned === undefined
      ? 'Keep the old version as the latest until its readers have moved.'
      : `Keep ${quote(`latest_version: ${pinned}`)} until readers have moved, or pin them with ${quote(`ref('${old.name}', v=${pinned})`)}.`;
  return breaks.map(({ rule, field, before, after, message, reach }) => ({
    field,
    before: [rule, before].filter(Boolean).join(' '),
    after: [`v${latest.dataset.version ?? ''}`, after].filter(Boolean).join(' '),
    message: `${move}, where ${message.charAt(0).toLowerCase()}${message.slice(1)}`,
    reach: { ...reach, readers: 'unpinned' },
    at,
    remedy: { advice },
  }));
}

/** Breaking by default or by the config: a rule that is turned down hides nothing from this one. */
function breaksBetween(old: Model, latest: Model, outer: Scope): (Found & { rule: string })[] {
  const scope = { ...outer, blocks: () => true };
  const pair = pairOf(old, latest, scope);
  return PROMISES.flatMap((rule) =>
    (rule.kept?.(pair, scope) ?? [])
      .filter(({ severity = rule.severity, reach, ifStillRead }) => {
        const isRaised =
          reach.readers !== 'none' && severityUnder(scope.policy, rule.id, severity) === 'breaking';
        return severity === 'breaking' || isRaised || ifStillRead !== undefined;
      })
      .map((found) => ({ ...found, rule: rule.id })),
  );
}

const versionAdded: DbtRule = {
  id: 'version-added',
  severity: 'info',
  summary: 'A contracted model gets a new version.',
  example: '`v: 2` is added beside `v: 1`, which stays the latest.',
  dbt: 'Marks the version as new.',
  onHead(head, base, scope) {
    if (!isModel(head) || head.dataset.version === undefined || head.id === base?.id) return [];
    const family = scope.base.familyOf(head);
    if (family.length === 0 || ![head, ...family].some(({ dataset }) => dataset.enforced)) return [];
    const { version } = head.dataset;
    const message = base ? `The model is now version ${version}.` : `Version ${version} was added.`;
    return [{ after: version, message, reach: NOBODY }];
  },
};

export const VERSION_RULES = [latestVersionChanged, versionAdded];
