import { quote, type Direction } from '../../model/change.js';
import { prose } from '../../model/text.js';
import { isFields, asList } from '../../support/json.js';
import type { SchemaDifference, Sunset } from './contract.js';
import type { DocumentPart, Position } from './document-part.js';

export const SUNSET_KEYS = ['remove_after', 'sunset', 'x-remove-after', 'x-sunset'];
const MAX_SHOWN = 80;

/** The same text for the same value, whatever the order of its keys. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${asList(value).map(canonical).join(',')}]`;
  if (!isFields(value)) return JSON.stringify(value ?? null);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join(',')}}`;
}

export function quoteShort(text: string): string {
  return quote(text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text);
}

/** "gains `x`", "loses `x`" or "changes `x`", with the values. */
export function settingChange(
  key: string,
  before?: string,
  after?: string,
): Pick<SchemaDifference, 'says' | 'before' | 'after'> {
  const [old, now] = [before, after].map((value) => (value === undefined ? undefined : `${key}: ${value}`));
  const says =
    before === undefined || after === undefined
      ? `${old === undefined ? 'gains' : 'loses'} ${quoteShort(old ?? now ?? key)}`
      : `changes ${quote(key)} from ${quoteShort(before)} to ${quoteShort(after)}`;
  return { says, before: old, after: now };
}

/** Nothing where the setting is as it was. */
export function judgedSetting(
  rule: SchemaDifference['rule'],
  key: string,
  before: string | undefined,
  after: string | undefined,
  at: Position,
): SchemaDifference[] {
  return before === after ? [] : [{ ...settingChange(key, before, after), rule, at }];
}

export function unjudged(
  key: string,
  before: string | undefined,
  after: string | undefined,
  at: Position,
): SchemaDifference[] {
  if (before === after) return [];
  const change = settingChange(key, before, after);
  return [{ ...change, rule: 'keyword-changed', says: `${change.says}, which is not judged`, at }];
}

/** A warning for each changed key that is not among those already judged. */
export function unjudgedKeys(
  before: DocumentPart,
  after: DocumentPart,
  judged: ReadonlySet<string>,
): SchemaDifference[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((key) => !judged.has(key))
    .flatMap((key) => unjudged(key, readSetting(before, key), readSetting(after, key), after.at(key)));
}

export function columnRemoval(type: string | undefined, at: Position): SchemaDifference {
  return { rule: 'column-removed', says: 'is removed', before: type, at, gone: true };
}

export function typeChange(
  before: string,
  after: string,
  breaks: Direction[],
  at: Position,
): SchemaDifference {
  const says = `changes type from ${quoteShort(before)} to ${quoteShort(after)}`;
  return { rule: 'type-changed', says, before, after, breaks, at };
}

export function lostValues(before: string, at: Position, breaks?: Direction[]): SchemaDifference {
  return { rule: 'values-narrowed', says: `can no longer be ${quoteShort(before)}`, before, breaks, at };
}

export function gainedValues(after: string, at: Position, breaks?: Direction[]): SchemaDifference {
  return { rule: 'values-widened', says: `can now be ${quoteShort(after)}`, after, breaks, at };
}

/** For a union that gains or loses its null. */
export function nullChange(direction: Direction): Pick<SchemaDifference, 'rule' | 'says'> {
  return direction === 'forward'
    ? { rule: 'column-made-optional', says: 'may now be null' }
    : { rule: 'column-made-required', says: 'may no longer be null' };
}

export function readSetting(place: DocumentPart | undefined, key: string): string | undefined {
  return place?.has(key) ? canonical(place.get(key)) : undefined;
}

export function descriptionChange(
  before: string | undefined,
  after: string | undefined,
  at: Position,
): SchemaDifference[] {
  const [old, now] = [before, after].map((text) => prose(text ?? ''));
  if (old === now) return [];
  return [{ rule: 'description-changed', says: 'has a new description', before: old, after: now, at }];
}

export function defaultChange(
  before: string | undefined,
  after: string | undefined,
  at: Position,
): SchemaDifference[] {
  if (before === after) return [];
  const severity = before === undefined ? 'info' : undefined;
  return [{ ...settingChange('default', before, after), rule: 'default-changed', severity, at }];
}

export function readSunset(place: DocumentPart | undefined): Sunset | undefined {
  const key = SUNSET_KEYS.find((known) => place?.text(known) !== undefined);
  return place && key ? { date: place.text(key) ?? '', at: place.at(key) } : undefined;
}

/** Whether the new date gives fair notice is decided later, with the policy at hand. */
export function sunsetChange(before: Sunset | undefined, after: Sunset | undefined): SchemaDifference[] {
  if (after === undefined || before?.date === after.date) return [];
  return [{ rule: 'deprecation-announced', says: 'is deprecated', sunsets: { before, after }, at: after.at }];
}
