import type { Direction } from '../../model/change.js';
import { asFields, asTexts } from '../../support/json.js';
import { directions, DIRECTIONS, type SchemaDifference } from '../common/contract.js';
import {
  canonical,
  gainedValues,
  lostValues,
  settingChange,
  typeChange,
  unjudged,
} from '../common/keywords.js';
import { onlyIn } from '../common/pairing.js';
import { keywordAt, type SchemaVariant } from './schema.js';
import { admitted, findBound, isMultiple, isTighter, listSettings, type Bound } from './values.js';

/** Formats of which no value fits another. */
const DISJOINT_FORMATS = ['date', 'date-time', 'time', 'duration', 'email', 'uuid', 'ipv4', 'ipv6'];

/** How the values that two variants of one type allow differ, leaving their properties and items aside. */
export function limitChanges(before: SchemaVariant, after: SchemaVariant): SchemaDifference[] {
  const isPlain = before.kind !== 'object' && before.kind !== 'array';
  const listed = before.values ?? after.values;
  const formats =
    before.kind === 'string' || before.kind === 'number' ? textChange('format', before, after) : [];
  if (listed && isPlain) return [...listChanges(before, after), ...formats];
  return [
    ...(listed ? listChanges(before, after) : []),
    ...formats,
    ...boundChange('min', before, after),
    ...boundChange('max', before, after),
    ...(before.kind === 'number' ? [...integerChange(before, after), ...factorChange(before, after)] : []),
    ...(before.kind === 'string' ? textChange('pattern', before, after) : []),
    ...(before.kind === 'array' ? demandChanges('uniqueItems', before, after, uniqueness) : []),
    ...(before.kind === 'object' ? demandChanges('dependentRequired', before, after, dependents) : []),
  ];
}

function limitChange(
  keyword: string,
  after: SchemaVariant,
  breaks: Direction[],
  old?: string,
  now?: string,
): SchemaDifference[] {
  if (breaks.length === 0) return [];
  const rule = breaks.includes('backward') ? 'values-narrowed' : 'values-widened';
  return [{ ...settingChange(keyword, old, now), rule, breaks, at: keywordAt(after, keyword) }];
}

function listChanges(before: SchemaVariant, after: SchemaVariant): SchemaDifference[] {
  const refused = (writer: SchemaVariant, reader: SchemaVariant): string => {
    const allowed = new Set((reader.values ?? admitted(reader, writer.values ?? [])).map(canonical));
    const values = (writer.values ?? []).filter((value) => !allowed.has(canonical(value)));
    return values.map(canonical).sort().join(', ');
  };
  const [lost, gained] = [refused(before, after), refused(after, before)];
  if (!before.values || !after.values) {
    const [old, now] = [before, after].map(({ values }) => values?.map(canonical).sort().join(', '));
    return limitChange(
      'enum',
      after,
      directions(!before.values || lost !== '', !after.values || gained !== ''),
      old,
      now,
    );
  }
  const at = keywordAt(after, 'enum');
  return [
    ...(lost === '' ? [] : [lostValues(lost, at, ['backward'])]),
    ...(gained === '' ? [] : [gainedValues(gained, at, ['forward'])]),
  ];
}

function boundChange(end: 'min' | 'max', before: SchemaVariant, after: SchemaVariant): SchemaDifference[] {
  const [old, now] = [findBound(before, end), findBound(after, end)];
  const breaks = directions(isTighter(now, old, end), isTighter(old, now, end));
  const keyword = (now ?? old)?.keyword ?? end;
  const text = (bound?: Bound): string | undefined =>
    bound && (bound.keyword === keyword ? String(bound.value) : `${bound.value} (${bound.keyword})`);
  return limitChange(keyword, after, breaks, text(old), text(now));
}

function integerChange(before: SchemaVariant, after: SchemaVariant): SchemaDifference[] {
  if (before.integer === after.integer) return [];
  const [old, now] = before.integer ? ['integer', 'number'] : ['number', 'integer'];
  return [typeChange(old, now, directions(after.integer, before.integer), after.at)];
}

function factorChange(before: SchemaVariant, after: SchemaVariant): SchemaDifference[] {
  const factors = (variant: SchemaVariant): number[] => listSettings(variant, 'multipleOf').map(Number);
  const refuses = (reader: SchemaVariant, writer: SchemaVariant): boolean =>
    factors(reader).some(
      (factor) =>
        ![...factors(writer), ...(writer.integer ? [1] : [])].some((own) => isMultiple(own, factor)),
    );
  const [old, now] = [before, after].map((variant) => factors(variant).join(', ') || undefined);
  return old === now
    ? []
    : limitChange('multipleOf', after, directions(refuses(after, before), refuses(before, after)), old, now);
}

/** One more pattern or format allows less. Whether one pattern allows all that another does is not worked out. */
function textChange(keyword: string, before: SchemaVariant, after: SchemaVariant): SchemaDifference[] {
  const [olds, news] = [listSettings(before, keyword), listSettings(after, keyword)];
  const breaks = directions(
    news.some((one) => !olds.includes(one)),
    olds.some((one) => !news.includes(one)),
  );
  const [old, now] = [olds, news].map((list) => list.join(', ') || undefined);
  if (breaks.length < 2) return limitChange(keyword, after, breaks, old, now);
  const at = keywordAt(after, keyword);
  const isDisjoint =
    keyword === 'format' && [old, now].every((format) => DISJOINT_FORMATS.includes(format ?? ''));
  if (!isDisjoint) return unjudged(keyword, old, now, at);
  return [{ ...settingChange(keyword, old, now), rule: 'type-changed', breaks: DIRECTIONS, at }];
}

function demandChanges(
  keyword: string,
  before: SchemaVariant,
  after: SchemaVariant,
  listDemands: (variant: SchemaVariant) => string[],
): SchemaDifference[] {
  const [olds, news] = [listDemands(before), listDemands(after)];
  return [
    ...onlyIn(news, olds).flatMap((demand) => limitChange(keyword, after, ['backward'], undefined, demand)),
    ...onlyIn(olds, news).flatMap((demand) => limitChange(keyword, after, ['forward'], demand)),
  ];
}

function uniqueness(variant: SchemaVariant): string[] {
  return listSettings(variant, 'uniqueItems').includes(true) ? ['true'] : [];
}

/** Draft 7 lists these under `dependencies`. */
function dependents(variant: SchemaVariant): string[] {
  return [...listSettings(variant, 'dependentRequired'), ...listSettings(variant, 'dependencies')]
    .flatMap((setting) => Object.entries(asFields(setting)))
    .flatMap(([name, needed]) => asTexts(needed).map((other) => `${name} needs ${other}`));
}
