import { parseType } from '../../warehouses/types/parse.js';
import type { Name, Star } from '../plan/plan.js';
import type { Binder } from './binder.js';
import type { Column, Value } from './bound.js';
import { amendUnknown, dropColumns, isKnown, unknownColumns, withValue } from './columns.js';
import { bindValue } from './expression.js';
import { bindName, fieldValue, findRange, matchColumn, refer, type Scope } from './names.js';
import { doubted, findRoot, opaque, openValue, passed, wholeRow } from './values.js';

export function bindStar(star: Star, scope: Scope, binder: Binder): Column[] {
  let columns = dropColumns(columnsUnder(star, scope, binder), star.skipped ?? []);
  if (star.isOfOneTable) columns = keepOneTable(columns, binder);
  for (const name of star.except) columns = exclude(columns, name, scope, binder);
  const replaced = star.replace.map(([name, expression]): [Name, Column] => {
    referToColumn(name, columns, binder);
    return [name, { name: name.parts.join('.'), value: bindValue(expression, scope, binder) }];
  });
  columns = substitute(columns, replaced, binder);
  const renamed = star.rename.map(([from, name]): [Name, Column] => [
    from,
    { name, value: referToColumn(from, columns, binder) },
  ]);
  const all = substitute(columns, renamed, binder);
  // With `t.a as b`, another table's `a` keeps its name.
  if (star.rename.some(([from]) => from.parts.length > 1)) {
    const label = `renamed ${star.rename.map(([from]) => from.parts.join('.')).join()}`;
    return [unknownColumns(passed(wholeRow([...columns, ...all]), { kind: 'label', label, values: [] }))];
  }

  const { filter } = star;
  if (!filter) return all;
  if (filter === 'unknown') {
    binder.hasUnreadPart = true;
    return [unknownColumns(doubted(wholeRow(all), 'it picks columns by a pattern that is not followed'))];
  }
  if (!all.every(isKnown)) binder.needColumns();
  const picked = all.filter(({ name = '', unknown }) => unknown || filter.test(name));
  return amendUnknown(picked, () => ({ pattern: filter }));
}

/** What a join or a CTE adds to the table is in its list only if the table has a column of that name too. */
function keepOneTable(columns: Column[], binder: Binder): Column[] {
  const rests = columns.filter(({ unknown }) => unknown && !unknown.areFields);
  // Then the macro was given something other than a table in sight, and nothing tells which columns it lists.
  if (rests.length === 0) return columns;
  binder.needColumns();
  const findTable = ({ name, value, unknown }: Column): string | undefined => {
    const root = findRoot(value);
    return root.kind === 'column' && (unknown || root.name === name) ? root.table : undefined;
  };
  const [table, another] = new Set(rests.map(findTable));
  const isSure = (column: Column): boolean =>
    !isKnown(column) || (!!table && !another && findTable(column) === table);
  const others = columns.filter((column) => !isSure(column));
  return others.length === 0
    ? columns
    : [...columns.filter(isSure), unknownColumns(wholeRow(others), { areScattered: true })];
}

/** Binds a name that can only be one of these columns. */
export function referToColumn(name: Name, columns: Column[], binder: Binder): Value {
  const part = name.parts.length - 1;
  // Several may have the name, and all of those are meant.
  const { values, exists } = matchColumn(columns, name.parts[part] ?? '', binder);
  return refer(name, { values, exists, part }, { ranges: [], columns, clause: 'select' }, binder);
}

function columnsUnder({ of }: Star, scope: Scope, binder: Binder): Column[] {
  if (!of) return scope.columns;
  for (let level: Scope | undefined = scope; level && of.kind === 'name'; level = level.outer) {
    const range = findRange(of.parts, level);
    if (range?.length !== of.parts.length) continue;
    level.isRead = true;
    return range.columns;
  }
  const value = bindValue(of, scope, binder);
  const isUnknown = (part: string): boolean =>
    !findRange([part], scope) && binder.findNamed(scope.columns, part).length === 0;
  // It may be the name of a table that the parser misread.
  if (value.kind === 'reference' && value.written.parts.every(isUnknown))
    value.guesses = [wholeRow(scope.columns)];
  return fieldColumns(value, binder);
}

/** A struct's fields as columns. */
export function fieldColumns(struct: Value, binder: Binder, areFields = false): Column[] {
  const [inner, handOn] = openValue(struct);
  if (inner.kind === 'row') return inner.columns.map((column) => withValue(column, handOn(column.value)));
  binder.needColumns();
  const name = binder.knowsColumns ? binder.types.infer(struct)?.name : undefined;
  const type = name === undefined ? undefined : parseType(name, binder.warehouse);
  if (type?.kind !== 'struct' || type.fields.size === 0) return [unknownColumns(struct, { areFields })];
  return [...type.fields].map(([key, field]) => ({
    name: key,
    written: field.name,
    value: fieldValue(struct, key),
    isStarred: true,
  }));
}

/** A dotted name is one table's column in DuckDB, and a struct's field in Databricks. */
function exclude(columns: Column[], name: Name, scope: Scope, binder: Binder): Column[] {
  const { parts } = name;
  if (parts.length === 1) {
    referToColumn(name, columns, binder);
    return dropColumns(columns, parts);
  }
  const reference = bindName(name, scope, binder);
  const range = findRange(parts.slice(0, -1), scope);
  if (range?.length === parts.length - 1) {
    const owned = new Set(range.columns.map(({ value }) => value));
    return columns.flatMap((column) =>
      owned.has(column.value) ? dropColumns([column], parts.slice(-1)) : column,
    );
  }
  const struct = parts[reference.part];
  return columns.map((column) =>
    column.name === struct || column.unknown
      ? withValue(
          column,
          passed(column.value, { kind: 'label', label: `without ${parts.join('.')}`, values: [] }),
        )
      : column,
  );
}

/** All at once, since two columns may swap names. One that is hidden among the unknown ones comes out after them. */
function substitute(columns: Column[], pairs: [Name, Column][], binder: Binder): Column[] {
  if (pairs.length === 0) return columns;
  const changes = new Map(pairs.map(([{ parts }, column]) => [parts.at(-1) ?? '', column]));
  const hidden = [...changes.keys()].filter((name) => binder.findNamed(columns, name).length === 0);
  if (hidden.length > 0) binder.needColumns();
  binder.items.push(...changes.values());
  const rest =
    hidden.length > 0 ? amendUnknown(dropColumns(columns, hidden), () => ({ areScattered: true })) : columns;
  return [
    ...rest.map((column) => changes.get(column.name ?? '') ?? column),
    ...hidden.map((name) => changes.get(name) ?? { value: opaque('missing') }),
  ];
}
