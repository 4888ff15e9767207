import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { unlessFailing } from '../../support/error.js';
import type { Variable } from '../../support/redact.js';
import { decodeText } from '../../support/text.js';

const ENV_FILE = /^\.env(rc|\.(?!example|sample|template).+)?$/;

/** What dbt, or a program that starts it, may load from `.env` files in this folder and those above it. */
export function readEnvFiles(folder: string): Variable[] {
  // `.env` is also a usual name for a Python environment's folder.
  const own = (unlessFailing(() => fs.readdirSync(folder)) ?? [])
    .filter((name) => ENV_FILE.test(name))
    .flatMap(
      (name) =>
        unlessFailing(() => parseVariables(decodeText(fs.readFileSync(path.join(folder, name))))) ?? [],
    );
  const parent = path.dirname(folder);
  return parent === folder ? own : [...readEnvFiles(parent), ...own];
}

/** Loaders disagree on a `#` in a value and on a name that is set twice, so each line also counts as it stands. */
function parseVariables(text: string): Variable[] {
  const lines = [...text.matchAll(/^\s*(?:export\s+)?(\w+)\s*=[ \t]*["']?([^\s"']+)/gm)];
  return [...lines.map(([, name = '', value]): Variable => [name, value]), ...Object.entries(parseEnv(text))];
}
