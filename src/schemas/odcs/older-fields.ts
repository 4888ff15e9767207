import { hash } from 'node:crypto';
import { asFields, isFields, asTexts, type Fields } from '../../support/json.js';
import { toMap } from '../../support/maps.js';
import {
  atPointer,
  fileBeside,
  fileFromAbove,
  isRemote,
  likelyFile,
  splitReference,
} from '../common/addresses.js';
import type { ContractFile } from '../common/contract.js';
import type { DocumentPart } from '../common/document-part.js';
import type { Rewriting } from './rewriting.js';

const MAX_FIELDS = 20_000;

/** Each type's ODCS logical type, and the one spelling of it that is compared. */
const TYPES = toMap<[logical: string | undefined, spelling: string]>({
  ...spellings('string', 'string', 'text', 'varchar'),
  ...spellings('number', 'decimal', 'number', 'numeric'),
  ...spellings('number', 'float'),
  ...spellings('number', 'double'),
  ...spellings('integer', 'int', 'integer'),
  ...spellings('integer', 'bigint', 'long'),
  ...spellings('timestamp', 'timestamp_tz', 'timestamp'),
  ...spellings('timestamp', 'timestamp_ntz'),
  ...spellings('object', 'object', 'record', 'struct'),
  ...Object.fromEntries(['boolean', 'date', 'time', 'array', 'map'].map((type) => [type, [type, type]])),
});
const OPTIONS = [
  ...['format', 'pattern', 'minLength', 'maxLength'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'],
];
/** Keys that get another name or place, or that only describe. */
const NOT_COPIED = [
  ...OPTIONS,
  ...['$ref', 'ref', 'type', 'precision', 'scale', 'primary', 'fields', 'items', 'keys', 'values', 'config'],
  ...['name', 'domain', 'title', 'example', 'links', 'lineage'],
];

function spellings(logical: string, ...names: [string, ...string[]]): Record<string, [string, string]> {
  return Object.fromEntries(names.map((name) => [name, [logical, names[0]]]));
}

export function without(fields: unknown, keys: string[]): Fields {
  return Object.fromEntries(Object.entries(asFields(fields)).filter(([key]) => !keys.includes(key)));
}

/** Drops what has no value, since an ODCS key that is there counts as set. */
export function stated(fields: Fields): Fields {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || value === null || (isFields(value) && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));
}

/** Turns the fields of a Data Contract Specification file into ODCS properties. */
export class OlderFields {
  private count = 0;

  constructor(
    private readonly file: ContractFile,
    private readonly rewriting: Rewriting,
    /** The key under `config` that has a field's type on the contract's server. */
    private readonly physicalTypeKey: string,
  ) {}

  /** `key` names the fields of the model's primary key, and `holders` are the definitions that these are within. */
  properties(fields: DocumentPart, key: string[] = [], holders: DocumentPart[] = []): Fields[] {
    return this.rewriting.from(
      fields,
      namedIn(fields).map(([name, at]) => {
        const property = this.property(at, holders);
        return Object.assign(property, { name }, key.includes(name) && { primaryKey: true });
      }),
    );
  }

  private property(field: DocumentPart, holders: DocumentPart[]): Fields {
    if (++this.count > MAX_FIELDS) {
      const problem = `its definitions make more than the limit of ${MAX_FIELDS} fields`;
      throw this.file.document().fault(problem, 'Split it into smaller contracts.');
    }
    const { layers, unfollowed, at } = this.inherit(field, holders);
    const settings: Fields = Object.fromEntries(
      layers.toReversed().flatMap(({ value }) => Object.entries(asFields(value))),
    );
    const inner = (key: string): Fields | undefined =>
      isFields(at(key).value) ? this.property(at(key), [...holders, ...layers]) : undefined;
    const config = at('config');
    const physicalKey = [this.physicalTypeKey, 'physicalType'].find((key) => config.has(key)) ?? '';
    const written = asTexts(typeof field.value === 'string' ? field.value : settings.type)[0]
      ?.trim()
      .toLowerCase();
    const [logicalType, spelling = written] = TYPES.get(written ?? '') ?? [];
    const size = [settings.precision ?? 38, settings.scale ?? 0].flatMap(asTexts).join();
    const [key, value] = [inner('keys'), inner('values')];
    const property = stated({
      ...without(settings, NOT_COPIED),
      $ref: unfollowed,
      logicalType,
      dataType: spelling === 'decimal' ? `decimal(${size})` : spelling,
      physicalType: config.text(physicalKey),
      primaryKey: settings.primaryKey ?? settings.primary,
      pii: settings.pii === false ? undefined : settings.pii,
      logicalTypeOptions: stated(Object.fromEntries(OPTIONS.map((option) => [option, settings[option]]))),
      properties: at('fields').value ? this.properties(at('fields'), [], [...holders, ...layers]) : undefined,
      items: inner('items'),
      map: (key ?? value) && { key: key ?? { logicalType: 'string', dataType: 'string' }, value },
      config: without(config.value, [physicalKey]),
      quality: this.withFiles(at('quality')),
    });
    return this.rewriting.from(field, property);
  }

  /** A field or a model, then the definitions from which it inherits. `at` finds a key in the first that has it. */
  inherit(
    start: DocumentPart,
    holders: DocumentPart[] = [],
  ): { layers: DocumentPart[]; unfollowed?: string; at: (key: string) => DocumentPart } {
    const layers = [start];
    const at = (key: string): DocumentPart => (layers.find((layer) => layer.has(key)) ?? start).at(key);
    for (const layer of layers) {
      const ref = layer.text('$ref') ?? layer.text('ref');
      const target = ref === undefined ? undefined : this.target(ref, layer);
      if (target && ![...holders, ...layers].includes(target)) layers.push(target);
      // A definition within itself is compared where it first stands.
      else if (ref !== undefined)
        return { layers, at, unfollowed: target ? 'itself' : this.withContent(ref, layer) };
    }
    return { layers, at };
  }

  private target(ref: string, from: DocumentPart): DocumentPart | undefined {
    const { address, fragment } = splitReference(ref);
    const file = address === '' ? from.file : this.fileAt(address, from);
    if (file === undefined && (isRemote(address) || address.startsWith('file:///'))) return undefined;
    const document = file === undefined ? undefined : this.file.open(file);
    const target = document && atPointer(document, fragment);
    if (isFields(target?.value)) return target;
    throw from.at('$ref').fault(`the $ref "${ref}" points to nothing`, 'Correct it, or add what it names.');
  }

  private fileAt(address: string, { file }: DocumentPart): string | undefined {
    return fileBeside(address, file, this.file.tree) ?? fileFromAbove(address, file, this.file.tree);
  }

  /** A value in which each `$ref` also stands for what it likely names, so that an edit there is told. */
  withFiles(at: DocumentPart): unknown {
    if (Array.isArray(at.value)) return at.items().map((item) => this.withFiles(item));
    if (!isFields(at.value)) return at.value;
    const readValue = (key: string): unknown =>
      key === '$ref' ? this.withContent(at.text(key) ?? '', at) : this.withFiles(at.at(key));
    return this.rewriting.from(at, Object.fromEntries(at.keys().map((key) => [key, readValue(key)])));
  }

  private withContent(ref: string, from: DocumentPart): string {
    const { address } = splitReference(ref);
    const file = address && (this.fileAt(address, from) ?? likelyFile(address, from.file, this.file.tree));
    const text = file && this.file.text(file);
    return text ? `${ref} (${hash('sha1', text).slice(0, 8)})` : ref;
  }
}

/** A mapping from each name to its item, or as some write it, a list of items that each have a `name`. */
export function namedIn(holder: DocumentPart): [string, DocumentPart][] {
  if (holder.value && typeof holder.value !== 'object')
    throw holder.fault('a mapping is expected here', 'Write each name as a key.');
  const listed = holder.items().map((at): [string, DocumentPart] => {
    const name = at.text('name');
    if (name === undefined) throw at.fault('this item has no name', 'Write each name as a key.');
    return [name, at];
  });
  return [...listed, ...holder.keys().map((name): [string, DocumentPart] => [name, holder.at(name)])];
}
