import { quote } from '../../model/change.js';
import type { SchemaDifference } from '../common/contract.js';
import { unjudged } from '../common/keywords.js';
import { logicalName, type AvroType } from './schema.js';

const HAS_UNIT = /^(date$|duration$|time-|(local-)?timestamp-|(big-)?decimal)/;

/** Avro resolves the underlying types alone, so a reader takes microseconds for milliseconds without a word. */
export function logicalChange(before: AvroType, after: AvroType): SchemaDifference[] {
  const [old, now] = [logicalName(before), logicalName(after)];
  if (old === now) return [];
  // Naming a plain number's unit may only document it, but naming a scale changes what its bytes mean.
  if (!HAS_UNIT.test(old ?? '') && !now?.startsWith('decimal'))
    return unjudged('logicalType', old, now, after.at);
  const change = { before: old ?? before.kind, after: now ?? after.kind, at: after.at };
  const says = `changes from ${quote(change.before)} to ${quote(change.after)}`;
  const [oldScale, newScale] = [before, after].map(({ at }) =>
    at.text('logicalType') === 'decimal' ? (at.text('scale') ?? '0') : undefined,
  );
  if (oldScale === undefined || oldScale !== newScale) {
    return [{ ...change, rule: 'unit-changed', says: `${says}, so the same bytes mean another value` }];
  }
  const isWider = Number(after.at.get('precision')) > Number(before.at.get('precision'));
  return [{ ...change, rule: isWider ? 'type-widened' : 'type-narrowed', says }];
}
