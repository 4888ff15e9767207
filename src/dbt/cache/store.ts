/** The cache's folder. Whatever goes wrong in it is a miss, and never stops a run. */
import { hash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { unlessFailing } from '../../support/error.js';

const MOST_BYTES = 500 * 2 ** 20;
const DIGEST_BYTES = 32;
/** An entry, one that is being written, or a mark. No other file in the folder is read or removed. */
const OWN_FILE = /^[\da-f-]+\.(parse|part|mark)$/;

/** What one run of `dbt parse` gave. */
export interface Entry {
  name: string;
  /** The hash of each SQL and CSV file of the project. */
  files: Map<string, string>;
  /** `hashTemplate` of each SQL file. */
  templates: Map<string, string | undefined>;
  /** The variables that dbt may have read, and one slow hash of their values. */
  reads: Reads;
  values: string;
  /** Gzipped. */
  manifest: Buffer;
  /** dbt's `partial_parse.msgpack`, gzipped. Only from a whole parse, so that its faults cannot add up. */
  state?: Buffer;
}

export interface Reads {
  variables: string[];
  /** Some variable's name is computed. */
  anyVariable: boolean;
  clock: boolean;
}

/** Makes the folder. False unless it is this user's, and nobody else can write to it. */
export function prepareFolder(folder: string): boolean {
  const isPrivate = (): boolean => {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { uid, mode } = fs.statSync(folder);
    return !process.getuid || (uid === process.getuid() && (mode & 0o022) === 0);
  };
  return unlessFailing(isPrivate) ?? false;
}

/** The names of the entries, with the last used first. */
export function listEntries(folder: string): string[] {
  return listFiles(folder).flatMap(({ file }) => (file.endsWith('.parse') ? path.parse(file).name : []));
}

export function readEntry(folder: string, name: string): Entry | undefined {
  return unlessFailing(() => {
    const bytes = fs.readFileSync(path.join(folder, `${name}.parse`));
    const body = bytes.subarray(DIGEST_BYTES);
    if (!hash('sha256', body, 'buffer').equals(bytes.subarray(0, DIGEST_BYTES))) return undefined;
    const entry = deserialize(body) as Entry;
    return entry.name === name ? entry : undefined;
  });
}

export function markUsed(folder: string, { name }: Entry): void {
  unlessFailing(() => fs.utimesSync(path.join(folder, `${name}.parse`), new Date(), new Date()));
}

/** Another run sees all of it or none. Past the limit, the entries that were used longest ago are removed. */
export function writeEntry(folder: string, entry: Entry, mostBytes = MOST_BYTES): void {
  const part = path.join(folder, `${randomUUID()}.part`);
  unlessFailing(() => {
    const body = serialize(entry);
    fs.writeFileSync(part, Buffer.concat([hash('sha256', body, 'buffer'), body]), { mode: 0o600 });
    fs.renameSync(part, path.join(folder, `${entry.name}.parse`));
  });
  unlessFailing(() => fs.rmSync(part, { force: true }));
  let total = 0;
  for (const { file, size } of listFiles(folder))
    if ((total += size) > mostBytes) unlessFailing(() => fs.rmSync(file));
}

/** A mark is a name with nothing under it. */
export function writeMark(folder: string, name: string): void {
  unlessFailing(() => fs.writeFileSync(path.join(folder, `${name}.mark`), '', { mode: 0o600 }));
}

export function hasMark(folder: string, name: string): boolean {
  return fs.existsSync(path.join(folder, `${name}.mark`));
}

function listFiles(folder: string): { file: string; size: number }[] {
  return (unlessFailing(() => fs.readdirSync(folder)) ?? [])
    .filter((name) => OWN_FILE.test(name))
    .flatMap((name) => {
      const file = path.join(folder, name);
      const stats = unlessFailing(() => fs.statSync(file));
      return stats ? { file, size: stats.size, used: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.used - a.used);
}
