import { folded } from '../model/names.js';
import { withinStack } from '../support/error.js';
import { cached, once, recentlyCached } from '../support/maps.js';
import { computedType } from '../warehouses/types/inferred.js';
import type { Warehouse } from '../warehouses/warehouse.js';
import { UNKNOWN_COLUMNS, UNKNOWN_NAME, type ColumnList, type ResolvedQuery } from './query.js';
import { columnsCalled, isKnown, type ResolvedColumn, type UnknownColumns } from './resolve/columns.js';
import { NULL_TYPE } from './resolve/types.js';
import { typeIdOf, type ResolvedValue } from './resolve/value.js';

/** Gives one query over one set of tables. */
export type Resolver = () => ResolvedQuery | undefined;

/** A resolved query is large, so few are kept, and the rest are resolved again. */
export class RecentQueries {
  /** A model's two sides are compared just after they are listed. */
  readonly listed = recentlyCached((resolve: Resolver) => resolve(), 8);
  /** One type may come from many tables, which are then asked again for the next column. */
  readonly asked = recentlyCached(this.listed, 256);
}

export function listOutputs(
  resolve: Resolver,
  warehouse: Warehouse,
  recent = new RecentQueries(),
): ColumnList {
  const columns = recent.listed(resolve)?.columns;
  if (!columns) return UNKNOWN_COLUMNS;
  const listed = listNames(columns);
  const ids = new Map(columns.filter(isKnown).map(({ name, value }) => [name, value.id]));
  const valueOf = (name: string): ResolvedValue | undefined =>
    outputValue(recent.asked(resolve)?.columns ?? [], name);
  const typeIds = once(() => withinStack(() => typeIdsOf(recent.listed(resolve)?.columns ?? []), undefined));
  return {
    ...listed,
    idOf: (name) => ids.get(name) ?? (listed.isComplete ? undefined : valueOf(name)?.id),
    typeIdOf: (name) => typeIds()?.get(name),
    typeOf: cached((name) => {
      const type = withinStack(() => valueOf(name)?.type(), undefined);
      if (type !== NULL_TYPE) return type && { ...type, literal: undefined };
      return warehouse.nullType === undefined ? undefined : computedType(warehouse.nullType, warehouse);
    }),
  };
}

function typeIdsOf(columns: ResolvedColumn[]): Map<string | undefined, string> {
  return new Map(columns.filter(isKnown).map(({ name, value }) => [name, typeIdOf(value)]));
}

function listNames(columns: ResolvedColumn[]): Omit<ColumnList, 'idOf' | 'typeOf'> {
  const names = columns
    .filter(isKnown)
    .flatMap(({ name, written = name }) =>
      written === undefined || written.includes(UNKNOWN_NAME) ? [] : written,
    );
  const [unknown, ...others] = columns.filter((column): column is UnknownColumns => !isKnown(column));
  const isComplete = names.length === columns.length;
  const patterns = [unknown, ...others].flatMap((column) => column?.pattern ?? []);
  return {
    names,
    isComplete,
    otherNames: !isComplete && names.length + patterns.length === columns.length ? patterns : undefined,
    absent: unknown?.except.filter((name) => others.every(({ except }) => except.includes(name))),
  };
}

/** Nothing where no column, or more than one, may have this name. */
export function outputValue(columns: ResolvedColumn[], name: string): ResolvedValue | undefined {
  const { known, unknown } = columnsCalled(columns, name);
  const values = known.length > 0 ? known.map(({ value }) => value) : unknown.map(({ pick }) => pick(name));
  return values.length === 1 ? values[0] : undefined;
}

/** What holds whichever of several queries is run. */
export function sharedColumns([first, ...others]: ColumnList[]): ColumnList {
  if (!first || others.length === 0) return first ?? UNKNOWN_COLUMNS;
  const lists = [first, ...others];
  const sets = others.map(lowerCaseNames);
  const names = first.names.filter((name) => sets.every((set) => set.has(name.toLowerCase())));
  return {
    names,
    isComplete: lists.every((list) => list.isComplete && list.names.length === names.length),
    absent: lists
      .flatMap(({ absent = [] }) => absent)
      .filter((name) => lists.every((list) => !mayHave(list, name))),
    otherNames: lists.every((list) => list.otherNames && list.names.length === names.length)
      ? lists.flatMap(({ otherNames = [] }) => otherNames)
      : undefined,
    idOf: (name) => lists.map((list) => list.idOf(name)).join(),
    typeIdOf(name) {
      const ids = lists.map((list) => list.typeIdOf?.(name));
      return ids.includes(undefined) ? undefined : ids.join();
    },
    typeOf(name) {
      const [type, ...rest] = lists.map((list) => list.typeOf(name));
      return rest.every((other) => other?.family === type?.family && other?.name === type?.name)
        ? type
        : undefined;
    },
  };
}

/** Whether a column must have the same type in both lists, if the tables that they read are the same. */
export function isTypedAlike(one: ColumnList, other: ColumnList, name: string): boolean {
  if (one.idOf(name) === other.idOf(name)) return true;
  const typeId = one.typeIdOf?.(name);
  return typeId !== undefined && typeId === other.typeIdOf?.(name);
}

export function lowerCaseNames({ names }: ColumnList): Set<string> {
  return new Set(names.map((name) => name.toLowerCase()));
}

/** By a name in lower case. */
export function hasColumn({ names }: ColumnList, name: string): boolean {
  return names.some((each) => each.toLowerCase() === name);
}

export function mayHave(list: ColumnList, name: string): boolean {
  const { isComplete, absent, otherNames } = list;
  return (
    hasColumn(list, name) ||
    (!isComplete && !absent?.includes(name) && (otherNames?.some((pattern) => pattern.test(name)) ?? true))
  );
}

/** Puts columns that a list has lost back where they stood in an earlier one. */
export function withColumnsBack(list: ColumnList, earlier: ColumnList, wanted: string[]): ColumnList {
  const has = new Set(list.names.map(folded));
  const places = new Map(earlier.names.map((name, index) => [folded(name), index]));
  const placeOf = (name: string): number => places.get(folded(name)) ?? Infinity;
  const lost = [...new Map(wanted.map((name) => [folded(name), name]))].flatMap(([key, name]) =>
    has.has(key) ? [] : name,
  );
  const names = [...list.names];
  for (const name of lost.sort((a, b) => placeOf(a) - placeOf(b) || 0)) names.splice(placeOf(name), 0, name);
  return { ...list, names, absent: list.absent?.filter((name) => earlier.absent?.includes(name)) };
}
