import type { ColumnPath } from '../model/change.js';
import { folded } from '../model/names.js';
import { withinStack } from '../support/error.js';
import { cached, once } from '../support/maps.js';
import { computedType } from '../warehouses/types/inferred.js';
import type { Warehouse } from '../warehouses/warehouse.js';
import type { BoundQuery, Column, Value } from './bind/bound.js';
import { findRoot, findValues, isStructQuery, openValue } from './bind/values.js';
import { Fingerprints } from './fingerprint/values.js';
import { UNKNOWN_COLUMNS, type ColumnList } from './query.js';
import { NULL_TYPE } from './type-rules.js';

/** Binds one query to one set of tables. */
export type Binding = () => BoundQuery | undefined;

/** `rebind` is for a question about one column, which may come long after. */
export function listOutputs(bind: Binding, warehouse: Warehouse, rebind = bind): ColumnList {
  const columns = bind()?.columns;
  const listed = toNameList(columns);
  const structs = new Set(columns?.filter(({ value }) => openStruct(value)).map(({ name }) => name));
  if (!listed) return UNKNOWN_COLUMNS;
  const ask = <Answer>(
    name: string,
    answer: (value: Value, bound: BoundQuery) => Answer,
  ): Answer | undefined => {
    const bound = rebind();
    const value = bound && outputValue(bound.columns, name);
    return value && withinStack(() => answer(value, bound), undefined);
  };
  /** For all of its named columns at once, so that the query need not be kept. */
  const askAll = (
    answer: (value: Value, bound: BoundQuery) => string,
  ): (() => Map<string | undefined, string> | undefined) =>
    once(() => {
      const bound = bind();
      return withinStack(
        () => bound && new Map(bound.columns.map(({ name, value }) => [name, answer(value, bound)])),
        undefined,
      );
    });
  const ids = askAll((value, { prints }) => prints.print(value).id);
  const typeIds = askAll((value, { types }) => types.signature(value));
  return {
    ...listed,
    findId(name, formerNames) {
      const known = formerNames ? undefined : ids()?.get(name);
      if (known !== undefined || (listed.isComplete && !formerNames)) return known;
      return ask(
        name,
        (value, { prints }) =>
          (formerNames ? new Fingerprints(warehouse, formerNames) : prints).print(value).id,
      );
    },
    findFields: (name) => (structs.has(name) ? ask(name, listFields) : undefined),
    findTypeId: (name) => typeIds()?.get(name),
    findType: cached((name) => {
      const type = ask(name, (value, { types }) => types.infer(value));
      if (type !== NULL_TYPE) return type && { ...type, literal: undefined };
      return warehouse.nullType === undefined ? undefined : computedType(warehouse.nullType, warehouse);
    }),
  };
}

function toNameList(columns: Column[] | undefined): Omit<ColumnList, 'findId' | 'findType'> | undefined {
  if (!columns) return undefined;
  const names = columns.flatMap(({ name, written = name, unknown }) =>
    written === undefined || unknown ? [] : written,
  );
  const unknown = columns.flatMap((column) => column.unknown ?? []);
  const isComplete = names.length === columns.length;
  const patterns = unknown.flatMap(({ pattern }) => pattern ?? []);
  return {
    names,
    spellings: new Map(columns.flatMap(({ name, spelling }) => (name && spelling ? [[name, spelling]] : []))),
    isComplete,
    otherNames: !isComplete && names.length + patterns.length === columns.length ? patterns : undefined,
    absent: unknown[0]?.except.filter((name) => unknown.every(({ except }) => except.includes(name))),
  };
}

/** The fields of a struct, or of the structs in an array. A union's are named by its first branch. */
function openStruct(value: Value): Column[] | undefined {
  const [inner] = openValue(value);
  if (inner.kind === 'row')
    return inner.columns.every(({ name, unknown }) => name && !unknown) ? inner.columns : undefined;
  if (inner.kind === 'subquery') {
    const { rows, columns } = inner.relation;
    const [only, other] = columns;
    if (isStructQuery(rows)) return openStruct({ kind: 'row', columns });
    return only && !other && !inner.written.exists ? openStruct(only.value) : undefined;
  }
  const isArray = inner.kind === 'call' && /^(array|array_func|array_agg|list)$/.test(inner.written.name);
  const [first] = isArray ? inner.args : inner.kind === 'merged' ? inner.inputs : [];
  return first && openStruct(first);
}

function listFields(value: Value): ColumnPath[] {
  return (openStruct(value) ?? []).flatMap(({ name = '', value: field }) => [
    [name],
    ...listFields(field).map((path) => [name, ...path]),
  ]);
}

/** Nothing where no column, or more than one, may have this name. */
export function outputValue(columns: Column[], name: string): Value | undefined {
  const values = findValues(columns, name);
  return values.length === 1 ? values[0] : undefined;
}

/** The table's column that a value is, unchanged. */
export function findTableColumn(value: Value | undefined): { table: string; name: string } | undefined {
  const root = value && findRoot(value);
  return root?.kind === 'column' && root.name !== undefined
    ? { table: root.table, name: root.name }
    : undefined;
}

/** The columns that a query provably reads from its tables by name. */
export function listReads(bound: BoundQuery | undefined): { table: string; name: string }[] {
  return (bound?.references ?? []).flatMap(({ binding, target }) => {
    let value = findRoot(target);
    while (value.kind === 'field') value = findRoot(value.of);
    return (binding === 'column' && findTableColumn(value)) || [];
  });
}

/** What holds whichever of several queries is run. */
export function sharedColumns([first, ...others]: ColumnList[]): ColumnList {
  if (!first || others.length === 0) return first ?? UNKNOWN_COLUMNS;
  const lists = [first, ...others];
  const sets = others.map(lowerCaseNames);
  const names = first.names.filter((name) => sets.every((set) => set.has(name.toLowerCase())));
  return {
    names,
    spellings: new Map(
      [...(first.spellings ?? [])].filter(([name, spelling]) =>
        others.every((list) => list.spellings?.get(name) === spelling),
      ),
    ),
    isComplete: lists.every((list) => list.isComplete && list.names.length === names.length),
    absent: lists
      .flatMap(({ absent = [] }) => absent)
      .filter((name) => lists.every((list) => !mayHave(list, name))),
    otherNames: lists.every((list) => list.otherNames && list.names.length === names.length)
      ? lists.flatMap(({ otherNames = [] }) => otherNames)
      : undefined,
    findFields(name) {
      const [fields, ...rest] = lists.map((list) => list.findFields?.(name));
      return rest.every((other) => String(other) === String(fields)) ? fields : undefined;
    },
    findId: (name, formerNames) => lists.map((list) => list.findId(name, formerNames)).join(),
    findTypeId(name) {
      const ids = lists.map((list) => list.findTypeId?.(name));
      return ids.includes(undefined) ? undefined : ids.join();
    },
    findType(name) {
      const [type, ...rest] = lists.map((list) => list.findType(name));
      return rest.every((other) => other?.family === type?.family && other?.name === type?.name)
        ? type
        : undefined;
    },
  };
}

/** Whether a column must have the same type in both lists, if the tables that they read are the same. */
export function isTypedAlike(one: ColumnList, other: ColumnList, name: string): boolean {
  if (one.findId(name) === other.findId(name)) return true;
  const typeId = one.findTypeId?.(name);
  return typeId !== undefined && typeId === other.findTypeId?.(name);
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
  const findColumnIndex = (name: string): number => places.get(folded(name)) ?? Infinity;
  const lost = [...new Map(wanted.map((name) => [folded(name), name]))].flatMap(([key, name]) =>
    has.has(key) ? [] : name,
  );
  const names = [...list.names];
  for (const name of lost.sort((a, b) => findColumnIndex(a) - findColumnIndex(b) || 0))
    names.splice(findColumnIndex(name), 0, name);
  return { ...list, names, absent: list.absent?.filter((name) => earlier.absent?.includes(name)) };
}
