import type { Settings } from '../config/settings.js';
import type { Project } from '../model/project.js';
import { measureCoverage, type Coverage } from '../owners/coverage.js';
import { createDirectory } from '../owners/directory.js';
import { renderCoverageJson, renderCoverageText } from '../report/coverage.js';
import { choice, PLACE_FLAGS, readToday, type Command } from './command.js';
import { printProgress, terminalPaint } from './output.js';
import { loadProject } from './project.js';
import { openRepository } from './repository.js';
import { withWorkspace } from './workspace.js';

const FORMATS = ['text', 'json'] as const;

export const audit: Command = {
  name: 'audit',
  summary: 'Show what the gate would not cover: missing contracts, owners and rosters',
  operands: [],
  flags: ['manifest', ...PLACE_FLAGS, 'format', 'today'],
  formats: FORMATS,
  examples: ['audit', 'audit --manifest prod/manifest.json --format json'],

  async run(flags) {
    const format = choice('format', flags.format, FORMATS);
    const today = readToday(flags);
    const repository = openRepository(flags);
    const coverage = await withWorkspace(repository, async (...workspace) => {
      return auditProject(await loadProject(flags, repository, ...workspace), repository.settings, today);
    });
    repository.settings.notes.forEach(printProgress);
    process.stdout.write(
      format === 'json' ? renderCoverageJson(coverage) : renderCoverageText(coverage, terminalPaint()),
    );
    return 0;
  },
};

export function auditProject(project: Project, { config, codeowners }: Settings, today: string): Coverage {
  return measureCoverage({
    project,
    declared: config.consumers,
    directory: createDirectory(config, codeowners),
    configuredTeams: [...config.fallbackOwners, ...config.overrideBy],
    roster: config.teams,
    today,
  });
}
