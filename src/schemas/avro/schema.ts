import { unlessInvalid } from '../../support/error.js';
import { isFields, asTexts } from '../../support/json.js';
import { nearestFirst } from '../common/addresses.js';
import type { ContractFile } from '../common/contract.js';
import type { DocumentPart } from '../common/document-part.js';

const PRIMITIVES = new Set(['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string']);
const NAMED_KINDS = ['record', 'error', 'enum', 'fixed'];
const NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;

export interface AvroType {
  /** A primitive's name, or `record`, `enum`, `fixed`, `array`, `map` or `union`. */
  kind: string;
  at: DocumentPart;
  fullName?: string;
  /** Full names. */
  aliases: string[];
  fields: AvroField[];
  /** A union's branches, an array's items or a map's values. */
  inner: AvroType[];
}

export interface AvroField {
  name: string;
  aliases: string[];
  type: AvroType;
  at: DocumentPart;
}

export function shortName(fullName: string): string {
  return fullName.slice(fullName.lastIndexOf('.') + 1);
}

export function avroTypeName(type: AvroType): string {
  if (type.kind === 'union') return type.inner.map(avroTypeName).sort().join(' | ');
  if (type.inner[0]) return `${type.kind}<${avroTypeName(type.inner[0])}>`;
  const name = type.fullName === undefined ? type.kind : shortName(type.fullName);
  const logical = logicalName(type);
  return logical === undefined ? name : `${name} (${logical})`;
}

export function logicalName({ at }: AvroType): string | undefined {
  const logical = at.text('logicalType');
  return logical === 'decimal' ? `decimal(${at.text('precision') ?? '?'},${at.text('scale') ?? 0})` : logical;
}

export function parseAvro(file: ContractFile): AvroType {
  return new Parser(file).type(file.document(), '');
}

class Parser {
  private readonly named = new Map<string, AvroType>();
  private readonly borrowed = new Set<string>();

  constructor(private readonly file: ContractFile) {}

  type(at: DocumentPart, namespace: string): AvroType {
    if (Array.isArray(at.value)) return this.union(at, namespace);
    const kind = isFields(at.value) ? at.get('type') : at.value;
    if (typeof kind === 'object' && kind !== null) return this.type(at.at('type'), namespace);
    if (typeof kind !== 'string') {
      throw at.fault('an Avro type is missing here', 'Give a type, such as "string", or "null" in quotes.');
    }
    if (PRIMITIVES.has(kind)) return plain(kind, at);
    if (isFields(at.value)) {
      if (kind === 'array') return plain(kind, at, [this.type(at.at('items'), namespace)]);
      if (kind === 'map') return plain(kind, at, [this.type(at.at('values'), namespace)]);
      if (NAMED_KINDS.includes(kind)) return this.define(kind, at, namespace);
    }
    return this.resolve(kind, at, namespace);
  }

  private union(at: DocumentPart, namespace: string): AvroType {
    const branches = at.items().map((branch) => this.type(branch, namespace));
    if (branches.some((branch) => branch.kind === 'union')) {
      throw at.fault('a union holds another union', 'List all of the branches in one.');
    }
    refuseRepeats(
      at,
      'branch',
      branches.map((branch) => branch.fullName ?? branch.kind),
    );
    return plain('union', at, branches);
  }

  private define(kind: string, at: DocumentPart, outer: string): AvroType {
    const fullName = readFullName(at, outer);
    if (!NAME.test(shortName(fullName))) {
      throw at
        .at('name')
        .fault(`the ${kind} has no valid name`, 'Name it with letters, digits and underscores.');
    }
    const known = this.named.get(fullName);
    if (known && (this.borrowed.size > 0 || known.at === at)) return known;
    if (known) throw at.fault(`"${fullName}" is defined twice`, 'Refer to it by name the second time.');
    const namespace = toNamespace(fullName);
    const aliases = asTexts(at.get('aliases')).map((alias) => qualified(alias, namespace));
    const type = { ...plain(kind === 'error' ? 'record' : kind, at), fullName, aliases };
    this.named.set(fullName, type);
    if (kind === 'enum') checkEnum(at);
    else if (kind === 'fixed') checkFixed(at);
    else type.fields = this.fields(at, namespace);
    return type;
  }

  private fields(record: DocumentPart, namespace: string): AvroField[] {
    const list = record.at('fields');
    if (!Array.isArray(list.value)) throw list.fault('the record has no list of "fields"', 'Add one.');
    const fields = list.items().map((at) => {
      const name = at.text('name');
      if (name === undefined) throw at.fault('a field has no name', 'Give it a "name" and a "type".');
      return { name, aliases: asTexts(at.get('aliases')), type: this.type(at.at('type'), namespace), at };
    });
    refuseRepeats(
      list,
      'field',
      fields.map((field) => field.name),
    );
    return fields;
  }

  private resolve(name: string, at: DocumentPart, namespace: string): AvroType {
    const fullName = qualified(name, namespace);
    const type = this.named.get(fullName) ?? this.named.get(name) ?? this.borrow(fullName);
    if (type) return type;
    throw at.fault(
      `the type "${name}" is not defined`,
      'Correct its name, or define it here or in another .avsc file.',
    );
  }

  /** Build tools let one schema file use the types of another. The nearest file that defines it wins. */
  private borrow(fullName: string): AvroType | undefined {
    const here = this.file.document().file;
    const others = this.file.tree.list().filter((path) => /\.avsc$/i.test(path) && path !== here);
    const mentions = (path: string): boolean =>
      this.file.tree.read(path)?.includes(`${shortName(fullName)}"`) === true;
    for (const path of nearestFirst(others, here)) {
      if (!mentions(path)) continue;
      const document = unlessInvalid(() => this.file.open(path));
      const found = definitionIn(document, fullName, '');
      if (!found) continue;
      this.borrowed.add(fullName);
      return this.type(found, toNamespace(fullName));
    }
    // If one of them cannot be parsed, that is the fault to tell.
    for (const path of others.filter(mentions)) this.file.open(path);
    return undefined;
  }
}

function definitionIn(
  at: DocumentPart | undefined,
  fullName: string,
  outer: string,
): DocumentPart | undefined {
  if (typeof at?.value !== 'object') return undefined;
  const isNamed = NAMED_KINDS.includes(at.text('type') ?? '');
  if (isNamed && readFullName(at, outer) === fullName) return at;
  const namespace = isNamed ? toNamespace(readFullName(at, outer)) : outer;
  const inner = [...at.items(), ...['fields', 'type', 'items', 'values'].map((key) => at.at(key))];
  return inner.map((place) => definitionIn(place, fullName, namespace)).find(Boolean);
}

function plain(kind: string, at: DocumentPart, inner: AvroType[] = []): AvroType {
  return { kind, at, aliases: [], fields: [], inner };
}

function readFullName(at: DocumentPart, outer: string): string {
  const namespace = at.get('namespace');
  return qualified(at.text('name') ?? '', typeof namespace === 'string' ? namespace : outer);
}

function qualified(name: string, namespace: string): string {
  return name.includes('.') || namespace === '' ? name : `${namespace}.${name}`;
}

function toNamespace(fullName: string): string {
  return fullName.slice(0, Math.max(0, fullName.lastIndexOf('.')));
}

function checkEnum(at: DocumentPart): void {
  const list = at.at('symbols');
  if (!Array.isArray(list.value)) throw list.fault('the enum has no list of "symbols"', 'Add one.');
  const symbols = asTexts(list.value);
  refuseRepeats(list, 'symbol', symbols);
  const fallback = at.text('default');
  if (fallback !== undefined && !symbols.includes(fallback)) {
    throw at
      .at('default')
      .fault(`the default "${fallback}" is not a symbol of the enum`, 'Choose one that is.');
  }
}

function checkFixed(at: DocumentPart): void {
  if (!Number.isInteger(at.get('size')))
    throw at.at('size').fault('the fixed type has no "size"', 'Give it in bytes.');
}

function refuseRepeats(list: DocumentPart, what: string, names: string[]): void {
  const seen = new Set<string>();
  for (const [index, name] of names.entries()) {
    if (seen.has(name))
      throw list.at(String(index)).fault(`the ${what} "${name}" is listed twice`, 'Keep one.');
    seen.add(name);
  }
}
