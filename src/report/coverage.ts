import type { Coverage } from '../owners/coverage.js';
import { plain } from './escape.js';
import { versionedJson } from './json.js';
import type { Paint } from './terminal.js';
import { count, listFirst } from './words.js';

const MOST_LINES = 20;

export function renderCoverageText(coverage: Coverage, paint: Paint): string {
  const gaps: [title: string, advice: string, lines: string[]][] = [
    [
      'Public or exposed models with no contract',
      'The gate does not judge their columns. Set `contract: {enforced: true}`.',
      coverage.modelsWithoutContract.map(({ name, because }) => `${name} (${because})`),
    ],
    [
      'Consumers and contracts with no owner',
      'Anyone with write access could answer for them. Set `meta.owner`, or cover them in CODEOWNERS.',
      coverage.consumersWithoutOwner.map(({ name }) => name),
    ],
    [
      'Owners that are no GitHub user or team',
      'They are passed over. Map them under `aliases` in the config.',
      coverage.unmappedOwners,
    ],
    [
      'Teams with no roster',
      'Their answers cannot count. List their members under `teams` in the config, or give an `org-token`.',
      coverage.teamsWithoutRoster,
    ],
    [
      'Overdue deprecations',
      'Remove them, or move the date.',
      coverage.overdueDeprecations.map(
        ({ name, field, date }) => `${name}${field ? `.${field}` : ''} (${date})`,
      ),
    ],
  ];
  const sections = gaps.map(([title, advice, lines]) => {
    if (lines.length === 0) return paint('green', `${title}: none`);
    const shown = listFirst(lines, MOST_LINES, plain, 'more (--format json lists all)');
    return [
      paint('yellow', `${title}: ${lines.length}`),
      ...[paint('dim', advice), ...shown].map((line) => `  ${line}`),
    ].join('\n');
  });
  const title = `Contracts cover ${coverage.contractedModels} of ${count(coverage.models, 'model')}`;
  return `${[paint('bold', title), ...sections].join('\n\n')}\n`;
}

export function renderCoverageJson(coverage: Coverage): string {
  return versionedJson(coverage);
}
