import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Workspace } from '../../sources/source.js';
import { withCleanUp } from '../../support/clean-up.js';
import { InputError, unlessFailing } from '../../support/error.js';
import { remembered } from '../../support/maps.js';
import { findSecretIn } from '../../support/redact.js';
import { manifestPath, type SideBuild } from '../build/side-build.js';
import { readOutline, type Outline } from '../manifest/outline.js';
import { hashValues, listReadVariables, type DbtIdentity } from './environment.js';
import { readProjectFiles, type ProjectFiles, type Start } from './project-files.js';
import {
  changesOnlyCode,
  findEditedNodes,
  replaceCode,
  suitsPartialParse,
  type EditedNode,
} from './shortcuts.js';
import { hasMark, listEntries, markUsed, readEntry, writeEntry, writeMark, type Entry } from './store.js';
import { hashTemplate } from './template.js';

/** Raise it when an entry or its key changes. Older entries are then never read, and make room in time. */
const FORMAT = 1;
const MOST_CANDIDATES = 12;
/** An entry is held in memory whole. */
const LARGEST_MANIFEST = 512 * 2 ** 20;
const STATE_FILE = 'partial_parse.msgpack';
const FIRST_WITH_LOCK_FILES = 7;

export interface CacheSettings {
  folder: string;
  /** Entries of one scope are never used in another. */
  scope?: string;
  /** Only a parse of the very same files is used. */
  isExactOnly?: boolean;
  /** Set on first use, so that dbt is asked once for all the checks that share these settings. */
  identity?: Promise<DbtIdentity | undefined>;
}

export interface CacheContext extends Pick<Workspace, 'progress'> {
  settings: CacheSettings;
  dbt: DbtIdentity;
  start: Start;
  /** Each side's, as last read. */
  files: Map<SideBuild, ProjectFiles | undefined>;
}

/** Entries with the same `family` differ only in the text of SQL and CSV files, and in the variables' values. */
interface SideKey extends ProjectFiles {
  family: string;
  name: string;
}

interface Candidate {
  entry: Entry;
  /** The files that differ from the entry's. */
  edited: string[];
}

/** What dbt gave earlier, under one profile. Any doubt is a miss. */
export class ParseCache {
  private readonly entries = new Map<string, Entry | undefined>();
  private readonly values = new Map<string, string>();
  private readonly installed = new Set<SideBuild>();

  /** `profile` is all that is known of it, as one text. */
  constructor(
    private readonly context: CacheContext,
    private readonly profile: string,
  ) {}

  /** `dbt deps` writes a lock file and packages, which are part of the key. */
  noteInstalled(builds: SideBuild[]): void {
    for (const build of builds) {
      this.installed.add(build);
      this.context.files.set(build, readProjectFiles(build, this.context.start));
      const mark = this.nameInstalled(build);
      if (mark) writeMark(this.context.settings.folder, mark);
    }
  }

  /** Whether the side's packages are just as `dbt deps` once left them, for the same lock file. */
  hasInstalled(build: SideBuild): boolean {
    const mark = this.nameInstalled(build);
    return mark !== undefined && hasMark(this.context.settings.folder, mark);
  }

  hasParsed(build: SideBuild): boolean {
    return this.findCandidates(build).length > 0;
  }

  /** Writes the side's manifest without dbt, if it can. */
  async restore(build: SideBuild): Promise<boolean> {
    const { settings, progress } = this.context;
    const found = this.findCandidates(build).find(({ entry, edited }) =>
      edited.every((file) => this.isLiteralEdit(build, file, entry.templates.get(file))),
    );
    if (!found) return false;
    const { entry, edited } = found;
    const manifest =
      edited.length === 0
        ? gunzipSync(entry.manifest)
        : await withEditedNodes(found, build, (outline, nodes, bytes) => replaceCode(bytes, outline, nodes));
    if (!manifest || !this.isCurrent(build, edited)) return false;
    writeInTarget(build, 'manifest.json', manifest);
    markUsed(settings.folder, entry);
    const how = edited.length === 0 ? '' : ', with the edited SQL put in';
    progress(`Took the ${build.side}'s manifest from the cache${how}`);
    return true;
  }

  /** Whether the head's manifest is likely to follow from the base's. */
  differInLiteralSql(head: SideBuild, base: SideBuild): boolean {
    const [after, before] = [this.readKey(head), this.readKey(base)];
    if (!after || after.family !== before?.family) return false;
    return listEdited(before.editable, after.editable).every((file) =>
      this.isLiteralEdit(head, file, hashTemplateIn(base, file)),
    );
  }

  /** Has dbt parse only the edited files. False if that cannot be done, or gave more than they can explain. */
  async parsePartly(build: SideBuild, parse: () => Promise<boolean>): Promise<boolean> {
    const found = this.findCandidates(build).find(({ entry }) => entry.state);
    const state = found?.entry.state;
    if (!state || !this.hasShortcuts()) return false;
    const isDone = await withEditedNodes(found, build, async (before, nodes) => {
      if (!nodes.every(suitsPartialParse)) return false;
      writeInTarget(build, STATE_FILE, gunzipSync(state));
      if (!(await parse())) return false;
      return withOutline(manifestPath(build), before, (after) => changesOnlyCode(before, after, nodes));
    });
    if (!isDone) return false;
    markUsed(this.context.settings.folder, found.entry);
    fs.rmSync(path.join(build.target, STATE_FILE), { force: true });
    return true;
  }

  /** Keeps what dbt has just written, unless a file was edited while it ran. */
  save(build: SideBuild): void {
    const key = this.readKey(build);
    const reads = key && unlessFailing(() => key.findReads(this.profile));
    if (!key || !reads || fs.statSync(manifestPath(build)).size > LARGEST_MANIFEST) return;
    const templates = new Map([...key.editable.keys()].map((file) => [file, hashTemplateIn(build, file)]));
    if (this.makeKey(readProjectFiles(build, this.context.start))?.name !== key.name) return;
    const manifest = fs.readFileSync(manifestPath(build));
    const state = unlessFailing(() => fs.readFileSync(path.join(build.target, STATE_FILE)));
    const variables = listReadVariables(reads, build.cwd);
    const secret = findSecretIn(manifest, variables);
    if (secret)
      return this.context.progress(`The ${build.side}'s manifest holds $${secret}, so it is not cached`);
    const values = this.hashValues(build, key, reads);
    this.entries.clear();
    writeEntry(this.context.settings.folder, {
      name: `${key.name}-${values}`,
      files: key.editable,
      templates,
      reads,
      values,
      manifest: gzipSync(manifest, { level: 1 }),
      state: state && !findSecretIn(state, variables) ? gzipSync(state, { level: 1 }) : undefined,
    });
  }

  /** The nearest first. */
  private findCandidates(build: SideBuild): Candidate[] {
    const key = this.readKey(build);
    if (!key) return [];
    const { folder } = this.context.settings;
    const names = listEntries(folder).filter((name) => name.startsWith(key.family));
    return names
      .filter((name, index) => index < MOST_CANDIDATES || name.startsWith(key.name))
      .flatMap((name) => remembered(this.entries, name, () => readEntry(folder, name)) ?? [])
      .filter(({ reads, values }) => values === this.hashValues(build, key, reads))
      .map((entry) => ({ entry, edited: listEdited(entry.files, key.editable) }))
      .sort((a, b) => a.edited.length - b.edited.length);
  }

  private nameInstalled(build: SideBuild): string | undefined {
    const installed = unlessFailing(() => this.readKey(build)?.hashInstalled());
    return installed && this.digest(installed);
  }

  private digest(...parts: unknown[]): string {
    const { settings, dbt } = this.context;
    const text = JSON.stringify([FORMAT, settings.scope, dbt.digest, process.platform, parts]);
    return hash('sha256', text).slice(0, 32);
  }

  private readKey(build: SideBuild): SideKey | undefined {
    const key = this.makeKey(this.context.files.get(build));
    return key?.needsInstall && !this.installed.has(build) ? undefined : key;
  }

  private makeKey(files: ProjectFiles | undefined): SideKey | undefined {
    const ignoresLock = (this.context.dbt.minorVersion ?? Infinity) < FIRST_WITH_LOCK_FILES;
    if (!files || (files.isLocked && ignoresLock)) return undefined;
    const family = this.digest(files.rest);
    return { ...files, family, name: `${family}-${this.digest([...files.editable])}` };
  }

  private hashValues({ cwd }: SideBuild, { family }: SideKey, reads: Entry['reads']): string {
    const compute = (): string => hashValues(reads, cwd, this.profile, family);
    return remembered(this.values, JSON.stringify([cwd, family, reads]), compute);
  }

  private hasShortcuts(): boolean {
    const { settings, dbt, start } = this.context;
    return !settings.isExactOnly && dbt.minorVersion !== undefined && start !== 'script';
  }

  private isLiteralEdit(build: SideBuild, file: string, before: string | undefined): boolean {
    return this.hasShortcuts() && before !== undefined && before === hashTemplateIn(build, file);
  }

  /** Whether these files are still as they were when the key was made. */
  private isCurrent(build: SideBuild, files: string[]): boolean {
    const hashes = this.readKey(build)?.editable;
    return files.every((file) => hashes?.get(file) === hash('sha256', readBytes(build, file)));
  }
}

function listEdited(before: Map<string, string>, after: Map<string, string>): string[] {
  return [...after].flatMap(([file, digest]) => (before.get(file) === digest ? [] : file));
}

function readBytes({ cwd }: SideBuild, file: string): Buffer {
  return unlessFailing(() => fs.readFileSync(path.join(cwd, file))) ?? Buffer.alloc(0);
}

function hashTemplateIn(build: SideBuild, file: string): string | undefined {
  const bytes = file.endsWith('.sql') ? readBytes(build, file) : undefined;
  return bytes && isUtf8(bytes) ? hashTemplate(bytes.toString()) : undefined;
}

function writeInTarget({ target }: SideBuild, name: string, bytes: Buffer): string {
  fs.mkdirSync(target, { recursive: true });
  fs.writeFileSync(path.join(target, name), bytes);
  return path.join(target, name);
}

/** Nothing unless each edited file is one model or seed of the entry's manifest. */
function withEditedNodes<Result>(
  { entry, edited }: Candidate,
  build: SideBuild,
  work: (outline: Outline, nodes: EditedNode[], bytes: Buffer) => Result | Promise<Result>,
): Promise<Result | undefined> {
  const bytes = gunzipSync(entry.manifest);
  return withOutline(writeInTarget(build, 'cached.json', bytes), undefined, (outline) => {
    // As dbt reads them: always UTF-8, and with any byte order mark.
    const edits = new Map(edited.map((file) => [file, readBytes(build, file).toString()]));
    const nodes = findEditedNodes(outline, edits);
    return nodes && work(outline, nodes, bytes);
  });
}

/** Nothing for a manifest that cannot be read. dbt then makes another, and that one's fault is reported. */
function withOutline<Result>(
  file: string,
  earlier: Outline | undefined,
  work: (outline: Outline) => Result | Promise<Result>,
): Promise<Result | undefined> {
  return withCleanUp(async (onEnd) => {
    const outline = await readOutline({ path: file, label: file }, earlier).catch((error: unknown) => {
      if (error instanceof InputError) return undefined;
      throw error;
    });
    onEnd(() => outline?.artifact.close());
    return outline && work(outline);
  });
}
