import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import type { Workspace } from '../../sources/source.js';
import { childEnvironment } from '../../support/environment.js';
import { InputError, messageOf } from '../../support/error.js';

const KEPT_LINES = 200;
export const SHOWN_LINES = 15;

export interface DbtSettings {
  command: string;
  /** For the placeholder profile; found out when not given. */
  adapter?: string;
  /** Commands that install dbt, run only when it is needed. */
  install?: string[];
}

interface Run {
  succeeded: boolean;
  /** The last lines that it printed, without dbt's warnings. */
  output: string[];
}

interface RunOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  onLine?: (line: string) => void;
}

/** One of dbt's settings in our environment. From dbt 1.11, `DBT_ENGINE_NAME` outranks `DBT_NAME`. */
export function dbtVariable(name: string): string | undefined {
  return [`DBT_ENGINE_${name}`, `DBT_${name}`].map((each) => process.env[each]).find(Boolean);
}

export function runDbt(command: string, args: string[], options: RunOptions): Promise<Run> {
  const outranking = Object.keys(options.env ?? {}).map((name) => name.replace('DBT_', 'DBT_ENGINE_'));
  const env = { ...Object.fromEntries(outranking.map((name) => [name, undefined])), ...options.env };
  const nextStep =
    'Install dbt with your adapter (`pip install dbt-snowflake`), set `dbt-command`, or give both manifests.';
  return run([...commandWords(command), ...args], { ...options, env }, nextStep);
}

export async function installDbt(
  { install = [] }: DbtSettings,
  { root, progress }: Workspace,
): Promise<void> {
  const nextStep =
    'Correct `install-command`, which takes one command to a line and no shell syntax. If the fault was temporary, run the job again.';
  for (const words of install.map(commandWords)) {
    progress('Installing dbt');
    const { succeeded, output } = await run(words, { cwd: root }, nextStep);
    if (!succeeded) {
      const details = [nextStep, ...output.slice(-SHOWN_LINES)].join('\n');
      throw new InputError(words[0] ?? '', 'it could not install dbt', details);
    }
  }
}

/** No shell reads a command. It may have words of its own, as in `uv run dbt`. */
export function commandWords(command: string): string[] {
  if (fs.existsSync(command)) return [command];
  return (command.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));
}

async function run(
  [program = 'dbt', ...args]: string[],
  options: RunOptions,
  nextStep: string,
): Promise<Run> {
  // It runs in the project's folder, but its path was written for the current one.
  const child = spawn(/[/\\]/.test(program) ? path.resolve(program) : program, args, {
    cwd: options.cwd,
    env: { ...childEnvironment(), ...options.env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    let isInWarning = false;
    createInterface({ input }).on('line', (raw) => {
      const stamped = stripVTControlCharacters(raw);
      const line = stamped.replace(/^\d\d:\d\d:\d\d {2}/, '');
      // Only the first line of each of dbt's messages has the time, and that is enough to show progress.
      const startsMessage = line !== stamped;
      // Warnings would bury the error, and some name `profiles.yml` though it is not at fault.
      if (startsMessage) isInWarning = line.startsWith('[WARNING]');
      if (isInWarning || line.trim() === '') return;
      if (startsMessage) options.onLine?.(line);
      if (output.push(line) > KEPT_LINES) output.shift();
    });
  }
  try {
    const [code] = (await once(child, 'close')) as [number | null];
    return { succeeded: code === 0, output };
  } catch (error) {
    throw new InputError(program, `it could not be started (${messageOf(error)})`, nextStep);
  }
}
