import os from 'node:os';
import path from 'node:path';
import { requestFrom, type Request } from '../engine/request.js';
import { readDate } from '../model/date.js';
import { InputError } from '../support/error.js';

export const FLAGS = {
  'base-ref': {
    value: 'REF',
    help: 'The branch or commit to compare with; config and CODEOWNERS are read there',
  },
  'base-manifest': { value: 'F', help: 'The manifest before the change (default: built from --base-ref)' },
  'head-manifest': { value: 'F', help: 'The manifest after it (default: built from your files)' },
  last: { value: 'N', help: 'How many merges to judge (default: 50)' },
  since: { value: 'YYYY-MM-DD', help: 'Judge the merges from this day on' },
  ref: { value: 'BRANCH', help: 'The branch whose merges are judged (default: the one that is checked out)' },
  manifest: { value: 'F', help: "The project's manifest (default: its target/manifest.json)" },
  'consumer-manifest': { value: 'F', help: 'Another dbt project that reads this one', isRepeatable: true },
  openlineage: { value: 'F', help: 'OpenLineage run events, whose jobs are consumers', isRepeatable: true },
  'consumer-dir': {
    value: 'DIR',
    help: "Another repository's checkout, whose files are consumers",
    isRepeatable: true,
  },
  'query-log': {
    value: 'F',
    help: "The warehouse's query history, whose users are consumers",
    isRepeatable: true,
  },
  catalog: { value: 'F', help: 'A catalog.json, which tells the columns of tables that declare none' },
  root: { value: 'DIR', help: "The repository's root (default: git's, else the current folder)" },
  'project-dir': {
    value: 'DIR',
    help: "The dbt project's folder within the root (default: the only one there)",
  },
  config: { value: 'F', help: 'The config file (default: .github/contract-gate.yml)' },
  'dbt-command': { value: 'CMD', help: 'What to run in place of dbt' },
  adapter: { value: 'NAME', help: 'The dbt adapter, where it cannot be found out' },
  rename: { value: 'MODEL.OLD=NEW', help: 'A rename that cannot be proved from the SQL', isRepeatable: true },
  through: { help: 'Plain copies of the column take the new name too, down to the next contract' },
  diff: { help: 'Write nothing, and print a patch' },
  'cache-dir': { value: 'DIR', help: "Where dbt's parses are kept (default: in your cache folder)" },
  'no-cache': { help: 'Have dbt parse everything, and keep nothing' },
  compatibility: {
    value: 'MODE',
    help: "backward, forward or full (default: the contract's own, else full)",
  },
  forks: { help: 'Write the two workflows that pull requests from forks, and Enterprise Server, need' },
  all: { help: 'Every model of the project' },
  accepted: { value: 'F', help: 'A new file for the records that fit the contract; - is standard output' },
  quarantine: { value: 'F', help: 'A new file for the refused records, each with its errors' },
  'max-violation-rate': {
    value: 'RATE',
    help: 'The share of refused records that still passes, such as 1% (default: 0)',
  },
  'allow-empty': { help: 'Pass an input that has no records' },
  replay: { help: 'FILE is a quarantine file: check its records again' },
  table: { value: 'NAME', help: 'Which table, where the contract has several' },
  format: { value: 'FORMAT', help: 'How to print the result' },
  today: { value: 'YYYY-MM-DD', help: 'The day against which deprecation dates are judged' },
} as const;

export type FlagName = keyof typeof FLAGS;

export const CONSUMER_FLAGS: FlagName[] = [
  'consumer-manifest',
  'consumer-dir',
  'query-log',
  'openlineage',
  'catalog',
];
export const DBT_FLAGS: FlagName[] = ['dbt-command', 'adapter', 'cache-dir', 'no-cache'];
export const PLACE_FLAGS: FlagName[] = ['root', 'project-dir', 'config'];

export type Flags = {
  [Name in FlagName]?: FlagValue<(typeof FLAGS)[Name]>;
};

/** A flag with no `value` is a switch. */
type FlagValue<Flag> = Flag extends { isRepeatable: true }
  ? string[]
  : Flag extends { value: string }
    ? string
    : boolean;

export interface Command {
  name: string;
  summary: string;
  /** As the help shows them: `[FILE]` may be left out, and `[MODEL...]` may be given any number of times. */
  operands: string[];
  flags: FlagName[];
  /** The values of --format; the first is the default. */
  formats?: readonly string[];
  examples: string[];
  /** For the help. */
  exitCodes?: string;
  /** Gives the exit code. */
  run(flags: Flags, operands: string[]): Promise<number> | number;
}

export function choice<Word extends string>(
  flag: FlagName,
  given: string | undefined,
  words: readonly Word[],
): Word | undefined {
  const word = words.find((each) => each === given?.toLowerCase());
  if (given !== undefined && !word) {
    throw new InputError(`--${flag}`, `"${given}" is not known`, `Use one of ${words.join(', ')}.`);
  }
  return word;
}

export function readToday(flags: Flags): string {
  return readDay('today', flags.today ?? new Date());
}

export function readDay(flag: FlagName, given: string | Date): string {
  const { day, problem } = readDate(given);
  if (day !== undefined) return day;
  throw new InputError(`--${flag}`, `"${String(given)}" ${problem}`, 'Write it as YYYY-MM-DD.');
}

/** Tokens come from the environment, where a shell's history and process lists do not show them. */
export function readFlags(flags: Flags): Request {
  const request = requestFrom({
    values: (name) => [flags[name] ?? []].flat(),
    token: (name) => process.env[`CONTRACT_GATE_${name.toUpperCase().replaceAll('-', '_')}`],
  });
  const folder = path.resolve(flags['cache-dir'] ?? path.join(findCacheHome(), 'contract-gate'));
  return { ...request, dbt: { ...request.dbt, cache: flags['no-cache'] ? undefined : { folder } } };
}

function findCacheHome(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const given = [XDG_CACHE_HOME, LOCALAPPDATA].find((folder) => folder && path.isAbsolute(folder));
  return given ?? path.join(os.homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
}
