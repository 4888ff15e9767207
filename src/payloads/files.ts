import fs from 'node:fs';
import { InputError, errorMessage } from '../support/error.js';
import { asFields } from '../support/json.js';
import { toMap } from '../support/maps.js';
import type { RecordSource } from './records/read.js';

/** Each batch has a fixed cost, but V8 is slow to free a text of 128 KiB or more. */
const CHUNK_BYTES = 120 * 1024;
const FAULTS = toMap({
  ENOENT: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  ENOSPC: 'the disk is full',
  EPIPE: 'the pipe is closed',
});

/** A file that the run reads or writes. No two of them may be the same. */
export interface UsedFile {
  role: string;
  stats: fs.Stats;
}

export interface Output extends UsedFile {
  /** Resolves when the system has taken the data. */
  write(data: Buffer | string): Promise<void>;
  close(): void;
  /** After a failure: removes the file if this run made it and wrote nothing. */
  abandon(): void;
}

export function isStandardOutput(file: string | undefined): boolean {
  return file === '-' || file === '/dev/stdout';
}

export function openInput(file: string): RecordSource & UsedFile {
  const isStandard = file === '-' || file === '/dev/stdin';
  const name = isStandard ? 'standard input' : file;
  const fail = (error: unknown): never => {
    throw new InputError(
      name,
      `it cannot be read: ${describeFault(error)}`,
      'Give a file of JSON lines or CSV.',
    );
  };
  const fd = isStandard ? 0 : attempt(() => fs.openSync(file, 'r'), fail);
  const stats = fs.fstatSync(fd);
  if (stats.isDirectory()) fail({ code: 'EISDIR' });
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield* isStandard && !stats.isFile() ? process.stdin : readChunks(fd);
    } catch (error) {
      fail(error);
    }
  }
  return { role: 'the input', name, stats, chunks: chunks() };
}

function* readChunks(fd: number): Generator<Buffer> {
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = fs.readSync(fd, chunk);
    if (length === 0) return;
    yield chunk.subarray(0, length);
  }
}

/** Refuses a file that already holds anything, and one that the run uses for something else. */
export function openOutput(file: string, role: string, others: UsedFile[]): Output {
  const isStandard = isStandardOutput(file);
  const name = isStandard ? 'standard output' : file;
  const fail = (error: unknown): never => {
    throw new InputError(
      name,
      `it cannot be written: ${describeFault(error)}`,
      'Correct that and run again: the output of this run is not complete.',
    );
  };
  const isNew = !isStandard && !fs.existsSync(file);
  // Opening to append can destroy nothing, whatever the file turns out to be.
  const fd = isStandard ? 1 : attempt(() => fs.openSync(file, 'a'), fail);
  const stats = fs.fstatSync(fd);
  const isShared = (other: UsedFile): boolean =>
    other.stats.ino === stats.ino && other.stats.dev === stats.dev;
  const other = stats.isFile() || stats.isFIFO() ? others.find(isShared) : undefined;
  if (other)
    throw new InputError(name, `it is both ${other.role} and ${role}`, 'Name a new file for each output.');
  if (!isStandard && stats.isFile() && stats.size > 0)
    throw new InputError(
      name,
      'it already exists, and is never overwritten',
      'Name a new file, or move this one away.',
    );
  return {
    role,
    stats,
    async write(data) {
      if (data.length === 0) return;
      if (isStandard) await writeStandardOutput(data).catch(fail);
      else attempt(() => fs.writeFileSync(fd, data), fail);
    },
    // A network file system may report a full disk only now.
    close: () => (isStandard ? undefined : attempt(() => fs.closeSync(fd), fail)),
    abandon() {
      if (isNew && fs.statSync(file, { throwIfNoEntry: false })?.size === 0) fs.rmSync(file);
    },
  };
}

function writeStandardOutput(data: Buffer | string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(data, (error) => (error ? reject(error) : resolve()));
  });
}

function attempt<Result>(work: () => Result, fail: (error: unknown) => never): Result {
  try {
    return work();
  } catch (error) {
    return fail(error);
  }
}

function describeFault(error: unknown): string {
  return FAULTS.get(String(asFields(error).code)) ?? errorMessage(error);
}
