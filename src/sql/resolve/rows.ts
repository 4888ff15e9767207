import { operandsOf, TRUE_ID } from './calls.js';
import type { ResolvedColumn } from './columns.js';
import { identify, idSet, idsOf, type ResolvedValue } from './value.js';

/** Which rows a relation has: each combination of its factors' rows that meets every condition. */
export interface Rows {
  id: string;
  factors: RowFactor[];
  conditions: Condition[];
}

/** A table, or a step that conditions cannot be moved across. */
export interface RowFactor {
  id: string;
  /** To say what changed. */
  step: 'table' | 'join' | 'grouping' | 'set operation' | 'limit' | 'other';
  inputs: Rows[];
}

export interface Condition {
  id: string;
  value: ResolvedValue;
  isJoin: boolean;
}

export interface ResolvedRelation {
  rows: Rows;
  columns: ResolvedColumn[];
  /** The tables and steps that its values come from. Two relations that share one need telling apart in a join. */
  origins: ReadonlySet<string>;
  /** What decides the order of its rows. */
  order?: string;
}

export function rowsOf(factors: RowFactor[], conditions: Condition[]): Rows {
  return { id: identify(idsOf(factors).sort(), idSet(conditions)), factors, conditions };
}

export function rowsAfter(step: RowFactor['step'], inputs: Rows[], ...facts: unknown[]): Rows {
  return rowsOf([{ id: identify(step, idsOf(inputs), ...facts), step, inputs }], []);
}

/** A relation whose values are its own, not those of what it was made from. */
export function newRelation(rows: Rows, columns: ResolvedColumn[]): ResolvedRelation {
  return { rows, columns, origins: new Set([rows.id]) };
}

export function asConditions(values: ResolvedValue[], isJoin = false): Condition[] {
  return values
    .flatMap((value) => operandsOf('and', value))
    .filter(({ id }) => id !== TRUE_ID)
    .map((value) => ({ id: value.id, value, isJoin }));
}

export function filterRows(rows: Rows, conditions: Condition[]): Rows {
  return conditions.length === 0 ? rows : rowsOf(rows.factors, [...rows.conditions, ...conditions]);
}

/** DISTINCT is a grouping by every column. */
export function groupRows(rows: Rows, keys: ResolvedValue[]): Rows {
  return rowsAfter('grouping', [rows], idSet(keys));
}
