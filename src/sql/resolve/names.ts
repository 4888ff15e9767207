import { once } from '../../support/maps.js';
import { innerType } from '../../warehouses/types/inferred.js';
import { findRanges, type NamedRange } from '../ranges.js';
import { columnsCalled, isKnown, rowId, wholeValue, type ResolvedColumn } from './columns.js';
import { Resolution } from './run.js';
import { identify, idsOf, tagged, untyped, type ResolvedValue } from './value.js';

/** What a name can mean at one place in a query. */
export interface NameScope {
  /** `element` is the value of an alias that stands alone, as for `unnest(tags) as tag`. */
  ranges: (NamedRange<ResolvedColumn> & { element?: ResolvedValue })[];
  columns: ResolvedColumn[];
  aliases?: (name: string) => ResolvedValue | undefined;
  /** The warehouse may take an alias even where a column has its name. */
  aliasesMayWin?: boolean;
  /** What an aggregate and a window function range over here. */
  groups?: () => string;
  window?: () => string;
  order?: string;
  outer?: NameScope;
  /** Called when a query within it reads one of its columns. */
  onRead?: () => void;
}

interface Candidates {
  values: ResolvedValue[];
  isCertain: boolean;
}

/** Where it cannot be told which of several things a name means, its value depends on them all. */
export function resolveName(parts: string[], scope: NameScope, run: Resolution): ResolvedValue {
  const values: ResolvedValue[] = [];
  for (let level: NameScope | undefined = scope; level; level = level.outer) {
    const found = candidatesAt(parts, level, run);
    if (level !== scope && found.values.length > 0) level.onRead?.();
    const tag = `outer ${depthOf(level)}`;
    values.push(...(level === scope ? found.values : found.values.map((value) => tagged(tag, value))));
    if (found.isCertain) break;
  }
  return oneOf(values, run) ?? untyped('name', parts, rowId(scope.columns));
}

export function depthOf({ outer }: NameScope): number {
  return outer ? depthOf(outer) + 1 : 0;
}

/** The value of the column of this name, if there may be one. */
export function findValue(
  columns: ResolvedColumn[],
  name: string,
  run: Resolution,
): ResolvedValue | undefined {
  return oneOf(among(columns, name, run).values, run);
}

function oneOf(values: ResolvedValue[], run: Resolution): ResolvedValue | undefined {
  const [first] = values;
  if (!first) return undefined;
  if (values.every(({ id }) => id === first.id)) {
    run.proven.add(first.id);
    return first;
  }
  run.needColumns();
  return { ...untyped('one of', idsOf(values)), inputs: values };
}

function among(columns: ResolvedColumn[], name: string, run: Resolution): Candidates {
  const { known, unknown } = columnsCalled(columns, name);
  // Most warehouses refuse a name that two columns have, so a known one rules the unknown ones out.
  const mayBeHidden = run.warehouse.dialect.numbersDuplicates && unknown.length > 0;
  if (known.length > 0 && !mayBeHidden) return { values: known.map(({ value }) => value), isCertain: true };
  const picked = unknown.map(({ pick }) => pick(name));
  const proven = known.length === 0 && picked.find(({ id }) => run.proven.has(id));
  if (proven) return { values: [proven], isCertain: true };
  return { values: [...known.map(({ value }) => value), ...picked], isCertain: known.length > 0 };
}

function candidatesAt(parts: string[], scope: NameScope, run: Resolution): Candidates {
  const range = parts.length > 1 ? findRanges(parts.slice(0, -1), scope) : undefined;
  const [name = '', ...fields] = parts.slice(range?.length ?? 0);
  const found = range ? among(range.columns, name, run) : unqualified(name, scope, run, fields.length > 0);
  const values = found.values.map((value) =>
    fields.reduce((of, field) => fieldValue(of, field, '', run), value),
  );
  if (!range) return { values, isCertain: found.isCertain };
  if (values.length > 0 || !run.warehouse.dialect.qualifiersFallThrough) return { values, isCertain: true };
  return candidatesAt(parts, { ...scope, ranges: [] }, run);
}

function unqualified(name: string, scope: NameScope, run: Resolution, hasFields: boolean): Candidates {
  const { wholeRows } = run.warehouse.dialect;
  const range = scope.ranges.find((each) => each.name === name);
  if (range?.element && wholeRows === 'always') return { values: [range.element], isCertain: true };
  const alias = scope.aliases?.(name);
  const found = among(scope.columns, name, run);
  if (found.isCertain && !scope.aliasesMayWin && !(range && wholeRows === 'always')) return found;
  const row = range && (range.element ?? (wholeRows && wholeRow(range.columns, run)));
  if (row && wholeRows === 'always' && !found.isCertain && !alias) return { values: [row], isCertain: true };
  const others = [alias, row].filter((value) => value !== undefined);
  // `a.b` is far more often a column of an outer table than a field of a column that nobody has seen.
  const isOuter = hasFields && !found.isCertain && others.length === 0 && isRangeAbove(name, scope);
  return {
    values: isOuter ? [] : [...found.values, ...others],
    isCertain: found.isCertain || others.length > 0,
  };
}

function isRangeAbove(name: string, { outer }: NameScope): boolean {
  return (
    outer !== undefined && (outer.ranges.some((range) => range.name === name) || isRangeAbove(name, outer))
  );
}

export function wholeRow(columns: ResolvedColumn[], run: Resolution): ResolvedValue {
  if (!columns.every(isKnown)) run.needColumns();
  return { ...untyped('row', rowId(columns)), inputs: columns.map(wholeValue), fields: () => columns };
}

export function fieldValue(of: ResolvedValue, name: string, detail: string, run: Resolution): ResolvedValue {
  const column = of.fields && findValue(of.fields(), name, run);
  return (
    column ?? {
      id: identify('field', of.id, name, detail),
      type: once(() => innerType(of.type(), name, run.warehouse)),
      inputs: [of],
    }
  );
}
