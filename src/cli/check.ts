import { analyze } from '../engine/analyze.js';
import type { Comparison, Request } from '../engine/request.js';
import { unansweredReport } from '../engine/unanswered.js';
import { withScratch } from '../sources/scratch.js';
import { InputError } from '../support/error.js';
import {
  choice,
  PLACE_FLAGS,
  CONSUMER_FLAGS,
  DBT_FLAGS,
  readFlags,
  readToday,
  type Command,
  type FlagName,
  type Flags,
} from './command.js';
import { printProgress, printReport, REPORT_EXIT_CODES, REPORT_FORMATS } from './output.js';
import { openRepository, type Repository } from './repository.js';

const SIDE_FLAGS: FlagName[] = ['base-ref', 'base-manifest', 'head-manifest'];

export const check: Command = {
  name: 'check',
  summary: 'Compare your branch with its base, and show what would fail and who would be asked',
  operands: [],
  flags: [...SIDE_FLAGS, ...CONSUMER_FLAGS, ...PLACE_FLAGS, ...DBT_FLAGS, 'format', 'today'],
  formats: REPORT_FORMATS,
  examples: [
    'check --base-ref main',
    'check --base-manifest prod/manifest.json --head-manifest target/manifest.json',
    'check --base-ref main --project-dir transform --format json',
  ],

  exitCodes: REPORT_EXIT_CODES,
  async run(flags) {
    const format = choice('format', flags.format, REPORT_FORMATS);
    return withComparison('check', flags, async (request, comparison, { settings, root }) =>
      printReport(unansweredReport(await analyze(request, comparison), settings), format, root),
    );
  },
};

/** For the commands that compare the checkout with its base. */
export function withComparison<Result>(
  command: string,
  flags: Flags,
  work: (request: Request, comparison: Comparison, repository: Repository) => Promise<Result>,
): Promise<Result> {
  const [today, baseRef] = [readToday(flags), flags['base-ref']];
  if (!baseRef && !flags['base-manifest'])
    throw new InputError(
      command,
      'there is no base to compare with',
      'Give --base-ref main, or --base-manifest.',
    );
  const repository = openRepository(flags);
  const { root, base, head, baseCommit, projectDir, settings } = repository;
  const request = { ...readFlags(flags), projectDir };
  return withScratch((scratch) => {
    const workspace = { root, scratch, baseCommit, progress: printProgress };
    return work(request, { workspace, base, head, baseRef, config: settings.config, today }, repository);
  });
}
