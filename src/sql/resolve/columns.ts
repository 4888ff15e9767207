import { columnsNamed } from '../by-name.js';
import { Resolution } from './run.js';
import { identify, NO_TYPE, untyped, type ResolvedValue } from './value.js';

export interface KnownColumn {
  /** In lower case. Absent for an expression with no alias. */
  name?: string;
  written?: string;
  value: ResolvedValue;
}

/** Any number of columns whose names are not known, as under a `*` over a source. */
export interface UnknownColumns {
  name?: undefined;
  id: string;
  /** Names that are known not to be among them. */
  except: string[];
  /** What their names match, where those are partly known. */
  pattern?: RegExp;
  /** The column of this name, if there is one. */
  pick: (name: string) => ResolvedValue;
}

export type ResolvedColumn = KnownColumn | UnknownColumns;

export function isKnown(column: ResolvedColumn): column is KnownColumn {
  return 'value' in column;
}

export function unknownColumns(id: string): UnknownColumns {
  return { id, except: [], pick: (name) => ({ ...untyped(id, name), isColumn: true }) };
}

/** For the columns as a whole, with their names and in their order. */
export function rowId(columns: ResolvedColumn[]): string {
  return identify(
    columns.map((column) => (isKnown(column) ? [column.name, column.value.id] : wholeValue(column).id)),
  );
}

/** A column's value, or one that stands for all of the unknown ones. */
export function wholeValue(column: ResolvedColumn): ResolvedValue {
  return isKnown(column) ? column.value : untyped(column.id, column.except.toSorted());
}

type ValueChange = (value: ResolvedValue) => ResolvedValue;

export function mapValues(columns: ResolvedColumn[], change: ValueChange): ResolvedColumn[] {
  return columns.map((column) => mapValue(column, change));
}

export function mapValue(column: ResolvedColumn, change: ValueChange): ResolvedColumn {
  if (isKnown(column)) return { name: column.name, written: column.written, value: change(column.value) };
  return {
    ...column,
    id: change({ id: column.id, type: NO_TYPE, isColumn: true }).id,
    pick: (name) => change(column.pick(name)),
  };
}

export function dropColumns(columns: ResolvedColumn[], names: string[]): ResolvedColumn[] {
  if (names.length === 0) return columns;
  const dropped = new Set(names);
  return columns
    .filter((column) => !isKnown(column) || !dropped.has(column.name ?? ''))
    .map((column) => (isKnown(column) ? column : { ...column, except: [...column.except, ...names] }));
}

/** The columns of this name, and the unknown ones that may hold another. */
export function columnsCalled(
  columns: ResolvedColumn[],
  name: string,
): { known: KnownColumn[]; unknown: UnknownColumns[] } {
  const mayHold = (column: ResolvedColumn): column is UnknownColumns =>
    !isKnown(column) && !column.except.includes(name) && column.pattern?.test(name) !== false;
  return {
    known: columnsNamed(columns, name).filter(isKnown),
    unknown: columnsNamed(columns, undefined).filter(mayHold),
  };
}

/** Where unknown columns come first, it may be any of them. */
export function valueAt(columns: ResolvedColumn[], index: number, run: Resolution): ResolvedValue {
  const upTo = columns.slice(0, index + 1);
  const column = upTo[index];
  if (column && upTo.every(isKnown)) return wholeValue(column);
  run.needColumns();
  return untyped('position', index, rowId(columns));
}

/** Applies the column list of `t (a, b)`. */
export function renameByPosition(
  columns: ResolvedColumn[],
  names: string[],
  run: Resolution,
): ResolvedColumn[] {
  if (names.length === 0) return columns;
  const renamed = names.map((name, index) => ({ name, value: valueAt(columns, index, run) }));
  const linesUp = columns.slice(0, names.length).every(isKnown);
  return [
    ...renamed,
    ...(linesUp
      ? columns.slice(names.length)
      : [unknownColumns(identify('after', names.length, rowId(columns)))]),
  ];
}
