import { EVERY_CONSUMER } from '../../model/change.js';
import { ANY_KEY, directions, DIRECTIONS, type SchemaDifference, type Sunset } from '../common/contract.js';
import { columnRemoval, settingChange, sunsetChange, readSunset, unjudged } from '../common/keywords.js';
import type { WalkStep } from '../common/walk.js';
import {
  allowsAnything,
  asDeclared,
  listDeclared,
  findItemSchema,
  findOthersSchema,
  listPatterns,
  findPropertySchema,
  listRequired,
} from './members.js';
import { keywordAt, typeName, type Schema, type SchemaVariant } from './schema.js';

type ObjectStep = WalkStep<Schema | SchemaVariant>;

/** One side's word on one property. */
interface PropertyTerms {
  schema: Schema;
  /** The same, unless a closed part of an `allOf` rules the property out. */
  written: Schema;
  declared: boolean;
  required: boolean;
}

/** Producers are taken to send only what they declare: by name, by pattern, or by a schema for all the rest. */
export function objectSteps(before: SchemaVariant, after: SchemaVariant): ObjectStep[] {
  const [olds, news] = [readProperties(before), readProperties(after)];
  const names = new Set([...listDeclared(before), ...listDeclared(after)]);
  return [
    ...[...names].flatMap((name) => propertySteps(olds(name), news(name)).map((step) => ({ ...step, name }))),
    ...patternSteps(before, after),
    ...otherSteps(before, after),
  ];
}

/** The removal of each property of a lost branch, or of its items, that no branch on the head declares. */
export function lostPropertySteps(before: SchemaVariant, branches: SchemaVariant[]): ObjectStep[] {
  const listObjects = (branch: SchemaVariant): SchemaVariant[] =>
    (branch.kind === 'array' ? findItemSchema(branch, Infinity).variants() : [branch]).filter(
      ({ kind }) => kind === 'object',
    );
  const alike = branches.filter(({ kind }) => kind === before.kind).flatMap(listObjects);
  const kept = new Set(alike.flatMap((object) => [...listDeclared(object)]));
  return listObjects(before).flatMap((object) => {
    const readTerms = readProperties(object);
    return [...listDeclared(object)]
      .filter((name) => !kept.has(name))
      .map((name) => ({ name, difference: { ...describeRemoval(readTerms(name)), breaks: [] } }));
  });
}

function readProperties(variant: SchemaVariant): (name: string) => PropertyTerms {
  const [declared, required] = [listDeclared(variant), listRequired(variant)];
  return (name) => ({
    schema: findPropertySchema(variant, name),
    written: asDeclared(variant, name),
    declared: declared.has(name),
    required: required.has(name),
  });
}

function propertySteps(old: PropertyTerms, now: PropertyTerms): ObjectStep[] {
  if (!now.declared) return removalSteps(old, now);
  const dated = sunsetChange(undefined, old.declared ? undefined : sunsetIn(now));
  if (!old.declared) return [...additionSteps(old, now), ...dated.map((difference) => ({ difference }))];
  const inner: ObjectStep[] = [{ inner: [old.schema, now.schema], sunset: sunsetIn(old) }];
  if (old.written !== old.schema || now.written !== now.schema)
    inner.push({ inner: [old.written, now.written], sunset: sunsetIn(old) });
  if (old.required === now.required) return inner;
  const change: Omit<SchemaDifference, 'at'> = now.required
    ? { rule: 'column-made-required', says: 'is now required', before: 'optional', after: 'required' }
    : { rule: 'column-made-optional', says: 'is no longer required', before: 'required', after: 'optional' };
  return [
    ...inner,
    { difference: { ...change, breaks: directions(now.required, old.required), at: now.written.at } },
  ];
}

function sunsetIn({ written }: PropertyTerms): Sunset | undefined {
  return written.parts.map(readSunset).find(Boolean);
}

function describeRemoval(old: PropertyTerms): SchemaDifference {
  return {
    ...columnRemoval(typeName(old.written), old.written.at),
    breaks: directions(false, old.required),
    sunsets: { before: sunsetIn(old) },
  };
}

function removalSteps(old: PropertyTerms, now: PropertyTerms): ObjectStep[] {
  const difference = describeRemoval(old);
  return [{ difference }, ...clashSteps(difference, old, now)];
}

function additionSteps(old: PropertyTerms, now: PropertyTerms): ObjectStep[] {
  const addition = { after: typeName(now.written), at: now.written.at };
  if (now.required) {
    const advice = 'Leave it out of `required`, so that old data stays valid.';
    const difference: SchemaDifference = {
      ...addition,
      rule: 'required-column-added',
      says: 'is added and required',
      breaks: ['backward'],
      advice,
    };
    return [{ difference }, ...clashSteps(difference, old, now)];
  }
  const difference: SchemaDifference = { ...addition, rule: 'column-added', says: 'is added', breaks: [] };
  const clash: SchemaDifference = {
    ...difference,
    rule: 'disallowed-column-added',
    says: 'is added to an object that ruled it out or gave it another type',
    advice: 'Open the object first, and add the property once the readers have that schema.',
    reach: EVERY_CONSUMER,
  };
  return [{ difference }, ...clashSteps(clash, old, now)];
}

/** On the side that does not name it, a property falls under what that side says of all others. */
function clashSteps(difference: SchemaDifference, old: PropertyTerms, now: PropertyTerms): ObjectStep[] {
  if (allowsAnything((old.declared ? now : old).schema)) return [];
  return [{ difference: { ...difference, breaks: DIRECTIONS }, unless: () => [[old.schema, now.schema]] }];
}

function patternSteps(before: SchemaVariant, after: SchemaVariant): ObjectStep[] {
  const [olds, news] = [listPatterns(before), listPatterns(after)];
  const at = keywordAt(after, 'patternProperties');
  const [old, now] = [olds, news].map((patterns) => patterns.join(', ') || undefined);
  const shared = olds.filter((pattern) => news.includes(pattern));
  return [
    ...shared.map((pattern): ObjectStep => ({
      name: ANY_KEY,
      inner: [findOthersSchema(before, pattern), findOthersSchema(after, pattern)],
    })),
    ...unjudged('patternProperties', old, now, at).map((difference) => ({ difference, doubtful: true })),
  ];
}

function otherSteps(before: SchemaVariant, after: SchemaVariant): ObjectStep[] {
  const [old, now] = [findOthersSchema(before), findOthersSchema(after)];
  const sends = (variant: SchemaVariant, others: Schema): boolean =>
    others.variants().length > 0 &&
    (!allowsAnything(others) || listDeclared(variant).size + listPatterns(variant).length === 0);
  const only = directions(sends(before, old), sends(after, now));
  if (only.length > 0) return [{ name: ANY_KEY, inner: [old, now], only }];
  const [wasOpen, isOpen] = [allowsAnything(old), allowsAnything(now)];
  if (wasOpen === isOpen) return [];
  const change = settingChange('additionalProperties', String(wasOpen), String(isOpen));
  const says = `${change.says}, which matters only where undeclared properties are sent`;
  const at = keywordAt(after, 'additionalProperties');
  return [
    { difference: { ...change, rule: isOpen ? 'values-widened' : 'values-narrowed', says, breaks: [], at } },
  ];
}
