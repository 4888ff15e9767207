import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { isatty } from 'node:tty';
import { repositoryPath, type Workspace } from '../../sources/source.js';
import { childEnvironment } from '../../support/environment.js';
import { InputError, errorMessage, unlessFailing } from '../../support/error.js';
import type { Tree } from '../../support/tree.js';
import type { CacheSettings } from '../cache/parse-cache.js';
import { collectLines, type Printed } from './output.js';

export const SHOWN_LINES = 15;
const GRACE_MS = 2000;

export interface DbtSettings {
  command: string;
  /** For the placeholder profile; found out when not given. */
  adapter?: string;
  /** Commands that install dbt, run only when it is needed. */
  install?: string[];
  /** Where parses are kept for later runs. */
  cache?: CacheSettings;
  /** Stops whatever is running. */
  stop?: AbortSignal;
}

interface Run extends Printed {
  succeeded: boolean;
}

interface RunOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  onLine?: (line: string) => void;
  stop?: AbortSignal;
}

/** One of dbt's settings in our environment. From dbt 1.11, `DBT_ENGINE_NAME` outranks `DBT_NAME`. */
export function dbtVariable(name: string): string | undefined {
  return [`DBT_ENGINE_${name}`, `DBT_${name}`].map((each) => process.env[each]).find(Boolean);
}

export function runDbt({ command, stop }: DbtSettings, args: string[], options: RunOptions): Promise<Run> {
  const outranking = Object.keys(options.env ?? {}).map((name) => name.replace('DBT_', 'DBT_ENGINE_'));
  const env = { ...Object.fromEntries(outranking.map((name) => [name, undefined])), ...options.env };
  const nextStep =
    'Install dbt with your adapter (`pip install dbt-snowflake`), set `dbt-command`, or give both manifests.';
  return run([...commandWords(command), ...args], { ...options, env, stop }, nextStep);
}

export async function installDbt(
  { install = [], stop }: DbtSettings,
  { root, progress }: Workspace,
): Promise<void> {
  const nextStep =
    'Correct `install-command`, which takes one command to a line and no shell syntax. If the fault was temporary, run the job again.';
  for (const words of install.map(commandWords)) {
    progress('Installing dbt');
    const { succeeded, output } = await run(words, { cwd: root, stop }, nextStep);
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

/** A script of the repository's own that starts dbt may read anything. */
export function namesScript(command: string, root: string, tree: Tree): boolean {
  return commandWords(command)
    .filter((word) => fs.existsSync(word))
    .map((word) => repositoryPath(path.relative(root, path.resolve(word))))
    .some((file) => !file.startsWith('../') && tree.list().includes(file));
}

async function run(
  [program = 'dbt', ...args]: string[],
  options: RunOptions,
  nextStep: string,
): Promise<Run> {
  const { cwd, stop } = options;
  stop?.throwIfAborted();
  // In a group of its own, it can be stopped with all that it starts. At a terminal, Ctrl-C reaches them all
  // already, and git may need that terminal to ask for a passphrase.
  const isGroup = process.platform !== 'win32' && !isatty(0);
  // It runs in the project's folder, but its path was written for the current one.
  const child = spawn(/[/\\]/.test(program) ? path.resolve(program) : program, args, {
    cwd,
    env: { ...childEnvironment(), ...options.env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: isGroup,
  });
  const printed = collectLines([child.stdout, child.stderr], cwd, options.onLine);
  const end = (): void => endChild(child, isGroup);
  stop?.addEventListener('abort', end);
  try {
    const [code] = (await once(child, 'close')) as [number | null];
    return { succeeded: code === 0, ...printed };
  } catch (error) {
    throw new InputError(program, `it could not be started (${errorMessage(error)})`, nextStep);
  } finally {
    stop?.removeEventListener('abort', end);
  }
}

function endChild(child: ChildProcess, isGroup: boolean): void {
  const send = (signal: NodeJS.Signals): void => {
    // It may have ended already.
    unlessFailing(() => child.pid && process.kill(isGroup ? -child.pid : child.pid, signal));
  };
  send('SIGTERM');
  const timer = setTimeout(() => {
    send('SIGKILL');
    for (const stream of child.stdio) stream?.destroy();
  }, GRACE_MS);
  child.once('close', () => clearTimeout(timer));
}
