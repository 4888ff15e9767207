import { displayName } from '../../model/project.js';
import { explainLoss, listRowClauses } from '../../sql/keys/explain.js';
import type { Proof } from '../../sql/keys/keys.js';
import { cached } from '../../support/maps.js';
import type { SqlPair } from '../pairing/sql-pair.js';
import type { DbtNode } from '../project.js';
import { listDeclaredKeys, listTableKeys } from './declared.js';
import { KeyProver } from './prover.js';

/** Keys that the head still declares, and that were proved on the base and are no longer. */
export interface LostKey {
  keys: string[][];
  /** The clause that did it, as a phrase. */
  reason: string;
  /** The model above that has the clause, if it is not this one. */
  cause?: DbtNode;
}

export function lostKeyFinder(sql: SqlPair): (base: DbtNode, head: DbtNode) => LostKey | undefined {
  const { nodes } = sql.head.project;
  const before = new KeyProver(
    sql.base,
    cached((table) => listTableKeys(table, sql.base.project)),
    false,
  );
  // Deleting a parent's test changes none of its rows.
  const listKeys = (table: DbtNode): string[][] => {
    const old = sql.isEdited(table) ? undefined : sql.findPredecessor(table);
    return [...listTableKeys(table, sql.head.project), ...(old ? listTableKeys(old, sql.base.project) : [])];
  };
  // A parent that it read before, and that no edit reaches, proves no more than it did then.
  const after = new KeyProver(sql.head, cached(listKeys), true, ({ id }, consumer) =>
    !sql.places().has(id) && sql.findPredecessor(consumer)?.parents.includes(id) ? before : undefined,
  );
  const nameTable = (id: string): string => {
    const table = nodes.get(id) ?? sql.base.project.nodes.get(id);
    return table ? displayName(table) : id;
  };

  const inEdited = (proof: Proof): Proof => ({
    ...proof,
    clauses: proof.clauses.filter(({ table }) => table === undefined || isEditedTable(table)),
  });
  const isEditedTable = cached((id: string): boolean => {
    const table = nodes.get(id);
    return !table || sql.isEdited(table);
  });

  // An edit reaches as far as the next declared key, which then answers for those below it.
  const passesEditOn = sql.passDown((node, isAbove) => {
    if (!node.code || !sql.children().has(node.id)) return false;
    if (isAbove) return sql.isEdited(node) || listDeclaredKeys(node, sql.head.project).length === 0;
    return sql.findPredecessor(node)?.code !== undefined && sql.isEdited(node) && mayChangeGrain(node, sql);
  });

  return (base, head) => {
    // Models below it will ask, when its query is no longer at hand.
    passesEditOn(head.id);
    if (!base.code || !head.code || !(sql.isEdited(head) || head.parents.some(passesEditOn)))
      return undefined;
    const lost = listDeclaredKeys(head, sql.head.project).flatMap((columns): LostKey[] => {
      const key = columns.map((column) => ({ column, isFilled: true }));
      const now = after.prove(head, key);
      if (now.isUnique) return [];
      const former = sql.formerNames(head.id);
      const old = before.prove(
        base,
        key.map((it) => ({ ...it, column: former.get(it.column) ?? it.column })),
      );
      const loss = old.isUnique ? explainLoss(inEdited(old), inEdited(now), nameTable) : undefined;
      const cause = nodes.get(loss?.table ?? '');
      if (!old.isUnique || !sql.isEdited(cause ?? head)) return [];
      return [{ keys: [columns], cause, reason: loss?.reason ?? 'it is computed from other columns' }];
    });
    return lost[0] && { ...lost[0], keys: lost.flatMap(({ keys }) => keys) };
  };
}

function mayChangeGrain(head: DbtNode, sql: SqlPair): boolean {
  const base = sql.findPredecessor(head) ?? head;
  const [before, after] = (
    [
      [base, sql.base],
      [head, sql.head],
    ] as const
  ).map(([node, analyzer]) =>
    analyzer
      .readSql(node)
      .variants.flatMap(({ query }) => listRowClauses(analyzer.bound(node, query)))
      .join(),
  );
  return before !== after;
}
