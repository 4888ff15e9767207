import { isFields, asList } from '../../support/json.js';
import { wordSet } from '../../support/maps.js';
import { SUNSET_KEYS } from '../common/keywords.js';
import type { DocumentPart } from '../common/document-part.js';

export const KINDS = ['array', 'boolean', 'null', 'number', 'object', 'string'] as const;
export type Kind = (typeof KINDS)[number];

export const DEFINITIONS = ['$defs', 'definitions'];
const REFERENCES = ['$ref', '$dynamicRef'];
const MAPS = ['properties', 'patternProperties', 'dependentSchemas', 'dependencies'];
const LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems'];
const SINGLES = wordSet(`
  items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties
  propertyNames not if then else contentSchema`);
export const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'];

/** Keywords that say nothing of which data is valid. */
export const ANNOTATIONS = new Set([
  ...wordSet('$schema $id id $anchor $dynamicAnchor $comment $vocabulary'),
  ...wordSet('title description examples example default deprecated'),
  ...DEFINITIONS,
  ...SUNSET_KEYS,
]);

/** Keywords whose effect on old and new readers is worked out. A change to any other is a warning. */
export const JUDGED = new Set([
  ...['$ref', 'allOf', 'anyOf', 'oneOf', 'type', 'nullable', 'enum', 'const', 'pattern', 'format', ...COUNTS],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'uniqueItems'],
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'required', 'dependentRequired'],
  ...['properties', 'patternProperties', 'additionalProperties', 'unevaluatedProperties'],
]);

export function isSchema(value: unknown): boolean {
  return isFields(value) || typeof value === 'boolean';
}

/** The keyword by which a schema refers to another. */
export function findReferenceKey(schema: DocumentPart): string | undefined {
  return REFERENCES.find((key) => schema.text(key) !== undefined);
}

export function holdsSchemas(keyword: string): 'by-name' | 'directly' | undefined {
  if (MAPS.includes(keyword) || DEFINITIONS.includes(keyword)) return 'by-name';
  return LISTS.includes(keyword) || SINGLES.has(keyword) ? 'directly' : undefined;
}

export function listSubschemas(schema: DocumentPart, withDefinitions = false): DocumentPart[] {
  return schema.keys().flatMap((keyword) => {
    const holds = holdsSchemas(keyword);
    if (!holds || (!withDefinitions && DEFINITIONS.includes(keyword))) return [];
    const at = schema.at(keyword);
    if (holds === 'directly') return Array.isArray(at.value) ? at.items() : [at];
    const values = at.keys().map((name) => at.at(name));
    return keyword === 'dependencies' ? values.filter(({ value }) => !Array.isArray(value)) : values;
  });
}

/** In YAML an unquoted `null` among the types is no text, and plainly means the type. */
export function listTypes(schema: DocumentPart): string[] | undefined {
  if (!schema.has('type')) return undefined;
  const types = [schema.get('type')].flat().map(String);
  return schema.get('nullable') === true ? [...types, 'null'] : types;
}

type Form = [keywords: string[], expected: string, fits: (value: unknown) => boolean];

const FORMS: Form[] = [
  [[...MAPS, ...DEFINITIONS, 'dependentRequired'], 'a mapping', isFields],
  [[...LISTS, 'enum'], 'a list', Array.isArray],
  [['required'], 'a list of names', (value) => Array.isArray(value) && !asList(value).some(isFields)],
  [[...COUNTS, 'minimum', 'maximum', 'multipleOf'], 'a number', (value) => typeof value === 'number'],
  [
    ['exclusiveMinimum', 'exclusiveMaximum'],
    'a number',
    (value) => ['number', 'boolean'].includes(typeof value),
  ],
  [['$ref', 'pattern', 'format'], 'a text', (value) => typeof value === 'string'],
];

/** Refuses what would otherwise be misread. */
export function checkKeywords(schema: DocumentPart): void {
  if (!isSchema(schema.value))
    throw schema.fault('a schema is expected here', 'Write one, such as {"type": "string"}.');
  for (const keyword of schema.keys()) {
    const [, expected, fits] = FORMS.find(([keywords]) => keywords.includes(keyword)) ?? [];
    if (fits?.(schema.get(keyword)) === false)
      throw schema.at(keyword).fault(`"${keyword}" is not ${expected}`, 'Correct it.');
  }
  const known = [...KINDS, 'integer'].sort();
  const unknown = listTypes(schema)?.find((type) => !known.includes(type));
  if (unknown !== undefined) {
    throw schema
      .at('type')
      .fault(`"${unknown}" is not a type of JSON Schema`, `Use one of ${known.join(', ')}.`);
  }
}
