import type { ConsumerAudit } from '../impact/broken.js';
import type { Readability } from '../impact/readability.js';
import type { UnusedColumns } from '../impact/unused.js';
import { quote } from '../model/change.js';
import type { Failure } from '../model/failure.js';
import type { Coverage } from '../owners/coverage.js';
import type { Deprecation } from '../owners/deprecations.js';
import type { Policy } from '../rules/policy.js';
import { groupBy } from '../support/maps.js';
import { markdownSentence, plain } from './escape.js';
import { evidenceText } from './evidence.js';
import { countPlaces, dropRepeats } from './failures.js';
import { versionedJson } from './json.js';
import { describeDeprecations, describeUnused, type AuditSection } from './letting-go.js';
import { titledBullets } from './markdown/page.js';
import { failureLines, type ShowFile } from './terminal-failures.js';
import { indent, joinSections, type Paint } from './terminal.js';
import { count, KIND_NAMES, listFirst, MORE_IN_JSON } from './words.js';

const MOST_LINES = 20;
const MOST_ITEMS = 100;
const FAILURES_TITLE = 'SQL that dbt build would fail on';
const FAILURES_ADVICE = 'A pull request is held only for the failures that it adds.';

type Audit = Coverage &
  Readability &
  ConsumerAudit & { failures: Failure[]; deprecations: Deprecation[]; unused: UnusedColumns[] };

/** What the config's `inferred` means for models with no contract. */
export const INFERRED_EFFECTS: Record<Policy['inferred'], string> = {
  breaking: 'judged from their SQL, and a change that leaves a consumer broken holds the merge',
  warning:
    'judged from their SQL, and a change that leaves a consumer broken is a warning (`inferred: warning`)',
  info: 'judged from their SQL, and their changes are only listed (`inferred: info`)',
  off: 'not judged (`inferred: off`)',
};

export function renderCoverageText(
  coverage: Audit,
  inferred: Policy['inferred'],
  paint: Paint,
  showFile: ShowFile,
): string {
  const sections = listSections(coverage).map(({ title, advice, items, amount = items.length }) => {
    if (items.length === 0) return [paint('green', `${title}: none`)];
    const shown = listFirst(items, MOST_LINES, (lines) => lines.map(plain).join('\n    '), MORE_IN_JSON);
    return [paint('yellow', `${title}: ${amount}`), ...indent([paint('dim', advice), ...shown])];
  });
  const [title = '', ...facts] = describeCover(coverage, inferred);
  const failures =
    coverage.failures.length === 0
      ? [paint('green', `${FAILURES_TITLE}: none found`)]
      : [
          paint('red', `${FAILURES_TITLE}: ${countPlaces(coverage.failures)}`),
          paint('dim', `  ${FAILURES_ADVICE}`),
          ...failureLines(dropRepeats(coverage.failures), paint, showFile),
        ];
  return joinSections([[paint('bold', title), ...facts], failures, ...sections]);
}

/** For a job summary. */
export function renderCoverageMarkdown(coverage: Audit, inferred: Policy['inferred']): string {
  const failures: AuditSection = {
    title: FAILURES_TITLE,
    advice: FAILURES_ADVICE,
    items: dropRepeats(coverage.failures).map(({ node, location, message }) => [
      `${quote(location ? [location.file, location.line].filter(Boolean).join(':') : node)}: ${message}`,
    ]),
  };
  const all = [failures, ...listSections(coverage)];
  const sections = all.flatMap(({ title, advice, items, amount = items.length }) => {
    const show = (lines: string[]): string => lines.map(markdownSentence).join('\n  - ');
    return titledBullets(
      `### ${title}: ${amount}\n\n${advice}`,
      listFirst(items, MOST_ITEMS, show, MORE_IN_JSON),
    );
  });
  const clear = all.filter(({ items }) => items.length === 0).map(({ title }) => title);
  const [title = '', ...facts] = describeCover(coverage, inferred);
  const ending = titledBullets('### None found', clear);
  return `${[`## ${title}`, facts.join(' '), ...sections, ...ending].join('\n\n')}\n`;
}

export function renderCoverageJson({ unused, ...coverage }: Audit): string {
  const unusedColumns = unused.flatMap(({ id, columns }) => columns.map((field) => ({ dataset: id, field })));
  return versionedJson({ ...coverage, unusedColumns });
}

function describeCover(coverage: Audit, inferred: Policy['inferred']): string[] {
  const kinds = groupBy(coverage.outsideReaders, ({ kind }) => KIND_NAMES[kind]);
  const consumers = [...kinds].map(([kind, all]) => count(all.length, kind));
  return [
    `Contracts cover ${coverage.contractedModels} of ${count(coverage.models, 'model')}`,
    `The others are ${INFERRED_EFFECTS[inferred]}.`,
    `All columns are known for ${count(coverage.modelsWithKnownColumns, 'model')}.`,
    `Columns can be traced through ${coverage.tracedModels} of the ${count(coverage.modelsWithParents, 'model')} that read another table.`,
    ...(consumers.length > 0 ? [`Consumers found outside dbt: ${consumers.join(', ')}.`] : []),
  ];
}

function listSections(coverage: Audit): AuditSection[] {
  const gaps: [title: string, advice: string, lines: string[]][] = [
    [
      'Columns that a consumer names and its model does not give',
      'These consumers are broken already. Remove the field, or bring the column back.',
      coverage.brokenReaders.map(
        (it) => `${KIND_NAMES[it.kind]} ${it.name} names ${it.model}.${it.column}${evidenceText(it)}`,
      ),
    ],
    [
      'Models whose SQL cannot be traced',
      'The gate cannot tell which columns they use.',
      coverage.untracedModels.map(({ name, reason }) => `${name} (${reason})`),
    ],
    [
      'Public or exposed models with no contract',
      'Only their known consumers are protected. `contract-gate scaffold MODEL` drafts a contract.',
      coverage.modelsWithoutContract.map(({ name, because }) => `${name} (${because})`),
    ],
    [
      'Consumers and contracts with no owner',
      'Anyone with write access could answer for them. Set `meta.owner`, or cover them in CODEOWNERS.',
      coverage.consumersWithoutOwner.map(({ name }) => name),
    ],
    [
      'Owners that are no GitHub user or team',
      'They are skipped. Map them under `aliases` in the config.',
      coverage.unmappedOwners,
    ],
    [
      'Teams with no roster',
      'Their answers cannot count. List their members under `teams` in the config, or give an `org-token`.',
      coverage.teamsWithoutRoster,
    ],
  ];
  return [
    describeDeprecations(coverage.deprecations),
    ...gaps.map(([title, advice, lines]) => ({ title, advice, items: lines.map((line) => [line]) })),
    describeUnused(coverage.unused, coverage.models - coverage.modelsWithKnownColumns),
  ];
}
