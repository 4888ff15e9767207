import { InputError } from '../../support/error.js';
import { asFields, asText, type Fields } from '../../support/json.js';
import { recentlyCached } from '../../support/maps.js';
import { openBytes, type Bytes, type NamedFile } from './bytes.js';
import { MAX_DEPTH } from './scanner.js';
import { JsonFault, MAX_VALUE_BYTES, parseValue, Splitter, type ByteRange } from './splitter.js';

const REGENERATE = {
  manifest: 'Run `dbt parse` and give its target/manifest.json.',
  catalog: 'Run `dbt docs generate` and give its target/catalog.json.',
};
type DbtFileKind = keyof typeof REGENERATE;

const MAX_SECTIONS = 1000;
const READ_AHEAD_BYTES = 2 ** 17;
const FEWEST_IN_ORDER = 16;

/** What people give by mistake, told by its first bytes. */
const LOOKALIKES: [start: RegExp, problem: string, nextStep?: string][] = [
  [/^\s*$/, 'it is empty'],
  [
    /^\s*<(?:!doctype|html|head|body|\?xml)/i,
    'it is an HTML or XML page, not JSON',
    "A download has saved a sign-in or error page: check the download's address and credentials.",
  ],
  [
    /^version https:\/\/git-lfs/,
    'it is a Git LFS pointer, not the file itself',
    'Run `git lfs pull`, or set `lfs: true` on actions/checkout.',
  ],
  [/^PK[^\s!-~]{2}/, 'it is a zip archive', 'Unzip it and give the JSON file inside.'],
  [/^.{257}ustar/s, 'it is a tar archive', 'Unpack it and give the JSON file inside.'],
  [/^\0?[{\s]\0/, 'it is UTF-16 or UTF-32 text with no byte order mark', 'Save it as UTF-8.'],
];

/** Consumes one entry of a section, such as one node of `nodes`. */
export type EntryVisitor = (section: string, id: string, splitter: Splitter) => void;

/** One of dbt's JSON files: `metadata`, and sections that map ids to entries. It is never in memory whole. */
export class DbtJsonFile {
  metadata: Fields = {};
  /** The version of the file's schema: 12 for manifest v12. */
  version = 0;
  /** What each top-level key holds. */
  readonly sections = new Map<string, 'object' | 'nothing' | 'other'>();
  private scratch = Buffer.alloc(0);
  /** The part of the file that `scratch` holds. */
  private held = { start: 0, end: 0 };
  /** The entry that was asked for last, and how many before it followed each other. */
  private last = { offset: 0, inOrder: 0 };

  private constructor(
    private readonly label: string,
    private readonly kind: DbtFileKind,
    private readonly bytes: Bytes,
  ) {}

  /** Checks all of the file, and shows each entry to `visit`. The file stays open until `close`. */
  static async open(file: NamedFile, kind: DbtFileKind, visit: EntryVisitor): Promise<DbtJsonFile> {
    const artifact = new DbtJsonFile(file.label, kind, await openBytes(file, REGENERATE[kind]));
    try {
      artifact.split(visit);
      return artifact;
    } catch (error) {
      const explained = artifact.explain(error);
      artifact.close();
      throw explained;
    }
  }

  /** The bytes hold until the next call. A new buffer for each entry would pile up until garbage is collected. */
  bytesAt({ offset, length }: ByteRange): Buffer {
    const isNext = offset > this.last.offset && offset < this.last.offset + READ_AHEAD_BYTES;
    this.last = { offset, inOrder: isNext ? this.last.inOrder + 1 : 0 };
    if (offset < this.held.start || offset + length > this.held.end) {
      // For a pass over all entries in order, one large read is much quicker than many small ones.
      const wanted = length + (this.last.inOrder > FEWEST_IN_ORDER ? READ_AHEAD_BYTES : 0);
      if (this.scratch.length < wanted) this.scratch = Buffer.allocUnsafe(wanted * 2);
      this.held = { start: offset, end: offset + this.bytes.read(this.scratch.subarray(0, wanted), offset) };
      if (this.held.end < offset + length) throw this.overwritten();
    }
    return this.scratch.subarray(offset - this.held.start, offset - this.held.start + length);
  }

  parse(span: ByteRange): unknown {
    try {
      return parseValue(this.bytesAt(span), span);
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** An entry, after the file has been read through. Several passes ask for one model in a row. */
  readonly reread = recentlyCached((span: ByteRange): Fields => {
    this.assertUnchanged();
    return asFields(this.parse(span));
  }, 4);

  /** Offsets hold only for the file as it was split. */
  assertUnchanged(): void {
    if (this.bytes.hasChanged()) throw this.overwritten();
  }

  refuse(problem: string, nextStep = REGENERATE[this.kind], line?: number): InputError {
    return new InputError(this.label, problem, nextStep, line);
  }

  close(): void {
    this.bytes.close();
  }

  private split(visit: EntryVisitor): void {
    const splitter = new Splitter(this.bytes.read);
    if (!splitter.isAtObject()) throw this.lookalike() ?? this.notOurs('it is not a JSON object');
    const { sections } = this;
    splitter.members((section) => {
      if (sections.has(section)) throw this.refuse(`it is damaged: \`${section}\` stands in it twice`);
      if (sections.size === MAX_SECTIONS) throw this.notOurs(`it has over ${MAX_SECTIONS} top-level keys`);
      const isObject = splitter.isAtObject();
      sections.set(section, isObject ? 'object' : 'other');
      if (section === 'metadata') this.identify(asFields(this.parse(splitter.value())));
      else if (isObject) splitter.members((id) => visit(section, id, splitter));
      else if (/^(?:null|\[\])/.test(this.textAt(splitter.value().offset, 4)))
        sections.set(section, 'nothing');
    });
    splitter.end();
    if (sections.has('metadata')) return;
    const isSemantic = sections.has('project_configuration');
    throw this.notOurs(isSemantic ? "it is dbt's semantic_manifest.json" : 'it has no `metadata`');
  }

  private identify(metadata: Fields): void {
    const schema = asText(metadata.dbt_schema_version) ?? '';
    const [, kind, version] = /\/([\w-]{1,40})\/v(\d+)(?:\.json|\/|$)/.exec(schema) ?? [];
    if (kind === undefined) throw this.notOurs('`metadata.dbt_schema_version` names no schema');
    if (kind !== this.kind) throw this.notOurs(`it is dbt's ${kind.replaceAll('-', '_')}.json`);
    this.metadata = metadata;
    this.version = Number(version);
  }

  private notOurs(evidence: string): InputError {
    return this.refuse(`it is not a dbt ${this.kind}: ${evidence}`);
  }

  private overwritten(): InputError {
    return this.refuse('it changed while it was being read', 'Wait for dbt to finish, then run again.');
  }

  private lookalike(): InputError | undefined {
    const start = this.textAt(0, 512);
    const [, problem, nextStep] = LOOKALIKES.find(([pattern]) => pattern.test(start)) ?? [];
    return problem === undefined ? undefined : this.refuse(problem, nextStep);
  }

  private explain(error: unknown): unknown {
    if (this.bytes.hasChanged()) return this.overwritten();
    if (!(error instanceof JsonFault)) return error;
    const { kind, offset } = error;
    if (kind === 'cut-off') return this.refuse(`it is cut off: the JSON stops after ${offset} bytes`);
    const isConflict = this.textAt(offset, 7) === '<<<<<<<';
    const problems = {
      syntax: isConflict ? 'it holds a merge conflict' : `it is not valid JSON at byte ${offset}`,
      encoding: `the entry at byte ${offset} is not UTF-8 text`,
      'too-deep': `the entry at byte ${offset} nests deeper than the limit of ${MAX_DEPTH} levels`,
      'too-large': `the entry at byte ${offset} is larger than the limit of ${MAX_VALUE_BYTES / 2 ** 20} MiB`,
    };
    const nextStep = kind.startsWith('too-') ? 'Simplify that entry in the dbt project.' : undefined;
    return this.lookalike() ?? this.refuse(problems[kind], nextStep, this.lineAt(offset));
  }

  private textAt(offset: number, length: number): string {
    const bytes = Buffer.alloc(length);
    return bytes.toString('latin1', 0, this.bytes.read(bytes, offset));
  }

  /** Nothing for the first line: dbt writes the whole file on it. */
  private lineAt(offset: number): number | undefined {
    const step = 2 ** 20;
    let line = 1;
    for (let start = 0; start < offset; start += step) {
      line += this.textAt(start, Math.min(step, offset - start)).split('\n').length - 1;
    }
    return line > 1 ? line : undefined;
  }
}
