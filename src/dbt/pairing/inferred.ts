import { listReads, lowerCaseNames, mayHave } from '../../sql/outputs.js';
import { UNKNOWN_COLUMNS, type ColumnList } from '../../sql/query.js';
import { identify } from '../../sql/fingerprint/id.js';
import { asFields, asTexts } from '../../support/json.js';
import { once } from '../../support/maps.js';
import { ModelAnalyzer } from '../analyzer/analyzer.js';
import { declaredList } from '../analyzer/listed.js';
import type { DbtNode } from '../project.js';
import type { Model } from '../versions.js';
import { NO_GUARANTEES } from './constraints.js';
import { childrenById } from './order.js';
import type { ColumnDifference, Pair } from './pair.js';
import type { ProjectPair } from './projects.js';
import { retypedColumns, SqlPair } from './sql-pair.js';

/** A model, snapshot or seed with no contract on the base, compared by the columns that its SQL or its header gives. */
export function pairInferred(base: Model, head: Model, projects: ProjectPair): Pair {
  return {
    base,
    head,
    differences: once(() => (projects.sql.isEdited(head) ? inferDifferences(base, head, projects) : [])),
    annotated: () => [],
    guarantees: () => NO_GUARANTEES,
  };
}

function inferDifferences(base: Model, head: Model, { sql, namedOutside }: ProjectPair): ColumnDifference[] {
  const hasOtherInputs = Boolean(sql.touched(head.id)?.causes.size);
  const [old, now] = [
    sql.base.findOutputs(base),
    (hasOtherInputs ? sql.restored : sql.head).findOutputs(head),
  ];
  if (old.findId === UNKNOWN_COLUMNS.findId || now.findId === UNKNOWN_COLUMNS.findId) return [];
  const column = (kind: 'removed' | 'added', name: string, list: ColumnList): ColumnDifference => {
    const key = name.toLowerCase();
    return { kind, key, path: [name], valueId: list.findId(key) };
  };
  const [had, has] = [lowerCaseNames(old), lowerCaseNames(now)];
  const excluded = (now.absent ?? []).filter((name) => !had.has(name) && mayHave(old, name));
  // What a `*` gave can only be told from those who used it.
  const used =
    !old.isComplete && now.isComplete
      ? namesUsed(base, sql.base, namedOutside).filter((name) => !had.has(name) && mayHave(old, name))
      : [];
  const removed = [...old.names, ...excluded, ...used].flatMap((name): ColumnDifference[] => {
    const key = name.toLowerCase();
    if (has.has(key)) return [];
    if (!mayHave(now, key)) return [{ ...column('removed', name, old), isUnproven: used.includes(name) }];
    // A `*` may give the very column that was named before.
    return now.findId(key) === old.findId(key) ? [] : [{ ...column('removed', name, old), isUnproven: true }];
  });
  const fields = [...findOwnFields('removed', old, now), ...findOwnFields('added', now, old)];
  return [
    ...removed,
    ...findRespelt(old, now).flatMap(([from, to]) => [
      column('removed', from, old),
      { ...column('added', from, now), path: [to] },
    ]),
    ...fields,
    ...now.names
      .filter((name) => !had.has(name.toLowerCase()) && !mayHave(old, name.toLowerCase()))
      .map((name) => column('added', name, now)),
    ...retypedColumns(old, now, sql.head.warehouse)
      .map(({ name, keys, path, ...difference }) => ({
        ...difference,
        key: [name.toLowerCase(), ...keys].join('.'),
        path: [name, ...path],
      }))
      .filter(({ key }) => !fields.some((field) => field.key === key)),
  ];
}

/** Each column whose case or quotes changed so that the warehouse takes it for another. */
function findRespelt(old: ColumnList, now: ColumnList): [before: string, after: string][] {
  return old.names.flatMap((name): [string, string][] => {
    const [from, to] = [old, now].map(({ spellings }) => spellings?.get(name.toLowerCase()));
    return from === undefined || to === undefined || from === to ? [] : [[name, to]];
  });
}

/** The outermost fields that one side's struct has, and the other's provably lacks. */
function findOwnFields(kind: 'removed' | 'added', own: ColumnList, other: ColumnList): ColumnDifference[] {
  return own.names.flatMap((name) => {
    const fields = own.findFields?.(name.toLowerCase());
    const others = fields && other.findFields?.(name.toLowerCase())?.map((path) => path.join('.'));
    const isKnown = (path: string[]): boolean =>
      path.length === 0 || others?.some((each) => each.startsWith(`${path.join('.')}.`)) === true;
    const lacking =
      (others && fields?.filter((path) => !others.includes(path.join('.')) && isKnown(path.slice(0, -1)))) ??
      [];
    return lacking.map((path) => ({
      kind,
      key: [name.toLowerCase(), ...path].join('.'),
      path: [name, ...path],
    }));
  });
}

/** Whether a `*` gave it columns that were not known, and now all of them are. */
export function becameListed(base: DbtNode, head: DbtNode, sql: SqlPair): boolean {
  return (
    hasInferredContract(base) &&
    sql.isEdited(head) &&
    !sql.base.findOutputs(base).isComplete &&
    sql.head.findOutputs(head).isComplete
  );
}

/** The columns that its YAML, a catalog or its consumers on the base say that it has. */
export function namesUsed(
  model: DbtNode,
  analyzer: ModelAnalyzer,
  namedOutside?: ProjectPair['namedOutside'],
): string[] {
  const children = childrenById(analyzer.project.nodes.values());
  const names = new Set(
    [...declaredList(model, analyzer.warehouse).names, ...analyzer.listColumns(model.id).names].map((name) =>
      name.toLowerCase(),
    ),
  );
  /** Each table that may hand the model's columns on, with the test of whether it does so for a name. */
  const carriers = new Map<string, (name: string) => boolean>([[model.id, () => true]]);
  for (const [id, carries] of carriers) {
    for (const name of namedOutside?.get(id) ?? []) if (carries(name)) names.add(name);
    for (const child of (children.get(id) ?? []).filter(({ code }) => code)) {
      const reads = analyzer
        .readSql(child)
        .variants.flatMap(({ query }) => listReads(analyzer.boundWith(child, query)));
      for (const { table, name } of reads) if (table === id && carries(name)) names.add(name);
      const list = analyzer.listColumns(child.id);
      if (!list.isComplete && !carriers.has(child.id))
        carriers.set(child.id, (name) => list.findId(name) === identify(id, name) && carries(name));
    }
  }
  if (model.kind !== 'snapshot') return [...names];
  // dbt adds these to a snapshot's table, whatever its query gives.
  const renamed = Object.values(asFields(model.code?.load().config.snapshot_meta_column_names)).flatMap(
    asTexts,
  );
  const added = new Set(renamed.map((name) => name.toLowerCase()));
  return [...names].filter((name) => !name.startsWith('dbt_') && !added.has(name));
}

/** A stub of another project's model has no code here. */
export function hasInferredContract(node: DbtNode | undefined): boolean {
  return node?.dataset?.enforced === false && (node.kind === 'seed' || node.code?.digest !== undefined);
}
