import type { Place } from '../../schemas/common/place.js';
import {
  ANNOTATIONS,
  holdsSchemas,
  referenceKeyOf,
  subschemasOf,
  typesOf,
} from '../../schemas/json-schema/keywords.js';
import type { References } from '../../schemas/json-schema/references.js';
import { listOf, textsOf, type Fields } from '../../support/json.js';
import { wordSet } from '../../support/maps.js';
import { QUALITY_KEYS } from './quality.js';
import type { JsonSchema, RecordSchema } from './record-schema.js';
import { translateValueKeywords, VALUE_KEYWORDS } from './value-keywords.js';

const COPIED = wordSet('minContains maxContains dependentRequired');
const NOT_ABOUT_VALIDITY = wordSet(`
  readOnly writeOnly contentEncoding contentMediaType contentSchema $recursiveAnchor discriminator`);
const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'];
/** These would refuse valid records if a schema under them, or beside them, were taken to allow everything. */
const NEED_EVERY_REFERENCE = wordSet('not if oneOf maxContains unevaluatedProperties unevaluatedItems');

/** Rewrites any draft as 2020-12, with each `$ref` resolved as it is for comparing contracts. */
export function translateJsonSchema(root: Place, references: References, target: RecordSchema): JsonSchema {
  const refer = (at: Place): JsonSchema => target.refer(at, () => translate(at));

  function translate(at: Place): JsonSchema {
    if (typeof at.value === 'boolean') return at.value;
    const schema = translateValueKeywords(at, target);
    for (const key of at.keys()) {
      if (VALUE_KEYWORDS.has(key) || !isAboutValidity(key, at === root)) continue;
      if (NEED_EVERY_REFERENCE.has(key) && reachesUnknown(at, key)) {
        target.skip(at.at(key), key, 'it depends on a reference that is not followed');
        if (key === 'oneOf') addParts(schema, [{ anyOf: at.at(key).items().map(translate) }]);
      } else translateKeyword(at, key, schema);
    }
    return schema;
  }

  function translateKeyword(at: Place, key: string, schema: Fields): void {
    const held = at.at(key);
    const isTuple = Array.isArray(at.get('items'));
    const referred = key === referenceKeyOf(at) && references.target(at);
    if (key === 'properties' || key === 'required')
      for (const name of [...held.keys(), ...textsOf(held.value)]) target.fieldNames.add(name);
    if (key.startsWith('unevaluated')) target.usesUnevaluated = true;

    if (referred) addParts(schema, [refer(referred)]);
    else if (REFERENCES.includes(key))
      target.skip(held, `${key}: ${at.text(key) ?? ''}`, 'this reference is not followed');
    else if (key === 'type') schema.type = [...new Set(typesOf(at))];
    else if (key === 'required') schema.required = textsOf(held.value);
    else if (key === 'allOf') addParts(schema, held.items().map(translate));
    else if (key === 'items' && isTuple) schema.prefixItems = held.items().map(translate);
    else if (key === 'additionalItems') Object.assign(schema, isTuple && { items: translate(held) });
    else if (COPIED.has(key)) schema[key] = held.value;
    else if (holdsSchemas(key) === 'directly')
      schema[key] = Array.isArray(held.value) ? held.items().map(translate) : translate(held);
    else if (holdsSchemas(key))
      schema[key] = Object.fromEntries(
        // `dependencies` also holds lists of names.
        held
          .keys()
          .map((name) => [name, Array.isArray(held.get(name)) ? held.get(name) : translate(held.at(name))]),
      );
    else target.skip(held, key, 'this keyword is not known');
  }

  function reachesUnknown(holder: Place, key: string): boolean {
    const held = holder.at(key);
    const inner = Array.isArray(held.value) ? held.items() : [held];
    const reached = new Set(['not', 'if', 'oneOf'].includes(key) ? inner : [holder]);
    for (const at of reached) {
      const referred = references.target(at);
      if (!referred && REFERENCES.some((name) => at.has(name))) return true;
      for (const next of [...subschemasOf(at), referred]) if (next) reached.add(next);
    }
    return false;
  }

  return refer(root);
}

function isAboutValidity(key: string, isRoot: boolean): boolean {
  const isReadElsewhere = key === 'nullable' || (isRoot && QUALITY_KEYS.includes(key));
  return !(isReadElsewhere || ANNOTATIONS.has(key) || NOT_ABOUT_VALIDITY.has(key) || key.startsWith('x-'));
}

function addParts(schema: Fields, parts: JsonSchema[]): void {
  schema.allOf = [...listOf(schema.allOf), ...parts];
}
