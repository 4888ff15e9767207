import { parseType } from '../../warehouses/types/parse.js';
import type { Star } from '../plan/plan.js';
import { findRanges } from '../ranges.js';
import {
  columnsCalled,
  dropColumns,
  isKnown,
  rowId,
  unknownColumns,
  type KnownColumn,
  type ResolvedColumn,
} from './columns.js';
import { resolveValue } from './expression.js';
import { fieldValue, findValue, type NameScope } from './names.js';
import { Resolution } from './run.js';
import { identify, untyped, type ResolvedValue } from './value.js';

export function resolveStar(star: Star, scope: NameScope, run: Resolution): ResolvedColumn[] {
  let columns = dropColumns(columnsUnder(star, scope, run), star.skipped ?? []);
  for (const parts of star.except) columns = exclude(columns, parts, scope, run);
  for (const [name, expression] of star.replace) {
    const value = resolveValue(expression, scope, run);
    columns = replaceColumns(columns, new Map([[name, () => ({ name, value })]]), run);
  }
  const renames = star.rename.map(
    ([from, name]) => [from, (value: ResolvedValue) => ({ name, value })] as const,
  );
  // With `t.a as b`, another table's `a` keeps its name.
  const isQualified = star.rename.some(([from]) => from.includes('.'));
  const { filter } = star;
  if (!isQualified) columns = replaceColumns(columns, new Map(renames), run);
  if (!filter && !isQualified) return columns;
  if (filter instanceof RegExp && !isQualified && columns.every(isKnown))
    return columns.filter(({ name = '' }) => filter.test(name));
  run.hasUnreadPart ||= filter === 'unknown';
  run.needColumns();
  return [unknownColumns(identify('picked', String(filter), star.rename, rowId(columns)))];
}

function columnsUnder({ of }: Star, scope: NameScope, run: Resolution): ResolvedColumn[] {
  if (!of) return scope.columns;
  const range = of.kind === 'name' ? findRanges(of.parts, scope) : undefined;
  if (of.kind === 'name' && range?.length === of.parts.length) return range.columns;
  return fieldColumns(resolveValue(of, scope, run), run);
}

/** A struct's fields as columns. */
export function fieldColumns(struct: ResolvedValue, run: Resolution): ResolvedColumn[] {
  if (struct.fields) return struct.fields();
  const pick = (name: string): ResolvedValue => fieldValue(struct, name, '', run);
  const { name } = struct.type() ?? {};
  const type = name === undefined ? undefined : parseType(name, run.warehouse);
  if (type?.kind !== 'struct' || type.fields.size === 0)
    return [{ id: identify('fields', struct.id), except: [], pick }];
  return [...type.fields].map(([key, field]) => ({ name: key, written: field.name, value: pick(key) }));
}

/** A dotted name is one table's column in DuckDB, and a struct's field in Databricks. */
function exclude(
  columns: ResolvedColumn[],
  parts: string[],
  scope: NameScope,
  run: Resolution,
): ResolvedColumn[] {
  if (parts.length === 1) return dropColumns(columns, parts);
  const range = findRanges(parts.slice(0, -1), scope);
  run.hasUnreadPart ||= range?.length !== parts.length - 1;
  const owned = new Set(range?.columns);
  return columns.flatMap((column) => (owned.has(column) ? dropColumns([column], parts.slice(-1)) : column));
}

/** All at once, since two columns may swap names. One that is hidden among the unknown ones comes out after them. */
function replaceColumns(
  columns: ResolvedColumn[],
  changes: Map<string, (value: ResolvedValue) => KnownColumn>,
  run: Resolution,
): ResolvedColumn[] {
  if (changes.size === 0) return columns;
  const hidden = [...changes].filter(([name]) => columnsCalled(columns, name).known.length === 0);
  if (hidden.length > 0) run.needColumns();
  return [
    ...dropColumns(
      columns,
      hidden.map(([name]) => name),
    ).map((column) => (isKnown(column) && changes.get(column.name ?? '')?.(column.value)) || column),
    ...hidden.map(([name, change]) => change(findValue(columns, name, run) ?? untyped('missing', name))),
  ];
}
