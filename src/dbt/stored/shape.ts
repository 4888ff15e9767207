import { hasColumn, mayHave } from '../../sql/outputs.js';
import type { ColumnList } from '../../sql/query.js';
import type { InferredType } from '../../warehouses/types/inferred.js';
import type { ModelAnalyzer } from '../analyzer/analyzer.js';
import { isContracted } from '../analyzer/listed.js';
import { retypedColumns, type SqlPair } from '../pairing/sql-pair.js';
import type { DbtNode } from '../project.js';

/** How the head's query provably differs from the table that the base built. Names are in lower case. */
export interface Reshaping {
  lost: string[];
  gained: string[];
  retyped: Retyping[];
  /** Where all the columns of both are known. */
  order?: { before: string[]; after: string[] };
}

export interface Retyping {
  name: string;
  before: InferredType;
  after: InferredType;
}

/** No table has a column of this name, so it finds whatever gives the columns that are not known. */
const NO_NAME = ' ';

export function compareShapes(base: DbtNode, head: DbtNode, sql: SqlPair): Reshaping {
  const touched = sql.touched(head.id);
  if (!touched) return { lost: [], gained: [], retyped: [] };
  const [old, now] = [listColumns(base, sql.base), listColumns(head, sql.head)];
  const isRestKept = hasSameRest(head, sql);
  const listMissing = (one: ColumnList, other: ColumnList): string[] => {
    // A table cannot have a name twice, so one that stands beside a `*` is not under it.
    const isBesideRest = (name: string): boolean =>
      isRestKept && !hasColumn(other, name) && !one.absent?.includes(name);
    const excluded = (other.absent ?? []).filter((name) => !hasColumn(other, name) && mayHave(one, name));
    const named = lowerCase(one).filter((name) => !mayHave(other, name) || isBesideRest(name));
    return [...new Set([...named, ...(isRestKept ? excluded : [])])];
  };
  const retyped = retypedColumns(old, now, sql.head.warehouse, touched.hasRetypedInput);
  return {
    lost: listMissing(old, now),
    gained: listMissing(now, old),
    retyped: [...new Set(retyped.map(({ name }) => name.toLowerCase()))].flatMap((name) => {
      const [before, after] = [old.findType(name), now.findType(name)];
      return before && after && mayHave(now, name) ? { name, before, after } : [];
    }),
    order: old.isComplete && now.isComplete ? { before: lowerCase(old), after: lowerCase(now) } : undefined,
  };
}

function listColumns(node: DbtNode, analyzer: ModelAnalyzer): ColumnList {
  return isContracted(node) ? analyzer.listColumns(node.id) : analyzer.findOutputs(node);
}

function lowerCase({ names }: ColumnList): string[] {
  return names.map((name) => name.toLowerCase());
}

/** Whether the columns that are not known come from the same `*` over the same tables on both sides. */
function hasSameRest(start: DbtNode, sql: SqlPair): boolean {
  const nodes = new Set([start]);
  for (const node of nodes) {
    const before = sql.findPredecessor(node);
    if (!before) return false;
    const [old, now] = [listColumns(before, sql.base), listColumns(node, sql.head)];
    if (old.isComplete && now.isComplete && node !== start) continue;
    const id = old.findId(NO_NAME) ?? '';
    if (old.isComplete || now.isComplete || !/[^,]/.test(id) || id !== now.findId(NO_NAME)) return false;
    for (const parent of node.parents.flatMap((each) => sql.head.project.nodes.get(each) ?? []))
      if (sql.touched(parent.id)) nodes.add(parent);
  }
  return true;
}
