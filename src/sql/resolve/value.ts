import { hash } from 'node:crypto';
import type { Call, Expression } from '../plan/plan.js';
import type { ResolvedColumn } from './columns.js';
import type { MaybeType } from './types.js';

/** What an expression computes for each row, with every alias and CTE seen through. */
export interface ResolvedValue {
  /** Over the same rows, equal ids mean equal values. */
  id: string;
  type: () => MaybeType;
  /** It is null wherever an outer join finds no row, as a table's column is and `coalesce(…)` of one is not. */
  isColumn?: boolean;
  /** The table's column that it is, unchanged. */
  origin?: { table: string; name: string };
  /** To say what changed: where it was last computed, and from what. */
  written?: Expression;
  inputs?: ResolvedValue[];
  /** How its type follows from those of its inputs, where nothing else decides it. */
  typedBy?: Call | 'union';
  /** What `typeIdOf` found. */
  typeId?: string;
  /** For an AND or an OR: all of its operands, so that brackets among them mean nothing. */
  chain?: { operator: string; operands: ResolvedValue[] };
  /** For a table's row that is passed on as one value: its columns. */
  fields?: () => ResolvedColumn[];
}

const LONGEST_PLAIN_ID = 100;

/** One short text for these parts, and another for any others. */
export function identify(...parts: unknown[]): string {
  const text = JSON.stringify(parts);
  return text.length <= LONGEST_PLAIN_ID ? text : hash('sha1', text, 'base64');
}

export const NO_TYPE = (): MaybeType => undefined;

export function untyped(...parts: unknown[]): ResolvedValue {
  return { id: identify(...parts), type: NO_TYPE };
}

/** The same expression, but not the same value: it is of another copy of its table, say. */
export function tagged(tag: string, value: ResolvedValue, isColumn = true): ResolvedValue {
  const { id, type, origin, written, inputs, typedBy } = value;
  return { id: identify(tag, id), type, isColumn, origin, written, inputs, typedBy };
}

/** A spread would be several times slower, since values have many shapes. */
export function writtenAs(written: Expression, value: ResolvedValue): ResolvedValue {
  const { id, type, isColumn, origin, inputs, typedBy, chain, fields } = value;
  return { id, type, isColumn, origin, written, inputs, typedBy, chain, fields };
}

export function idsOf(values: { id: string }[]): string[] {
  return values.map(({ id }) => id);
}

/** For a list whose order and repeats mean nothing. */
export function idSet(values: { id: string }[]): string[] {
  return [...new Set(idsOf(values))].sort();
}

/** Like its id, but blind to which rows there are, since those never change a type. */
export function typeIdOf(value: ResolvedValue): string {
  const { id, type, origin, typedBy, inputs = [] } = value;
  if (!typedBy) return type === NO_TYPE ? '' : origin ? identify(origin.table, origin.name) : id;
  return (value.typeId ??=
    typedBy === 'union'
      ? identify(inputs.map(typeIdOf).sort())
      : identify(typedBy.name, typedBy.type, typedBy.detail, inputs.map(typeIdOf)));
}
