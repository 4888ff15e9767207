import { isDeepStrictEqual } from 'node:util';
import type { Column, Constraint } from '../../model/dataset.js';
import { once } from '../../support/maps.js';
import { typeDifferences, type TypeDifference } from '../../warehouses/types/compare.js';
import type { Model } from '../versions.js';
import { listGuarantees, NO_GUARANTEES, type Guarantee } from './constraints.js';
import type { ColumnName, DeclaredColumn } from './declared-columns.js';
import { pairInferred } from './inferred.js';
import type { ProjectPair } from './projects.js';

export interface ColumnDifference extends Omit<TypeDifference, 'keys'>, ColumnName {
  /** From SQL: equal for two columns that are computed alike. */
  valueId?: string;
  /** From SQL: the part of the list that is not known may still hold it, or never held it. */
  isUnproven?: boolean;
  /** The SQL shows it, though the contract declares no change. */
  isUndeclared?: boolean;
}

/** A model of the base and what it has become, matched up once so that rules only compare. */
export interface Pair {
  base: Model;
  head: Model;
  differences(): ColumnDifference[];
  /** The columns that both declare, where a description or `meta` differs. */
  annotated(): { base: DeclaredColumn; head: DeclaredColumn }[];
  /** Both empty where the constraints are written alike. */
  guarantees(): { base: Map<string, Guarantee>; head: Map<string, Guarantee> };
}

/** `isLossReported`: whether losing the contract is a break of its own, which then stands for lost YAML. */
export function pairModels(base: Model, head: Model, projects: ProjectPair, isLossReported: boolean): Pair {
  const [before, after] = [base.dataset, head.dataset];
  const isSameShape = everyPair(before.columns, after.columns, isSameType);
  // A model whose YAML is gone has lost its contract; nothing shows that it has lost its columns.
  const declaresColumns = after.enforced || after.columns.length > 0 || !isLossReported;
  const guarantees = once(() => ({
    base: listGuarantees(before.constraints, projects.declaredColumns(base), projects.base.foreignTarget),
    head: listGuarantees(
      after.constraints.map((it) => withFormerTarget(it, projects)),
      projects.declaredColumns(head),
      projects.head.foreignTarget,
    ),
  }));
  const isSamePromise = isSameShape && isDeepStrictEqual(before.constraints, after.constraints);
  return {
    base,
    head,
    differences: once(() => {
      const declared = isSameShape || !declaresColumns ? [] : listDifferences(base, head, projects);
      return after.isUnchecked ? [...declared, ...brokenBySql(base, head, declared, projects)] : declared;
    }),
    annotated: once(() =>
      isSameShape && everyPair(before.columns, after.columns, isSameNote)
        ? []
        : pairAnnotated(base, head, projects),
    ),
    guarantees: isSamePromise ? () => NO_GUARANTEES : guarantees,
  };
}

/** A foreign key that follows its target's renamed column promises what it did. */
function withFormerTarget(constraint: Constraint, { head, sql }: ProjectPair): Constraint {
  const name = constraint.to && head.foreignTarget(constraint.to);
  const [target, other] = name
    ? [...head.project.nodes.values()].filter((it) => it.name.toLowerCase() === name)
    : [];
  if (!target || other) return constraint;
  return { ...constraint, toColumns: constraint.toColumns.map((it) => sql.withFormerNames(target.id, it)) };
}

function listDifferences(base: Model, head: Model, projects: ProjectPair): ColumnDifference[] {
  const [before, after] = [projects.declaredColumns(base), projects.declaredColumns(head)];
  return typeDifferences(before.root, after.root)
    .filter(
      ({ kind, before, after }) =>
        kind !== 'changed' || (before !== '' && (after !== '' || head.dataset.enforced)),
    )
    .flatMap(({ keys, ...difference }) => {
      const key = keys.join('.');
      const [old, now] = [before.declared.get(key), after.declared.get(key)];
      const [from, to] = [old?.column.type, now?.column.type];
      // A move to or from Iceberg changes only a default size.
      if (from !== undefined && from === to && /^(narrowed|widened)$/.test(difference.kind)) return [];
      const path = (old ?? now)?.path ?? difference.path;
      return { ...difference, key, path };
    });
}

/** Where dbt does not check a contract, its SQL can drop or retype a column that the YAML still declares. */
function brokenBySql(
  base: Model,
  head: Model,
  declared: ColumnDifference[],
  projects: ProjectPair,
): ColumnDifference[] {
  const reported = new Set(declared.map(({ key }) => key));
  const promised = projects.declaredColumns(base);
  return pairInferred(base, head, projects)
    .differences()
    .map((difference) => ({
      ...difference,
      key: promised.findPlace(difference.path.join('.')).key,
      isUndeclared: true,
    }))
    .filter(
      ({ kind, key, path: [name = ''], isUnproven }) =>
        kind !== 'added' &&
        !isUnproven &&
        !reported.has(key) &&
        promised.root.fields.has(promised.findPlace(name).key),
    );
}

function pairAnnotated(
  base: Model,
  head: Model,
  projects: ProjectPair,
): { base: DeclaredColumn; head: DeclaredColumn }[] {
  const after = projects.declaredColumns(head).declared;
  return [...projects.declaredColumns(base).declared.values()].flatMap((old) => {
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

/** The keys of a column's `meta` that rules compare. */
const JUDGED_META = ['pii', 'sensitivity'];

function isSameNote(a: Column, b: Column): boolean {
  const isSame = (key: string): boolean =>
    a.meta[key] === b.meta[key] || isDeepStrictEqual(a.meta[key], b.meta[key]);
  return a.description === b.description && JUDGED_META.every(isSame);
}
