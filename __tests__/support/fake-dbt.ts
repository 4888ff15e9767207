import fs from 'node:fs';
import { fileURLToPath } from 'node:url';

export const FAKE_DBT = `"${process.execPath}" "${fileURLToPath(new URL('fake-dbt-program.mjs', import.meta.url))}"`;

export const dbtCalls = (file: string) =>
  (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
