import type { Settings } from '../config/settings.js';
import { findAllFailures } from '../dbt/failures/find.js';
import { openAnalyzer } from '../engine/sides.js';
import { auditConsumers } from '../impact/broken.js';
import { builtTables } from '../impact/reachable.js';
import { doubtFinder, measureReadability } from '../impact/readability.js';
import { unusedColumnFinder } from '../impact/unused.js';
import type { Node, Project } from '../model/project.js';
import { measureCoverage, type Coverage } from '../owners/coverage.js';
import { findDeprecations } from '../owners/deprecations.js';
import { createDirectory } from '../owners/directory.js';
import { renderCoverageJson, renderCoverageMarkdown, renderCoverageText } from '../report/coverage.js';
import { judgeFailures } from '../rules/failures.js';
import { choice, CONSUMER_FLAGS, PLACE_FLAGS, readToday, type Command } from './command.js';
import { fromCurrentFolder, printProgress, REPORT_FORMATS, terminalPaint } from './output.js';
import { withProject } from './project.js';
import { loadConsumers } from './consumers.js';
import { openRepository } from './repository.js';

export const audit: Command = {
  name: 'audit',
  summary: 'Show what is broken already, what the gate would not cover, and which columns could go',
  operands: [],
  flags: ['manifest', ...CONSUMER_FLAGS, ...PLACE_FLAGS, 'format', 'today'],
  formats: REPORT_FORMATS,
  examples: ['audit', 'audit --manifest prod/manifest.json --format json'],
  exitCodes: 'Exit codes: 0 whatever it finds, 2 is an error.',

  async run(flags) {
    const format = choice('format', flags.format, REPORT_FORMATS);
    const today = readToday(flags);
    const repository = openRepository(flags);
    const { config, codeowners } = repository.settings;
    const coverage = await withProject(flags, repository, async (run) => {
      const { project, onEnd } = run;
      const analyzer = openAnalyzer(project, onEnd, true);
      const { world, notes } = await loadConsumers(analyzer, builtTables, run);
      notes.forEach(printProgress);
      const { consumers, brokenReaders } = auditConsumers(world);
      const findDoubt = doubtFinder(analyzer);
      const unused = unusedColumnFinder(world);
      const failures = findAllFailures(analyzer, (node) => {
        findDoubt(node);
        unused.visit(node);
      });
      return {
        ...auditProject(project, repository.settings, today, consumers),
        ...measureReadability(analyzer, findDoubt),
        failures: judgeFailures(failures, config, project),
        outsideReaders: consumers.map(({ id, kind, name }) => ({ id, kind, name })),
        brokenReaders,
        deprecations: findDeprecations(world, createDirectory(config, codeowners), today),
        unused: unused.list(),
      };
    });
    repository.settings.notes.forEach(printProgress);
    const renderers = {
      text: () =>
        renderCoverageText(coverage, config.inferred, terminalPaint(), fromCurrentFolder(repository.root)),
      json: () => renderCoverageJson(coverage),
      markdown: () => renderCoverageMarkdown(coverage, config.inferred),
    };
    process.stdout.write(renderers[format ?? 'text']());
    return 0;
  },
};

export function auditProject(
  project: Project,
  { config, codeowners }: Settings,
  today: string,
  consumers: Node[] = [],
): Coverage {
  return measureCoverage({
    project,
    outside: [...config.consumers.nodes.values(), ...consumers],
    directory: createDirectory(config, codeowners),
    configuredTeams: [...config.fallbackOwners, ...config.overrideBy],
    roster: config.teams,
    today,
    holdsInferred: config.inferred === 'breaking',
  });
}
