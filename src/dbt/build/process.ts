import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { childEnvironment } from '../../support/environment.js';
import { InputError, messageOf } from '../../support/error.js';

const KEPT_LINES = 200;

export interface DbtRun {
  succeeded: boolean;
  /** The last lines that it printed. */
  output: string[];
}

/** Runs `command` without a shell. It may have words of its own, as in `uv run dbt`. */
export async function runDbt(
  command: string,
  args: string[],
  options: { cwd: string; env?: NodeJS.ProcessEnv; onLine?: (line: string) => void },
): Promise<DbtRun> {
  const words = (command.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) =>
    word.replace(/^(["'])(.*)\1$/, '$2'),
  );
  const [program = 'dbt', ...first] = fs.existsSync(command) ? [command] : words;
  // It runs in the project's folder, but its path was written for the current one.
  const child = spawn(/[/\\]/.test(program) ? path.resolve(program) : program, [...first, ...args], {
    cwd: options.cwd,
    env: { ...childEnvironment(), ...options.env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on('line', (raw) => {
      const stamped = stripVTControlCharacters(raw);
      const line = stamped.replace(/^\d\d:\d\d:\d\d {2}/, '');
      if (line.trim() === '') return;
      // Only the first line of each of dbt's messages has the time, and that is enough to show progress.
      if (line !== stamped) options.onLine?.(line);
      if (output.push(line) > KEPT_LINES) output.shift();
    });
  }
  try {
    const [code] = (await once(child, 'close')) as [number | null];
    return { succeeded: code === 0, output };
  } catch (error) {
    throw new InputError(
      program,
      `it could not be started (${messageOf(error)})`,
      'Install dbt with your adapter (`pip install dbt-snowflake`), set `dbt-command`, or give both manifests.',
    );
  }
}
