import fs from 'node:fs';
import path from 'node:path';
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from 'diff';
import { placeFinder } from '../dbt/render/place.js';
import { restoreLineEnds } from '../jinja/line-ends.js';
import { agree, applyEdits, type Edit } from '../model/edit.js';
import type { FailurePlace } from '../model/failure.js';
import { errorMessage, InputError } from '../support/error.js';
import { groupBy } from '../support/maps.js';
import { isInstalledOrBuilt, type Tree } from '../support/tree.js';

export interface FileChange {
  /** From the repository's root, with links followed. */
  file: string;
  /** Nothing for a new file. */
  before?: Buffer;
  after: Buffer;
  text: string;
  places: number;
}

/** Something that a person must edit. */
export interface Leftover {
  location: FailurePlace;
  /** A phrase. */
  problem: string;
}

/** Works out each file's new bytes. Nothing is written. */
export function applyToFiles(
  edits: Edit[],
  root: string,
  tree: Tree,
): { changes: FileChange[]; left: Leftover[] } {
  const [changes, left]: [FileChange[], Leftover[]] = [[], []];
  const byFile = groupBy(edits, ({ file }) => followLinks(root, file) ?? file);
  for (const [file, all] of [...byFile].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const saved = tree.read(file);
    const text = saved ?? '';
    const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
    const own = agree(all).map((edit) => ({
      ...edit,
      ...restoreLineEnds(text, edit),
      text: edit.text?.replaceAll('\n', lineEnd),
    }));
    const edited = applyEdits(text, own);
    const isInside = followLinks(root, file) !== undefined;
    const before = isInside && saved !== undefined ? fs.readFileSync(path.join(root, file)) : undefined;
    const after = before ? encodeLike(before, text, edited) : Buffer.from(edited);
    const refusal =
      saved !== undefined && !isInside
        ? 'this file is not in the checkout, or a link leads out of the repository to it'
        : isInstalledOrBuilt(file, tree.list())
          ? 'this file is installed, or built by a tool'
          : after
            ? undefined
            : 'this file is not saved as UTF-8 or UTF-16';
    const places = own.filter((edit) => edit.text !== undefined).length;
    if (after && !refusal && edited !== text) changes.push({ file, before, after, text: edited, places });
    // Places are given in the file as it will be.
    const shown = refusal ? text : edited;
    const findPlace = placeFinder(file, undefined, shown);
    for (const { start, problem = refusal } of own) {
      if (!problem) continue;
      const earlier = refusal ? [] : own.filter(({ end }) => end <= start);
      const at = applyEdits(text.slice(0, start), earlier).length;
      const { line, column, lineText } = findPlace({ start: at, end: at });
      left.push({ problem, location: shown.includes('\0') ? { file } : { file, line, column, lineText } });
    }
  }
  return { changes, left };
}

/** Nothing where the file is not on the disk inside the repository. */
function followLinks(root: string, file: string): string | undefined {
  if (!fs.existsSync(path.join(root, file))) return undefined;
  const parts = path.relative(fs.realpathSync(root), fs.realpathSync(path.join(root, file))).split(path.sep);
  return parts[0] === '..' || parts[0] === '.git' || path.isAbsolute(parts.join(path.sep))
    ? undefined
    : parts.join('/');
}

/** With the same encoding and byte order mark. Nothing where the old text does not give the old bytes back. */
function encodeLike(bytes: Buffer, text: string, edited: string): Buffer | undefined {
  for (const encoding of ['utf8', 'utf16le'] as const) {
    const mark = ['', '\uFEFF'].find((each) => Buffer.from(each + text, encoding).equals(bytes));
    if (mark !== undefined) return Buffer.from(mark + edited, encoding);
  }
  return undefined;
}

/** Whether a patch can hold it. Git takes UTF-16 for binary. */
export function isPatchable({ after }: FileChange): boolean {
  return !after.includes(0);
}

export function writePatch(changes: FileChange[]): string {
  return changes
    .filter(isPatchable)
    .map(({ file, before, after }) => {
      const patch = structuredPatch(
        before ? `a/${file}` : '/dev/null',
        `b/${file}`,
        String(before ?? ''),
        String(after),
        undefined,
        undefined,
        { context: 3 },
      );
      return formatPatch(patch, FILE_HEADERS_ONLY);
    })
    .join('');
}

/** All of them, or none. Each is written in place, so that its mode, its owner and its links stay. */
export function writeFiles(changes: FileChange[], root: string): void {
  const started: FileChange[] = [];
  for (const change of changes) {
    const onDisk = path.join(root, change.file);
    try {
      if (!change.before?.equals(fs.readFileSync(onDisk))) throw new Error('it changed meanwhile');
      fs.accessSync(onDisk, fs.constants.W_OK);
      started.push(change);
      overwrite(onDisk, change.after);
    } catch (error) {
      for (const { file, before } of started.reverse())
        overwrite(path.join(root, file), before ?? Buffer.alloc(0));
      throw new InputError(
        change.file,
        `it could not be written (${errorMessage(error)})`,
        'No file was changed. Correct that, and try again.',
      );
    }
  }
}

/** Over the bytes that are there, which takes no room on a disk that is full. */
function overwrite(file: string, bytes: Buffer): void {
  if (fs.readFileSync(file).equals(bytes)) return;
  fs.writeFileSync(file, bytes, { flag: 'r+' });
  fs.truncateSync(file, bytes.length);
}

/** The repository as it will be. */
export function withChanges(tree: Tree, changes: FileChange[]): Tree {
  const byFile = new Map(changes.map((change) => [change.file, change]));
  return {
    list: tree.list,
    read: (file) => byFile.get(file)?.text ?? tree.read(file),
    readBytes: (file) => byFile.get(file)?.after ?? tree.readBytes?.(file),
    unsaved: [...byFile.keys()],
  };
}
