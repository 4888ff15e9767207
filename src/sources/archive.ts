import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { InputError, messageOf } from '../support/error.js';
import { saveCapped } from './download.js';

const MAX_ENTRIES = 500_000;

export interface WantedFile {
  /** A path in the archive. */
  file?: string;
  /** Looked for at any depth when no path is given. */
  usualFile: string;
  mostBytes: number;
}

/** An artifact is a zip or one bare file; either way, the wanted file ends up at `target`. */
export async function unpackArtifact(
  archive: string,
  wanted: WantedFile,
  target: string,
  label: string,
): Promise<void> {
  const oversized = new InputError(
    label,
    `it unpacks to more than the limit of ${wanted.mostBytes / 2 ** 20} MiB`,
    'Check that it is the right artifact.',
  );
  if (!isZip(archive)) {
    if (fs.statSync(archive).size > wanted.mostBytes) throw oversized;
    fs.renameSync(archive, target);
    return;
  }
  let zip: ZipFile | undefined;
  try {
    zip = await promisify<string, yauzl.Options, ZipFile>(yauzl.open)(archive, {
      lazyEntries: true,
      autoClose: false,
    });
    if (zip.entryCount > MAX_ENTRIES) throw new Error('it has more than 500,000 files');
    const entry = choose(await entriesOf(zip), wanted, label);
    // yauzl fails an entry that is longer or shorter than it declares.
    if (entry.uncompressedSize > wanted.mostBytes) throw oversized;
    await saveCapped(await promisify(zip.openReadStream.bind(zip))(entry), target, label);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      label,
      `it cannot be unpacked (${messageOf(error)})`,
      'Run the workflow that made it again.',
    );
  } finally {
    zip?.close();
  }
}

function isZip(file: string): boolean {
  const start = Buffer.alloc(2);
  const descriptor = fs.openSync(file, 'r');
  fs.readSync(descriptor, start);
  fs.closeSync(descriptor);
  return start.toString() === 'PK';
}

function entriesOf(zip: ZipFile): Promise<Entry[]> {
  return new Promise((resolve, reject) => {
    const entries: Entry[] = [];
    zip.on('error', reject).on('end', () => resolve(entries));
    zip.on('entry', (entry: Entry) => {
      if (!entry.fileName.endsWith('/')) entries.push(entry);
      zip.readEntry();
    });
    zip.readEntry();
  });
}

function choose(entries: Entry[], { file, usualFile }: WantedFile, label: string): Entry {
  const isUsual = ({ fileName }: Entry): boolean => path.posix.basename(fileName, '.gz') === usualFile;
  const matching = entries.filter((entry) =>
    file ? entry.fileName === file : isUsual(entry) || entries.length === 1,
  );
  const [entry, another] = matching;
  if (entry && !another) return entry;
  const some = (another ? matching : entries).slice(0, 5).map(({ fileName }) => fileName);
  throw new InputError(
    label,
    `it has ${another ? 'more than one' : 'no'} ${file ?? usualFile} (it holds ${some.join(', ') || 'nothing'})`,
    'Name the file, as in artifact:NAME/path/to/file.',
  );
}
