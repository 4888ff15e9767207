import { asList } from '../../support/json.js';
import { cached, once, remembered } from '../../support/maps.js';
import type { ContractFile } from '../common/contract.js';
import { canonical } from '../common/keywords.js';
import type { DocumentPart } from '../common/document-part.js';
import {
  ANNOTATIONS,
  checkKeywords,
  holdsSchemas,
  KINDS,
  findReferenceKey,
  listSubschemas,
  listTypes,
  type Kind,
} from './keywords.js';
import { fingerprintSchema } from './fingerprint.js';
import { findTags } from './members.js';
import { References } from './references.js';
import { admitted, findKind } from './values.js';

const MAX_COMBINATIONS = 100;
const COMBINERS = ['allOf', 'anyOf', 'oneOf'];

/** All that applies to one value, whichever way it is spread over `$ref`, `allOf`, `anyOf` and `oneOf`. */
export interface Schema {
  schemas: Schemas;
  at: DocumentPart;
  /** The subschemas that always apply, outermost first. */
  parts: DocumentPart[];
  /** A value is valid if it fits one of these. */
  variants(): SchemaVariant[];
  /** The `anyOf`s and `oneOf`s that had too many combinations to be taken apart. */
  tangled(): DocumentPart[];
  /** Every `oneOf` that was read as an `anyOf`. */
  exclusive(): DocumentPart[];
}

/** The values of one JSON type that fit every one of `parts`. */
export interface SchemaVariant {
  schemas: Schemas;
  at: DocumentPart;
  kind: Kind;
  integer: boolean;
  parts: DocumentPart[];
  /** Where they are few enough to be listed. */
  values?: unknown[];
}

interface Expansion {
  alternatives: DocumentPart[][];
  tangled: Set<DocumentPart>;
  exclusive: Set<DocumentPart>;
}

/** The schemas of one contract. The same parts give the same object, so that a walk over them ends. */
export class Schemas {
  readonly references: References;
  /** A variant's properties with one constant value, such as an event's `type`. */
  readonly tags = cached(findTags);
  private readonly ids = new Map<DocumentPart, number>();
  private readonly known = new Map<string, Schema>();
  private readonly variants = new Map<string, SchemaVariant[]>();

  constructor(readonly file: ContractFile) {
    this.references = new References(file);
  }

  /** Checks these schemas, and opens every file that they lead to or likely lead to. */
  check(roots: DocumentPart[]): void {
    const reached = new Set(roots);
    for (const schema of reached) {
      checkKeywords(schema);
      this.references.check(schema);
      for (const key of schema.keys()) {
        const mayRefer =
          key === findReferenceKey(schema) ? !this.references.target(schema) : !holdsSchemas(key);
        if (mayRefer && !ANNOTATIONS.has(key)) fingerprintSchema(this.references, schema, key);
      }
      for (const inner of [...listSubschemas(schema), this.references.target(schema)])
        if (inner) reached.add(inner);
    }
  }

  of(places: DocumentPart[]): Schema {
    return remembered(this.known, this.toKey(places), () => this.build(places));
  }

  private toKey(places: DocumentPart[]): string {
    for (const place of places) if (!this.ids.has(place)) this.ids.set(place, this.ids.size);
    return [...new Set(places.map((place) => this.ids.get(place)))].sort().join();
  }

  private build(places: DocumentPart[]): Schema {
    const parts = this.always(places);
    const at = places[0] ?? this.file.document();
    const expanded = once(() => this.expand(parts));
    return {
      schemas: this,
      at,
      parts,
      variants: once(() => joinLists(expanded().alternatives.flatMap((one) => this.listVariants(one)))),
      tangled: () => [...expanded().tangled],
      exclusive: () => [...expanded().exclusive],
    };
  }

  private always(places: DocumentPart[]): DocumentPart[] {
    const parts = new Set(places);
    for (const part of parts) {
      const inner = [this.references.target(part), ...part.at('allOf').items()];
      for (const place of inner) if (place) parts.add(place);
    }
    return [...parts];
  }

  private expand(parts: DocumentPart[]): Expansion {
    const expansion: Expansion = { alternatives: [], tangled: new Set(), exclusive: new Set() };
    const pending = [{ parts, decided: [] as DocumentPart[] }];
    for (const { parts: chosen, decided } of pending) {
      const choices = chosen.flatMap((part) =>
        ['anyOf', 'oneOf'].filter((key) => part.has(key)).map((key) => ({ key, at: part.at(key) })),
      );
      const open = choices.filter(({ at }) => !decided.includes(at));
      const [choice] = open;
      // One list may be of any length. It is lists within lists that multiply.
      if (!choice || (decided.length > 0 && pending.length + choice.at.items().length > MAX_COMBINATIONS)) {
        for (const { at } of open) expansion.tangled.add(at);
        expansion.alternatives.push(chosen);
        continue;
      }
      if (choice.key === 'oneOf') expansion.exclusive.add(choice.at);
      for (const branch of choice.at.items()) {
        pending.push({ parts: this.always([...chosen, branch]), decided: [...decided, choice.at] });
      }
    }
    return expansion;
  }

  /** A part that only points on adds nothing, so all that refer to one definition share its variants. */
  private listVariants(all: DocumentPart[]): SchemaVariant[] {
    const onlyPoints = (part: DocumentPart): boolean =>
      part.value !== false &&
      part
        .keys()
        .every((key) =>
          key === findReferenceKey(part)
            ? this.references.target(part)
            : COMBINERS.includes(key) || ANNOTATIONS.has(key),
        );
    const parts = all.filter((part) => !onlyPoints(part));
    const key = this.toKey(parts.length > 0 ? parts : all);
    return remembered(this.variants, key, () =>
      this.split(parts, parts[0] ?? all[0] ?? this.file.document()),
    );
  }

  private split(parts: DocumentPart[], at: DocumentPart): SchemaVariant[] {
    if (parts.some((part) => part.value === false)) return [];
    const types = parts.map(listTypes).filter((list) => list !== undefined);
    const listed = listedValues(parts);
    return KINDS.flatMap((kind) => {
      if (!types.every((list) => list.includes(kind) || (kind === 'number' && list.includes('integer'))))
        return [];
      const integer = kind === 'number' && types.some((list) => !list.includes('number'));
      const variant: SchemaVariant = { schemas: this, at, kind, integer, parts };
      const possible = listed ?? { null: [null], boolean: [false, true] }[kind as string];
      const values =
        possible &&
        admitted(
          variant,
          possible.filter((value) => findKind(value) === kind),
        );
      if (!values) return [variant];
      return values.length === 0 ? [] : [{ ...variant, values, integer: values.every(Number.isInteger) }];
    });
  }
}

function listedValues(parts: DocumentPart[]): unknown[] | undefined {
  const [first, ...others] = parts.flatMap((part) => [
    ...(part.has('enum') ? [asList(part.get('enum'))] : []),
    ...(part.has('const') ? [[part.get('const')]] : []),
  ]);
  const allowed = others.map((list) => new Set(list.map(canonical)));
  return first?.filter((value) => allowed.every((set) => set.has(canonical(value))));
}

/** A choice between constants is an `enum` in another spelling. */
function joinLists(variants: SchemaVariant[]): SchemaVariant[] {
  return KINDS.flatMap((kind) => {
    const all = [...new Set(variants.filter((variant) => variant.kind === kind))];
    const lists = kind === 'object' || kind === 'array' ? [] : all.filter((variant) => variant.values);
    const [first, second] = lists;
    if (!first || !second) return all;
    const values = [...new Set(lists.flatMap((list) => list.values))];
    const parts = [...new Set(lists.flatMap((list) => list.parts))];
    return [
      { ...first, values, parts, integer: values.every(Number.isInteger) },
      ...all.filter((variant) => !variant.values),
    ];
  });
}

export function typeName(schema: Schema): string {
  const names = [...new Set(schema.variants().map(variantName))].sort();
  return names.length >= KINDS.length ? 'any' : names.join(' | ') || 'nothing';
}

function variantName(variant: SchemaVariant): string {
  return variant.integer ? 'integer' : variant.kind;
}

/** The nearest part that has a keyword. */
export function partWith(holder: Schema | SchemaVariant, keyword: string): DocumentPart | undefined {
  return holder.parts.find((part) => part.has(keyword));
}

export function keywordAt(variant: SchemaVariant, keyword: string): DocumentPart {
  return partWith(variant, keyword)?.at(keyword) ?? variant.at;
}
