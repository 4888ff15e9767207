import { quote } from '../../model/change.js';
import type { StoredTables } from '../../warehouses/stored.js';
import { NUMBER_FAMILIES, type InferredType } from '../../warehouses/types/inferred.js';
import { parseType } from '../../warehouses/types/parse.js';
import type { Warehouse } from '../../warehouses/warehouse.js';
import type { RunEffect } from './effect.js';
import type { Retyping } from './shape.js';
import type { StoredTable } from './table.js';

/** Absent for a type of which it is not known what it converts to. */
function findKind({ family }: InferredType): string | undefined {
  if (NUMBER_FAMILIES.includes(family)) return 'number';
  if (/^(date|timestamp)/.test(family)) return 'time';
  return /^(text|boolean|array|struct)$/.test(family) ? family : undefined;
}

function haveOtherKinds({ before, after }: Retyping): boolean {
  const [from, to] = [findKind(before), findKind(after)];
  return from !== undefined && to !== undefined && from !== to;
}

/** Whether the warehouse refuses to write a value into a column, whatever the value is. */
function isRefused(value: InferredType, column: InferredType, { converts }: StoredTables): boolean {
  const [from, to] = [findKind(value), findKind(column)];
  if (converts === 'all' || from === undefined || to === undefined) return false;
  if (from !== to) return !(to === 'text' && converts === 'same kind, or to text');
  if (converts !== 'wider' || value.family === column.family) return false;
  if (from === 'time') return !(value.family === 'date' && column.family === 'datetime');
  return NUMBER_FAMILIES.indexOf(value.family) > NUMBER_FAMILIES.indexOf(column.family);
}

/** Whether `sync_all_columns` cannot give the stored values the new type. */
export function cannotRetype(retyping: Retyping, warehouse: Warehouse, stored: StoredTables): boolean {
  const { before, after } = retyping;
  if (stored.retypesBy === 'cast') return false;
  if (stored.retypesBy === 'assignment') return isRefused(before, after, stored);
  const gain = countDecimals(after, warehouse) - countDecimals(before, warehouse);
  if (haveOtherKinds(retyping) || gain < 0) return true;
  return stored.retypesBy === 'resizing' && (gain > 0 || before.family !== after.family);
}

/** NaN where it is not known. */
function countDecimals({ family, name, isWritten }: InferredType, warehouse: Warehouse): number {
  if (family === 'integer' || family === 'date') return 0;
  if (family === 'float' || /^(timestamp|datetime)/.test(family)) return Infinity;
  const type =
    family === 'decimal' && name !== undefined && isWritten ? parseType(name, warehouse) : undefined;
  return type?.kind === 'scalar' ? (type.sizes[1] ?? NaN) : NaN;
}

export function describeRetyping({ name, before, after }: Retyping): string {
  const show = (type: InferredType): string => quote(type.name ?? type.family);
  return `${quote(name)} changes from ${show(before)} to ${show(after)}`;
}

export function retypingEffect(retyping: Retyping, outcome: RunEffect['outcome'], text: string): RunEffect {
  const { name, after } = retyping;
  return {
    outcome,
    subjects: [`${name} ${after.family}`],
    text,
    byHand: `change the type of ${quote(name)} to ${quote(after.name ?? after.family)}`,
  };
}

/** Text that is only the other type's values, cast, converts back. Any other may not. */
export function convertValues(
  retyping: Retyping,
  which: 'new' | 'stored',
  { compareValues }: StoredTable,
): RunEffect[] {
  const { name, before, after } = retyping;
  const isFromText = (which === 'new' ? after : before).family === 'text' && haveOtherKinds(retyping);
  const likeness = isFromText ? compareValues(name, name) : 'same';
  const text = `The next run fails on any ${which} value that does not convert: ${describeRetyping(retyping)}`;
  return likeness === 'same'
    ? []
    : [retypingEffect(retyping, likeness === 'other' ? 'fails' : 'risks', text)];
}

/** For a run that leaves the column's type as it is. `isCompared`: it also compares new values with stored ones. */
export function writeIntoOldType(retyping: Retyping, isCompared: boolean, table: StoredTable): RunEffect[] {
  const { before, after } = retyping;
  const { warehouse, stored } = table;
  const change = describeRetyping(retyping);
  const fails = (why: string): RunEffect[] => [
    retypingEffect(retyping, 'fails', `The next run fails: ${change}, and ${why}`),
  ];
  if (isRefused(after, before, stored))
    return fails('the warehouse does not write that into the stored column');
  if (isCompared && haveOtherKinds(retyping) && !stored.comparesAnyKinds)
    return fails('the warehouse does not compare that with the stored values');
  const conversion = convertValues(retyping, 'new', table);
  if (conversion.length > 0) return conversion;
  // dbt makes a text column longer by itself.
  if (before.family === 'text' && after.family === 'text') return [];
  const isFiner =
    countDecimals(after, warehouse) > countDecimals(before, warehouse) ||
    (before.family === 'integer' && after.family === 'decimal');
  const kept = `${change}, and the table keeps the old type`;
  return isFiner && !haveOtherKinds(retyping)
    ? [retypingEffect(retyping, 'rounds', `New values are cut to fit: ${kept}`)]
    : [retypingEffect(retyping, 'harmless', `${kept}, to which new values are converted`)];
}
