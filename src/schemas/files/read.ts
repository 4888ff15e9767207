import { hash } from 'node:crypto';
import path from 'node:path';
import { unifyLineEnds } from '../../jinja/line-ends.js';
import { cached, once, remembered } from '../../support/maps.js';
import type { Tree } from '../../support/tree.js';
import { fileStem, type Contract, type ContractFile, type ContractTree } from '../common/contract.js';
import { parseDocument } from '../common/document.js';
import { InvalidContract, type DocumentPart } from '../common/document-part.js';
import { CONTRACT_FORMATS, FORMATS, type ContractFormatName } from './entry.js';
import { findFolder, type ListedFile } from './find.js';
import { unwrapSchema, type Wrapper } from './wrapper.js';

/** A dataset as one side has it. */
export interface ReadContract extends Contract {
  source: ListedFile;
  format: ContractFormatName;
  /** Where its schema is, which for a wrapped one may be another file. */
  schemaFile: string;
  /** Whether it is its file's only dataset. */
  sole: boolean;
  /** Of all the documents that it was read from. Absent where the format reads files itself. */
  digest?: string;
}

export interface ReadFiles {
  tree: ContractTree;
  readings: ReadContract[];
  faults: { source: ListedFile; fault: InvalidContract }[];
}

/** Parsed documents by file and text, shared by both sides so that an unchanged file is parsed once. */
export type Documents = Map<string, DocumentPart>;

export function readSide(files: ListedFile[], original: Tree, documents: Documents): ReadFiles {
  const tree = remembering(original);
  const side: ReadFiles = { tree, readings: [], faults: [] };
  for (const source of files) {
    try {
      side.readings.push(...readFile(source, tree, documents));
    } catch (error) {
      const fault = error instanceof RangeError ? tooDeep(source.path) : error;
      if (!(fault instanceof InvalidContract)) throw fault;
      side.faults.push({ source, fault });
    }
  }
  // A schema that a contract wraps is judged once, under that contract's terms.
  const wrapped = new Set(
    side.readings.filter((it) => it.schemaFile !== it.source.path).map((it) => it.schemaFile),
  );
  return { ...side, readings: side.readings.filter((reading) => !wrapped.has(reading.source.path)) };
}

function tooDeep(file: string): InvalidContract {
  return new InvalidContract(
    file,
    'its types refer to each other too deeply',
    'Split it into smaller schemas.',
  );
}

/** Reads each file once, with the same line ends however it was saved. */
export function remembering(tree: Tree): ContractTree {
  const files: Tree = {
    list: once(tree.list),
    read: cached((file) => {
      const text = tree.read(file);
      return text && unifyLineEnds(text);
    }),
  };
  return {
    ...files,
    shared: cached((create: (tree: Tree) => unknown) => create(files)) as ContractTree['shared'],
  };
}

function readFile(source: ListedFile, tree: ContractTree, documents: Documents): ReadContract[] {
  const opened = new Map<string, string>();
  const text = (file: string): string | undefined => {
    const content = tree.read(file);
    if (content !== undefined) remembered(opened, file, () => hash('sha1', content));
    return content;
  };
  const open = (file: string): DocumentPart | undefined => {
    const content = text(file);
    if (content === undefined) return undefined;
    return remembered(documents, `${opened.get(file) ?? ''} ${file}`, () => parseDocument(content, file));
  };
  const whole = (): DocumentPart => {
    const document = open(source.path);
    if (document) return document;
    throw new InvalidContract(source.path, 'it cannot be read', 'Check that it is a file.');
  };
  const { format, wrapper } = identify(source, whole, open);
  const document = (): DocumentPart => wrapper?.schema ?? whole();
  const [entry] = source.entries;
  const folder = entry ? findFolder(entry) : path.posix.dirname(source.path);
  const file: ContractFile = { path: source.path, tree, folder, alone: source.alone, document, open, text };
  const contracts = FORMATS[format].read(file);
  return contracts.map((contract) => ({
    ...contract,
    ...wrapper?.terms,
    at: wrapper ? whole() : contract.at,
    ...(wrapper?.name === undefined ? {} : { name: wrapper.name, fullName: wrapper.name }),
    relation: wrapper?.terms.relation ?? contract.relation,
    source,
    format,
    schemaFile: wrapper?.schema.file ?? source.path,
    sole: contracts.length === 1,
    digest: opened.size === 0 ? undefined : [...opened.values()].join(),
  }));
}

/** The config's word, else the file's name, else its content. A wrapped schema is told by itself alone. */
function identify(
  source: ListedFile,
  whole: () => DocumentPart,
  open: ContractFile['open'],
): { format: ContractFormatName; wrapper?: Wrapper } {
  const stated = source.entries.find((entry) => entry.format)?.format;
  const told = stated ?? formatNamed(source.path);
  if (told && !FORMATS[told].recognizes) return { format: told };
  const wrapper = unwrapSchema(whole(), open);
  const { schema } = wrapper ?? {};
  const linked = schema && schema.file !== source.path ? formatNamed(schema.file) : undefined;
  const inner =
    schema && [stated, linked, recognizing(schema)].find((name) => name && FORMATS[name].wrappable);
  if (inner) return { format: inner, wrapper };
  const format = told ?? recognizing(whole());
  if (format) return { format };
  throw (schema ?? whole()).fault(
    `it is in none of the contract formats (${CONTRACT_FORMATS.join(', ')})`,
    'If it is a contract, give its `format` under `contracts` in the config; if not, leave it out of the glob.',
  );
}

function formatNamed(file: string): ContractFormatName | undefined {
  return CONTRACT_FORMATS.find((name) => FORMATS[name].named?.test(file));
}

function recognizing(document: DocumentPart): ContractFormatName | undefined {
  return CONTRACT_FORMATS.find((name) => FORMATS[name].recognizes?.(document));
}

/** Where a contract names no table or topic, its file does. */
export function readRelation(reading: ReadContract): NonNullable<Contract['relation']> {
  return reading.relation ?? { name: reading.sole ? fileStem(reading.source.path) : reading.name };
}

/** A dataset's own name and its table's, as `onlyLetters` has them. */
export function listLooseNames(reading: ReadContract): string[] {
  return [reading.name, readRelation(reading).name].map(onlyLetters);
}

/** `OrderPlaced` and `order_placed` are one name. */
export function onlyLetters(name = ''): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}
