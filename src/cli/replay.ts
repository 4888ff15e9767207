import path from 'node:path';
import { listMerges, type Period } from '../engine/merges.js';
import { replayMerges } from '../engine/replay.js';
import { renderHistoryJson } from '../report/history.js';
import { renderHistoryMarkdown } from '../report/markdown/history.js';
import { renderHistoryText } from '../report/terminal-history.js';
import { withScratch } from '../sources/scratch.js';
import { InputError } from '../support/error.js';
import { tryGit } from '../support/git.js';
import {
  choice,
  CONSUMER_FLAGS,
  DBT_FLAGS,
  PLACE_FLAGS,
  readDay,
  readFlags,
  readToday,
  type Command,
  type Flags,
} from './command.js';
import { printProgress, printStatus, REPORT_FORMATS, terminalPaint } from './output.js';
import { openRepository, resolveRef } from './repository.js';

const USUAL_MERGES = 50;
const MANIFEST_FLAGS = ['base-manifest', 'head-manifest'] as const;
const RENDERERS = { text: renderHistoryText, json: renderHistoryJson, markdown: renderHistoryMarkdown };

export const replay: Command = {
  name: 'replay',
  summary: "Show what the gate would have said of a branch's past merges",
  operands: [],
  flags: [
    'last',
    'since',
    'ref',
    ...MANIFEST_FLAGS,
    ...CONSUMER_FLAGS,
    ...PLACE_FLAGS,
    ...DBT_FLAGS,
    'format',
    'today',
  ],
  formats: REPORT_FORMATS,
  examples: ['replay --last 30', 'replay --ref main --since 2026-01-01 --format markdown'],
  exitCodes: 'Exit codes: 0 whatever the verdicts, 2 is an error, or no merge of several could be judged.',

  async run(flags) {
    const format = choice('format', flags.format, REPORT_FORMATS) ?? 'text';
    const period = readPeriod(flags);
    const today = flags.today && readToday(flags);
    const fixed = MANIFEST_FLAGS.find((name) => flags[name] && !/^git:/i.test(flags[name]));
    if (fixed) {
      const nextStep = 'Leave it out, or give `git:PATH` if each commit has its manifest.';
      throw new InputError(`--${fixed}`, 'one manifest cannot stand for every commit', nextStep);
    }
    const { root, projectDir, settings } = openRepository(flags);
    const ref = flags.ref ?? tryGit(root, ['symbolic-ref', '--quiet', '--short', 'HEAD']) ?? 'HEAD';
    const merges = listMerges(root, resolveRef(root, flags.ref ?? 'HEAD', '--ref'), period);
    const isShallow = tryGit(root, ['rev-parse', '--is-shallow-repository']) === 'true';
    const deepen = 'Run `git fetch --unshallow`.';
    if (merges.length === 0) {
      const problem = `it has no merge to judge${period.since ? ` since ${period.since}` : ''}`;
      throw new InputError(
        ref,
        problem,
        isShallow ? deepen : 'Name another branch with --ref, or an earlier day.',
      );
    }
    if (isShallow && merges.length !== period.last)
      printProgress(`This clone is shallow, so older merges may be missing. ${deepen}`);
    settings.notes.forEach(printProgress);

    const judged = await withScratch((scratch) => {
      const given = readFlags(flags);
      // With no cache, a commit is still parsed only once.
      const cache = given.dbt.cache ?? { folder: path.join(scratch, 'cache'), isExactOnly: true };
      const request = { ...given, projectDir, dbt: { ...given.dbt, cache } };
      return replayMerges(merges, {
        request,
        settings,
        today,
        workspace: { root, scratch, progress: printStatus },
      });
    }).finally(() => printStatus(''));
    process.stdout.write(RENDERERS[format]({ ref, merges: judged.reverse() }, terminalPaint()));
    return judged.length > 1 && judged.every(({ error }) => error) ? 2 : 0;
  },
};

function readPeriod({ last, since }: Flags): Period {
  if (since === undefined) {
    if (last === undefined || /^[1-9]\d{0,5}$/.test(last)) return { last: Number(last ?? USUAL_MERGES) };
    throw new InputError('--last', `"${last}" is no number of merges`, 'Give one such as 30.');
  }
  if (last !== undefined) throw new InputError('--since', 'it cannot go with --last', 'Give one of them.');
  return { since: readDay('since', since) };
}
