import { expect, test } from 'vitest';
import { renderCoverageMarkdown, renderCoverageText } from '../../src/report/coverage.js';
import { painter } from '../../src/report/terminal.js';
import { buildAnalysis, mistyped } from '../gate/analysis.js';

test('an audit lists two tests that fail at one line as one place', () => {
  const { failures = [] } = buildAnalysis(['unique', 'not_null'].map((node) => mistyped('amuont', { node })));
  const audit = {
    ...{ models: 1, contractedModels: 0, modelsWithKnownColumns: 1, modelsWithParents: 0, tracedModels: 0 },
    ...{ modelsWithoutContract: [], consumersWithoutOwner: [], unmappedOwners: [], teamsWithoutRoster: [] },
    ...{ untracedModels: [], outsideReaders: [], brokenReaders: [], unused: [] },
    ...{ overdueDeprecations: [], deprecations: [], failures },
  };
  const text = renderCoverageText(audit, 'breaking', painter(false), String);
  for (const shown of [text, renderCoverageMarkdown(audit, 'breaking')]) {
    expect(shown).toContain('would fail on: 1');
    expect(shown.match(/has no column/g)).toHaveLength(1);
  }
});
