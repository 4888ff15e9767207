import path from 'node:path';
import { isFields } from '../../support/json.js';
import type { ContractFile } from '../common/contract.js';
import type { Place } from '../common/place.js';
import { subschemasOf } from './keywords.js';

/** Gives files an address against which a relative `$id` or `$ref` resolves. Nothing is ever fetched. */
const LOCAL = 'local:/';

interface ReferenceBase {
  /** The address of the schema resource that a subschema is part of. */
  base: string;
  root: Place;
}

/** Resolves `$ref`s within one side's files. */
export class References {
  private readonly scopes = new Map<Place, ReferenceBase>();
  private readonly byAddress = new Map<string, Place>();
  private readonly targets = new Map<Place, Place | undefined>();

  constructor(private readonly file: ContractFile) {
    this.adopt(file.document());
  }

  /** What a schema's `$ref` points to; nothing where it has none, or where it is remote. */
  target(schema: Place): Place | undefined {
    const ref = schema.text('$ref');
    if (ref !== undefined && !this.targets.has(schema)) this.targets.set(schema, this.resolve(ref, schema));
    return this.targets.get(schema);
  }

  private adopt(document: Place): Place {
    if (!this.scopes.has(document))
      this.index(document, { base: addressOf(document.file, LOCAL), root: document });
    return document;
  }

  private index(schema: Place, outer: ReferenceBase): void {
    const id = schema.text('$id');
    const scope = id && !id.startsWith('#') ? { base: addressOf(id, outer.base), root: schema } : outer;
    this.scopes.set(schema, scope);
    if (scope.root === schema) this.byAddress.set(scope.base, schema);
    const anchors = [schema.text('$anchor'), schema.text('$dynamicAnchor'), id?.split('#')[1]];
    for (const anchor of anchors) if (anchor) this.byAddress.set(`${scope.base}#${anchor}`, schema);
    for (const inner of subschemasOf(schema, true)) this.index(inner, scope);
  }

  private resolve(ref: string, schema: Place): Place | undefined {
    const scope = this.scopes.get(schema) ?? { base: LOCAL, root: this.file.document() };
    const [address = '', fragment = ''] = ref.split('#');
    const absolute = addressOf(address, scope.base);
    const root = address === '' ? scope.root : this.resource(address, absolute, schema);
    if (!root && !absolute.startsWith(LOCAL)) return undefined;
    const target = root && this.within(root, decoded(fragment));
    if (target) return target;
    throw schema.at('$ref').fault(`the $ref "${ref}" points to nothing`, 'Correct it, or add what it names.');
  }

  private resource(address: string, absolute: string, from: Place): Place | undefined {
    const beside = path.posix.join(path.posix.dirname(from.file), decoded(address).replaceAll('\\', '/'));
    const isRelative = !/^([a-z][\w+.-]*:|\/)/i.test(address);
    const document = isRelative ? this.file.open(beside) : undefined;
    return document ? this.adopt(document) : (this.byAddress.get(absolute) ?? this.withId(absolute));
  }

  /** A repository's schemas often refer to each other by the addresses at which they are published. */
  private withId(address: string): Place | undefined {
    const name = (file: string): string =>
      path.posix.basename(file).replace(/(\.schema)?\.(json|ya?ml)$/i, '');
    const candidates = this.file.tree
      .list()
      .filter((file) => /\.(json|ya?ml)$/i.test(file) && name(file) === name(address));
    for (const file of candidates.filter((known) => this.file.tree.read(known)?.includes('$id'))) {
      const document = this.file.open(file);
      if (document && addressOf(document.text('$id') ?? '', LOCAL) === address) return this.adopt(document);
    }
    return undefined;
  }

  private within(root: Place, fragment: string): Place | undefined {
    const scope = this.scopes.get(root) ?? { base: LOCAL, root };
    if (!/^(\/|$)/.test(fragment)) return this.byAddress.get(`${scope.base}#${fragment}`);
    const keys = fragment === '/' ? [] : fragment.split('/').slice(1);
    const target = keys.reduce((at, key) => at.at(key.replaceAll('~1', '/').replaceAll('~0', '~')), root);
    if (!isFields(target.value) && typeof target.value !== 'boolean') return undefined;
    // A pointer can lead where no keyword does, such as to `components/schemas`.
    if (!this.scopes.has(target)) this.index(target, scope);
    return target;
  }
}

function addressOf(reference: string, base: string): string {
  return (URL.canParse(reference, base) ? new URL(reference, base).href : reference).replace(/#.*/, '');
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
