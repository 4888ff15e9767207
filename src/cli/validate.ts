import { setFlagsFromString } from 'node:v8';
import { quoteAll } from '../model/text.js';
import { isStandardOutput, openInput, openOutput, type Output } from '../payloads/files.js';
import { replayBatches } from '../payloads/quarantine.js';
import { readBatches } from '../payloads/records/read.js';
import { routeRecords, type Tally } from '../payloads/route.js';
import { openValidator, type Validator } from '../payloads/validator.js';
import { versionedJson } from '../report/json.js';
import { describeProgress, renderValidation, summarizeValidation } from '../report/validation.js';
import { painter } from '../report/terminal.js';
import { readContractFile } from '../schemas/files/compare.js';
import { readRelation, type ReadContract } from '../schemas/files/read.js';
import { InputError } from '../support/error.js';
import { choice, type Command, type Flags } from './command.js';
import { printStatus, terminalPaint } from './output.js';

const FORMATS = ['text', 'json'] as const;
const RECORDS_FILE = /\.(csv|tsv|jsonl|ndjson)$/i;
const PROGRESS_MILLISECONDS = 500;

export const validate: Command = {
  name: 'validate',
  summary: 'Check records (JSON lines or CSV) against an Avro, JSON Schema or ODCS contract',
  operands: ['CONTRACT', '[FILE]'],
  flags: ['accepted', 'quarantine', 'max-violation-rate', 'allow-empty', 'replay', 'table', 'format'],
  formats: FORMATS,
  examples: [
    'validate order.avsc orders.jsonl',
    'validate orders.odcs.yaml orders.csv --accepted good.csv --quarantine bad.jsonl --max-violation-rate 1%',
    'validate orders.odcs.yaml bad.jsonl --replay --accepted recovered.csv --quarantine still-bad.jsonl',
  ],
  exitCodes: 'Exit codes: 0 passes, 1 is a violation rate above the limit or no records, 2 is an error.',

  async run(flags, [contractFile = '', file = '-']) {
    const format = choice('format', flags.format, FORMATS);
    const limit = readRate(flags['max-violation-rate'] ?? '0');
    const piped = [flags.accepted, flags.quarantine].filter(isStandardOutput).length;
    if (piped > 1)
      throw new InputError('validate', 'both outputs are standard output', 'Name a file for one.');
    if (file === '-' && process.stdin.isTTY)
      throw new InputError('validate', 'it was given no records', 'Name a file of them, or pipe them in.');
    if (RECORDS_FILE.test(contractFile))
      throw new InputError(
        contractFile,
        'it holds records',
        'Name the contract first, and then the records.',
      );
    const validator = await openValidator(
      chooseTable(readContractFile(contractFile), flags.table, contractFile),
    );
    const summaryOutput = piped ? undefined : openOutput('-', 'the summary', []);
    const tally = await routeFile(file, validator, flags, summaryOutput);
    // A clean batch leaves an empty quarantine file.
    const mayBeEmpty = Boolean(flags['allow-empty'] ?? flags.replay);
    const summary = summarizeValidation(tally, validator, limit, mayBeEmpty);
    const text =
      format === 'json'
        ? versionedJson(summary)
        : renderValidation(summary, flags.quarantine, piped ? painter(false) : terminalPaint());
    if (summaryOutput) await summaryOutput.write(text);
    else process.stderr.write(text);
    return summary.verdict === 'pass' ? 0 : 1;
  },
};

async function routeFile(file: string, validator: Validator, flags: Flags, summary?: Output): Promise<Tally> {
  // V8 would otherwise keep enlarging its space for new objects, although none outlives its batch.
  setFlagsFromString('--semi-space-growth-factor=1');
  const input = openInput(file);
  const opened = summary ? [summary] : [];
  const open = (name: 'accepted' | 'quarantine'): Output | undefined => {
    const output =
      flags[name] === undefined ? undefined : openOutput(flags[name], `--${name}`, [input, ...opened]);
    if (output) opened.push(output);
    return output;
  };
  const progress = openProgress();
  try {
    const outputs = { quarantine: open('quarantine'), accepted: open('accepted') };
    const batches = (flags.replay ? replayBatches : readBatches)(input, validator.schema);
    const tally = await routeRecords(batches, validator, outputs, progress.show);
    for (const output of opened) output.close();
    return tally;
  } catch (error) {
    for (const output of opened) output.abandon();
    throw error;
  } finally {
    progress.clear();
  }
}

/** One line that rewrites itself, and only on a terminal. */
function openProgress(): { show: (tally: Tally) => void; clear: () => void } {
  let [shownAt, isShown] = [performance.now(), false];
  return {
    show(tally) {
      if (performance.now() - shownAt < PROGRESS_MILLISECONDS) return;
      [shownAt, isShown] = [performance.now(), true];
      printStatus(describeProgress(tally));
    },
    clear: () => void (isShown && printStatus('')),
  };
}

/** A bare `1` is refused, because it could mean 1% or all. */
function readRate(given: string): number {
  const [, number, percent] = /^(\d+\.?\d*|\.\d+) ?(%)?$/.exec(given.trim()) ?? [];
  const rate = Number(percent ? `${number ?? ''}e-2` : number);
  if (rate < 1 || (percent && rate === 1)) return rate;
  throw new InputError(
    '--max-violation-rate',
    `"${given}" is not clear as a rate`,
    'Write a percentage from 0% to 100%, or a fraction below 1 such as 0.01.',
  );
}

function chooseTable(contracts: ReadContract[], wanted: string | undefined, file: string): ReadContract {
  const isWanted = (it: ReadContract): boolean =>
    [it.name, it.fullName, readRelation(it).name].some(
      (name) => name.toLowerCase() === wanted?.toLowerCase(),
    );
  const [chosen, other] = wanted === undefined ? contracts : contracts.filter(isWanted);
  if (chosen && !other) return chosen;
  throw new InputError(
    file,
    wanted === undefined ? `it has ${contracts.length} tables` : `it has no one table named "${wanted}"`,
    `Choose one with --table. It has ${quoteAll(contracts.map(({ name }) => name))}.`,
  );
}
