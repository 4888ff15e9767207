import { isDeepStrictEqual } from 'node:util';
import type { Column, Constraint } from '../../model/dataset.js';
import { typeDifferences, type TypeDifference } from '../../warehouses/types/compare.js';
import { once } from '../../support/maps.js';
import { guaranteesOf, type Guarantee } from './constraints.js';
import type { Model } from '../versions.js';
import type { Scope } from './projects.js';
import type { Declared, Place } from './declared-columns.js';

export type ColumnDifference = Omit<TypeDifference, 'keys'> & Place;

/** A contracted model of the base and what it has become, matched up once so that rules only compare. */
export interface Pair {
  base: Model;
  head: Model;
  differences(): ColumnDifference[];
  /** The columns that both declare, where a description or `meta` differs. */
  annotated(): { base: Declared; head: Declared }[];
  /** Both empty where the constraints are written alike. */
  guarantees(): { base: Map<string, Guarantee>; head: Map<string, Guarantee> };
}

export function pairOf(base: Model, head: Model, scope: Scope): Pair {
  const [before, after] = [base.dataset, head.dataset];
  const isSameShape = everyPair(before.columns, after.columns, isSameType);
  // A model whose YAML is gone has lost its contract; nothing shows that it has lost its columns.
  const declaresColumns = after.enforced || after.columns.length > 0 || !scope.blocks('contract-disabled');
  const guarantees = once(() => ({
    base: guaranteesOf(before.constraints, scope.shapeOf(base), scope.base.foreignTarget),
    head: guaranteesOf(after.constraints, scope.shapeOf(head), scope.head.foreignTarget),
  }));
  const isSamePromise = isSameShape && everyPair(before.constraints, after.constraints, isSameConstraint);
  return {
    base,
    head,
    differences: isSameShape || !declaresColumns ? () => [] : once(() => differencesOf(base, head, scope)),
    annotated: once(() =>
      isSameShape && everyPair(before.columns, after.columns, isSameNote)
        ? []
        : annotatedOf(base, head, scope),
    ),
    guarantees: isSamePromise ? () => NO_GUARANTEES : guarantees,
  };
}

const NO_GUARANTEES = { base: new Map<string, Guarantee>(), head: new Map<string, Guarantee>() };

function differencesOf(base: Model, head: Model, scope: Scope): ColumnDifference[] {
  const [before, after] = [scope.shapeOf(base), scope.shapeOf(head)];
  return typeDifferences(before.root, after.root)
    .filter(
      ({ kind, before, after }) =>
        kind !== 'changed' || (before !== '' && (after !== '' || head.dataset.enforced)),
    )
    .map(({ keys, ...difference }) => {
      const key = keys.join('.');
      const declared = before.declared.get(key) ?? after.declared.get(key);
      return { ...difference, key, path: declared?.path ?? difference.path };
    });
}

function annotatedOf(base: Model, head: Model, scope: Scope): { base: Declared; head: Declared }[] {
  const after = scope.shapeOf(head).declared;
  return [...scope.shapeOf(base).declared.values()].flatMap((old) => {
    const next = after.get(old.key);
    return next && !isSameNote(old.column, next.column) ? [{ base: old, head: next }] : [];
  });
}

function everyPair<T>(before: T[], after: T[], isSame: (a: T, b: T) => boolean): boolean {
  return before.length === after.length && before.every((item, index) => isSame(item, after[index] as T));
}

function isSameType(a: Column, b: Column): boolean {
  return a.name === b.name && a.type === b.type && a.quoted === b.quoted;
}

/** The keys of a column's `meta` that rules read. */
const JUDGED_META = ['pii', 'sensitivity', 'remove_after'];

function isSameNote(a: Column, b: Column): boolean {
  if (a.description !== b.description) return false;
  for (const key of JUDGED_META) {
    if (a.meta[key] !== b.meta[key] && !isDeepStrictEqual(a.meta[key], b.meta[key])) return false;
  }
  return true;
}

function isSameConstraint(a: Constraint, b: Constraint): boolean {
  return (
    a.kind === b.kind &&
    a.expression === b.expression &&
    a.to === b.to &&
    everyPair(a.columns, b.columns, Object.is) &&
    everyPair(a.toColumns, b.toColumns, Object.is)
  );
}
