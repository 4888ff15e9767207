import { quote } from '../../model/change.js';
import { DATE_PARTS } from '../plan/functions.js';
import { findRanges, type NamedRange } from '../ranges.js';
import { find, rowOf, type NameMatch, type OutputColumn } from './columns.js';
import { field, merge, whole, type Taint } from './taint.js';
import type { Trace } from './trace.js';

/** What a name can mean at one place in a query. */
export interface Scope {
  ranges: NamedRange<OutputColumn>[];
  /** What `*` and unqualified names see. */
  columns: OutputColumn[];
  /** The order in which rows arrive. */
  order?: Taint;
  /** The outputs that can be read here by their aliases. */
  aliases?: (name: string) => { taint: Taint } | undefined;
  /** The warehouse may take an alias even where a column has its name. */
  aliasesMayWin?: boolean;
  /** Its columns are a lambda's parameters. */
  isLambda?: boolean;
  outer?: Scope;
}

/** A column called `a.b` is also written as field `b` of `a`: in a contract's YAML, and in ClickHouse's SQL. */
export function resolve(parts: string[], scope: Scope, trace: Trace): Taint {
  const taint = resolvePath(parts, scope, trace);
  if (parts.some((part) => part.includes('.')))
    return merge(taint, resolvePath(parts.join('.').split('.'), scope, trace));
  if (parts.length === 1) return taint;
  const dotted = parts.slice(-2).join('.');
  return trace.names.has(dotted)
    ? merge(taint, resolvePath([...parts.slice(0, -2), dotted], scope, trace))
    : taint;
}

function resolvePath(parts: string[], scope: Scope, trace: Trace): Taint {
  let taint: Taint;
  let isShadowed = false;
  for (let level: Scope | undefined = scope; level; level = level.outer) {
    const found = resolveAt(parts, level, trace);
    taint = merge(taint, isShadowed ? trace.doubted(found.taint, ambiguity(parts)) : found.taint);
    if (found.exists === 'yes') return taint;
    isShadowed ||= found.exists === 'maybe';
  }
  return taint ?? (isShadowed ? undefined : guess(parts, scope, trace));
}

/** A name that resolves to nothing proves nothing: the parser may have misread the table that it belongs to. */
function guess(parts: string[], scope: Scope, trace: Trace): Taint {
  let taint: Taint;
  for (let level: Scope | undefined = scope; level; level = level.outer) {
    for (const part of parts.slice(1)) taint = merge(taint, find(level.columns, part, trace).taint);
  }
  const name = parts.at(-1) ?? '';
  if (!taint && (parts.length > 1 || !DATE_PARTS.has(name))) trace.unresolved(name);
  return trace.doubted(whole(taint), ambiguity(parts));
}

function ambiguity(parts: string[]): string {
  return `it is not known which table its ${quote(parts.join('.'))} belongs to`;
}

function descend(found: NameMatch, fields: string[]): NameMatch {
  return found.taint ? { ...found, taint: fields.reduce<Taint>(field, found.taint) } : found;
}

function resolveAt(parts: string[], scope: Scope, trace: Trace): NameMatch {
  const range = parts.length > 1 ? findRanges(parts.slice(0, -1), scope) : undefined;
  if (!range) {
    const found = resolveUnqualified(parts, scope, trace);
    // `main.t.x` may name the schema that `from t` left out.
    const start = parts.slice(1, -1).findIndex((part) => findRanges([part], scope)) + 1;
    if (start === 0 || found.exists === 'yes') return found;
    return { ...found, taint: merge(found.taint, resolveAt(parts.slice(start), scope, trace).taint) };
  }

  const [name = '', ...fields] = parts.slice(range.length);
  const found = descend(find(range.columns, name, trace), fields);
  if (found.exists === 'yes' || !trace.dialect.qualifiersFallThrough) return { ...found, exists: 'yes' };
  const other = resolveUnqualified(parts, { ...scope, ranges: [], aliases: undefined }, trace).taint;
  return {
    ...found,
    taint: merge(found.taint, found.exists === 'no' ? other : trace.doubted(other, ambiguity(parts))),
  };
}

function resolveUnqualified(parts: string[], scope: Scope, trace: Trace): NameMatch {
  const [name = '', ...fields] = parts;
  const range = trace.dialect.wholeRows && fields.length === 0 ? findRanges(parts, scope) : undefined;
  const prefersRange = range && trace.dialect.wholeRows === 'always';
  const found: NameMatch = prefersRange
    ? { taint: rowOf(range.columns), exists: 'yes' }
    : find(scope.columns, name, trace);
  if (found.exists === 'yes' && !scope.aliasesMayWin) return descend(found, fields);

  const alias = scope.aliases?.(name);
  const row = range && found.exists !== 'yes' ? rowOf(range.columns) : undefined;
  const other = merge(alias?.taint, row ?? elementOf(name, scope));
  if (other && found.exists === 'maybe') trace.wantsColumns = true;
  // `a.b` is far more often a column of an outer table than a field of a column that nobody has seen.
  const isOpen = found.exists === 'maybe' && fields.length === 0;
  const exists = found.exists === 'yes' ? 'yes' : isOpen || alias || range ? 'maybe' : 'no';
  return descend({ taint: merge(found.taint, other), exists }, fields);
}

/** In `from t, t.items as item`, the alias is a value. */
function elementOf(name: string, scope: Scope): Taint {
  const column = scope.ranges.find((range) => range.name === name)?.columns[0];
  return column?.gap === 'fields' ? column.taint : undefined;
}
