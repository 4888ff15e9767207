import { columnsNamed } from '../by-name.js';
import { field, isWhole, keepFields, merge, mergeAll, nest, whole, type Taint } from './taint.js';
import type { Trace } from './trace.js';

/** One column, or a gap: any number of columns that are not known. A gap's taint is that of a struct of them. */
export interface OutputColumn {
  name?: string;
  /** What it hides: a table's columns, or the fields of a value. */
  gap?: 'columns' | 'fields';
  taint?: Taint;
  /** The asked column itself, which only `*` has carried here. */
  isAsked?: boolean;
}

export interface Relation {
  columns: OutputColumn[];
  /** What decides which rows there are. */
  rows?: Taint;
  /** What decides their order. */
  order?: Taint;
}

export interface NameMatch {
  taint: Taint;
  /** `maybe`: an unknown table may have it. */
  exists: 'yes' | 'maybe' | 'no';
}

export const UNKNOWN_POSITION = 'it reads columns by position from a table whose columns are not known';

export function find(columns: OutputColumn[], name: string, trace: Trace): NameMatch {
  const named = columnsNamed(columns, name);
  let sure = anyOf(named);
  let unsure: Taint;
  let isOpen = false;
  for (const column of columnsNamed(columns, undefined)) {
    isOpen ||= column.gap === 'columns';
    if (column.gap && !isWhole(column.taint)) sure = merge(sure, field(column.taint, name));
    else unsure = merge(unsure, column.taint);
  }
  if (named.length > 0 || (sure && !sure.doubt)) return { taint: sure, exists: 'yes' };
  const taint = merge(sure, trace.doubted(whole(unsure), 'it reads columns whose names are not known'));
  return { taint, exists: isOpen ? 'maybe' : 'no' };
}

export function anyOf(columns: OutputColumn[]): Taint {
  return mergeAll(columns.map((column) => column.taint));
}

/** The taint of a whole row, as a struct. */
export function rowOf(columns: OutputColumn[]): Taint {
  return mergeAll(
    columns.map(({ name, gap, taint }) =>
      gap ? taint : name === undefined ? whole(taint) : nest(name, taint),
    ),
  );
}

export function hasGap(columns: OutputColumn[]): boolean {
  return columns.some((column) => column.gap);
}

/** The same columns, in an order that is not known. */
export function inUnknownOrder(columns: OutputColumn[]): OutputColumn[] {
  return [{ gap: 'columns', taint: rowOf(columns) }];
}

export function without(columns: OutputColumn[], names: string[]): OutputColumn[] {
  if (names.length === 0) return columns;
  const dropped = new Set(names);
  return columns.flatMap((column) => {
    if (column.gap) return { gap: column.gap, taint: keepFields(column.taint, (name) => !dropped.has(name)) };
    return column.name !== undefined && dropped.has(column.name) ? [] : column;
  });
}

export function atPosition(columns: OutputColumn[], index: number, trace: Trace): Taint {
  const upTo = columns.slice(0, index + 1);
  // Without the asked column, those after it move up.
  const shift = anyOf(upTo.filter((column) => column.isAsked));
  const gap = upTo.findIndex((column) => column.gap);
  return merge(
    shift,
    gap < 0 ? columns[index]?.taint : trace.doubted(whole(anyOf(columns.slice(gap))), UNKNOWN_POSITION),
  );
}

/** Applies the column list of `t (a, b)`. */
export function renamed(relation: Relation, names: string[], trace: Trace): Relation {
  if (names.length === 0) return relation;
  const { columns } = relation;
  const first = columns.slice(0, names.length);
  const gap = first.findIndex((column) => column.gap);
  const heads = names.map((name, index) => ({ name, taint: atPosition(columns, index, trace) }));
  const [next, ...rest] = gap < 0 ? columns.slice(names.length) : inUnknownOrder(columns.slice(gap));
  // Without the asked column the list takes one column more, or is too long for what is left.
  const shift = merge(
    anyOf(first.filter((column) => column.isAsked)),
    gap < 0 ? undefined : anyOf(heads.slice(gap)),
  );
  if (shift && next && !next.gap)
    return { ...relation, columns: [...heads, { ...next, taint: shift }, ...rest] };
  const rows = merge(relation.rows, trace.use(shift, 'named'));
  return { ...relation, columns: next ? [...heads, next, ...rest] : heads, rows };
}
