import { isFields, asList } from '../../support/json.js';
import { compareTypes } from '../../warehouses/types/compare.js';
import { ANY_KEY, type SchemaDifference } from '../common/contract.js';
import {
  canonical,
  gainedValues,
  lostValues,
  quoteShort,
  settingChange,
  unjudged,
  unjudgedKeys,
} from '../common/keywords.js';
import type { DocumentPart } from '../common/document-part.js';
import { onlyIn } from '../common/pairing.js';
import { readLogicalType } from './read.js';

const TYPE_RULES = {
  changed: 'type-changed',
  narrowed: 'type-narrowed',
  widened: 'type-widened',
  removed: 'column-removed',
  added: 'column-added',
} as const;

/** A property's physical, logical and, in the older specification, exact type. Another type is told once. */
export function typeChanges(
  old: DocumentPart,
  now: DocumentPart,
  warehouse: string | undefined,
): SchemaDifference[] {
  const [oldPhysical, newPhysical] = [old.text('physicalType'), now.text('physicalType')];
  const [oldLogical, newLogical] = [readLogicalType(old), readLogicalType(now)];
  // ODCS 3.0 had only `date` for what 3.1 calls `timestamp` and `time`, and 3.1 had no `map` or `vector`.
  const isRespelt =
    /^(date time(stamp)?|object map|array vector)$/.test(`${oldLogical ?? ''} ${newLogical ?? ''}`) &&
    newPhysical !== undefined &&
    oldPhysical !== undefined;
  const lists = [
    typeChange('physicalType', oldPhysical, newPhysical, now, warehouse),
    now.has('dataType') ? typeChange('dataType', old.text('dataType'), now.text('dataType'), now) : [],
    isRespelt ? [] : typeChange('logicalType', oldLogical, newLogical, now),
  ];
  return lists.find((list) => list.some(({ rule }) => rule === 'type-changed')) ?? lists.flat();
}

function typeChange(
  key: string,
  old: string | undefined,
  now: string | undefined,
  holder: DocumentPart,
  warehouse?: string,
): SchemaDifference[] {
  const at = holder.at(key);
  if (old === undefined) return [];
  if (now === undefined) return unjudged(key, old, undefined, at);
  return compareTypes(old, now, warehouse).map(({ kind, path, mapAt, before, after }) => {
    const [from = '', to = ''] = path.length === 0 ? [old, now] : [before, after];
    const says =
      kind === 'removed' || kind === 'added'
        ? `is ${kind}`
        : `changes type from ${quoteShort(from)} to ${quoteShort(to)}`;
    const steps = mapAt === undefined ? path : path.toSpliced(mapAt, 0, ANY_KEY);
    return { rule: TYPE_RULES[kind], says, path: steps, before, after, at };
  });
}

/** Compares the `logicalTypeOptions` of two properties. */
export function optionChanges(before: DocumentPart, after: DocumentPart): SchemaDifference[] {
  const [old, now] = [before.at('logicalTypeOptions'), after.at('logicalTypeOptions')];
  const judged = new Set(['required']);
  const changed = (key: string, rule: SchemaDifference['rule'], fallback?: string): SchemaDifference[] => {
    const [from = fallback, to = fallback] = [old.text(key), now.text(key)];
    if (from === undefined || to === undefined) return [];
    judged.add(key);
    const isSame = from.toLowerCase() === to.toLowerCase() || Number(from) === Number(to);
    return isSame ? [] : [{ ...settingChange(key, from, to), rule, at: now.at(key) }];
  };
  const isShorter = Number(now.text('maxLength')) < Number(old.text('maxLength'));
  const differences = [
    ...changed('maxLength', isShorter ? 'type-narrowed' : 'type-widened'),
    ...(readLogicalType(before) === 'vector'
      ? [...changed('dimensions', 'type-changed'), ...changed('elementType', 'type-changed', 'float32')]
      : []),
  ];
  if (![old, now].some((options) => options.get('normalized'))) judged.add('normalized');
  return [...differences, ...unjudgedKeys(old, now, judged)];
}

/** The values that a property's `enum` allows. An entry is a value, or has one beside its label and description. */
export function readEnum(property: DocumentPart): unknown[] | undefined {
  const entries = property.at('enum').items();
  return entries.length === 0
    ? undefined
    : entries.map((at) => (isFields(at.value) ? at.get('value') : at.value));
}

/** Before ODCS 3.2 had `enum`, a quality rule listed the values. Loose contracts list them among the options. */
function listAllowedValues(property: DocumentPart): string[] | undefined {
  const inRules = property
    .at('quality')
    .items()
    .flatMap((rule) => asList(rule.at('arguments').get('validValues') ?? rule.get('validValues')));
  const values = readEnum(property) ?? readEnum(property.at('logicalTypeOptions')) ?? inRules;
  return values.length > 0 ? values.map(canonical).sort() : undefined;
}

/**
 * Consumers may filter on a value that goes, and may not expect one that comes. Either is a warning. Both together are a
 * break: the rows go on under other values, and a filter on the old ones finds nothing.
 */
export function enumChanges(before: DocumentPart, after: DocumentPart): SchemaDifference[] {
  const [olds, news] = [before, after].map(listAllowedValues);
  const at = after.at('enum');
  // Any other edit of a rule or an option is reported as that.
  const isEnum = before.has('enum') || after.has('enum');
  if (!olds || !news) {
    if (!isEnum) return [];
    const change = { ...settingChange('enum', olds?.join(', '), news?.join(', ')), at };
    if (olds) return [{ ...change, rule: 'values-widened', severity: 'warning' }];
    return news ? [{ ...change, rule: 'constraint-added' }] : [];
  }
  const [lost, gained] = [onlyIn(olds, news).join(', '), onlyIn(news, olds).join(', ')];
  if (lost !== '' && gained !== '') {
    const says = `can no longer be ${quoteShort(lost)}, and can now be ${quoteShort(gained)}`;
    const advice = 'Add the new values first, and remove the old ones once their consumers have moved.';
    return [{ rule: 'values-narrowed', says, before: lost, after: gained, advice, at }];
  }
  if (!isEnum || (lost === '' && gained === '')) return [];
  return [{ ...(lost === '' ? gainedValues(gained, at) : lostValues(lost, at)), severity: 'warning' }];
}
