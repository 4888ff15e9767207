/** What can change a manifest, apart from the project's files: dbt itself, the profile and the variables. */
import { hash, scryptSync } from 'node:crypto';
import fs from 'node:fs';
import { unlessFailing } from '../../support/error.js';
import { childEnvironment } from '../../support/environment.js';
import type { Variable } from '../../support/redact.js';
import { readEnvFiles } from '../build/env-files.js';
import { commandWords, runDbt, type DbtSettings } from '../build/process.js';
import { type Reads } from './store.js';

const LARGEST_SCRIPT = 2 ** 20;
/** We set these for each run, or read the file that they lead to. */
const ONLY_A_PLACE = /^DBT_(ENGINE_)?(PROFILES_DIR|PROJECT_DIR|LOG_PATH|TARGET_PATH)$/;

export interface DbtIdentity {
  /** Of the command, the scripts that it names, and the versions of dbt and its adapters. */
  digest: string;
  /** For dbt Core 1.x. Other kinds of dbt get no shortcut. */
  minorVersion?: number;
}

/** Nothing if dbt does not say which version it is. */
export async function identifyDbt(dbt: DbtSettings, cwd: string): Promise<DbtIdentity | undefined> {
  const { succeeded, output } = await runDbt(dbt, ['--version'], { cwd });
  // A variable's name stands in place of its value in what dbt printed.
  const printed = output.join('\n').replace(/\$(\w+)/g, (whole, name: string) => process.env[name] ?? whole);
  const versions = printed
    .split('\n')
    .filter((line) => /\d\.\d/.test(line) && !/\blatest\b/.test(line))
    .map((line) => line.replace(/(?<=\d\S*) +- .*/, ''));
  if (!succeeded || versions.length === 0 || dbt.command.includes('--profiles-dir')) return undefined;
  const scripts = commandWords(dbt.command).map((word) =>
    unlessFailing(() => fs.statSync(word).size < LARGEST_SCRIPT && hash('sha256', fs.readFileSync(word))),
  );
  const [, minor] = /installed: 1\.(\d+)/.exec(printed) ?? [];
  return {
    digest: hash('sha256', JSON.stringify([dbt.command, scripts, versions])),
    minorVersion: minor === undefined ? undefined : Number(minor),
  };
}

/** Those that are set, of the variables that dbt may read: its own, and those that the project names. */
export function listReadVariables({ variables, anyVariable }: Reads, cwd: string): Variable[] {
  const names = new Set(variables.map((name) => name.toUpperCase()));
  const isRead = (name: string): boolean =>
    names.has(name.toUpperCase()) || (!ONLY_A_PLACE.test(name) && (anyVariable || name.startsWith('DBT_')));
  const inherited = Object.entries(childEnvironment()).sort(([a], [b]) => (a < b ? -1 : 1));
  const loaded = readEnvFiles(cwd);
  // A `.env` file can build one value out of another.
  const isComposed = loaded.some(([name, value]) => isRead(name) && value?.includes('$'));
  return [...loaded, ...inherited].filter(([name]) => isComposed || isRead(name));
}

/** Slow to compute, so that a password in the profile or a variable cannot be guessed from it. */
export function hashValues(reads: Reads, cwd: string, profile: string, salt: string): string {
  const now = new Date();
  const days = reads.clock && [now.toISOString().slice(0, 10), now.toDateString()];
  return scryptSync(JSON.stringify([profile, listReadVariables(reads, cwd), days]), salt, 16).toString('hex');
}
