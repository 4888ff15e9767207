import { fieldsOf, isFields, listOf, textOf, type Fields } from '../../support/json.js';

/** A node is an object whose only key is its kind. Anything else has the kind "". */
export function unwrap(value: unknown): [kind: string, fields: Fields] {
  const keys = isFields(value) ? Object.keys(value) : [];
  const kind = keys.length === 1 ? keys[0] : undefined;
  return kind === undefined ? ['', {}] : [kind, fieldsOf(fieldsOf(value)[kind])];
}

export function nodeOf(value: unknown, kind: string): Fields | undefined {
  const fields = fieldsOf(value)[kind];
  return isFields(fields) ? fields : undefined;
}

export function writtenName(identifier: unknown): string | undefined {
  return textOf(typeof identifier === 'string' ? identifier : fieldsOf(identifier).name);
}

/** An identifier's text, in lower case. */
export function nameOf(identifier: unknown): string | undefined {
  return writtenName(identifier)?.toLowerCase();
}

export function namesOf(value: unknown): string[] {
  return listOf(value).flatMap((each) => nameOf(each) ?? []);
}

/** The parser joins the parts of some qualified names into one identifier. */
export function partsOf(identifier: unknown): string[] {
  const name = nameOf(identifier);
  if (name === undefined) return [];
  return fieldsOf(identifier).quoted ? [name] : name.split('.');
}

export function literalOf(value: unknown, type: 'string' | 'number'): string | undefined {
  const literal = nodeOf(value, 'literal');
  return literal?.literal_type === type && typeof literal.value === 'string' ? literal.value : undefined;
}

/** The text of a name that stands alone, whichever node the parser made of it. */
export function bareNameOf(value: unknown): string | undefined {
  const [kind, fields] = unwrap(value);
  if (kind === 'column') return fields.table ? undefined : nameOf(fields.name);
  if (kind === 'var') return nameOf(fields.this);
  return kind === 'identifier' ? nameOf(fields) : undefined;
}

/** Where a node stood, and the comments round it. */
export function isNoise(key: string): boolean {
  return key === 'span' || key.endsWith('comments');
}

export function omit(fields: Fields, keys: readonly string[]): unknown[] {
  return Object.keys(fields)
    .filter((key) => fields[key] && !keys.includes(key) && !isNoise(key))
    .map((key) => fields[key]);
}
