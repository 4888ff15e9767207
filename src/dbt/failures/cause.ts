import { quote } from '../../model/change.js';
import type { Failure } from '../../model/failure.js';
import { displayName } from '../../model/project.js';
import { hasColumn, lowerCaseNames, mayHave } from '../../sql/outputs.js';
import type { ColumnList } from '../../sql/query.js';
import { retypedColumns, type SqlPair } from '../pairing/sql-pair.js';
import type { DbtNode } from '../project.js';
import type { PlacedMistake } from './code.js';

type Difference = (before: ColumnList, after: ColumnList) => boolean;

/** The edit elsewhere that brought a mistake about, and a sentence that says so. */
export function findCause(
  node: DbtNode,
  mistake: PlacedMistake,
  sql: SqlPair,
): { cause: Failure['cause']; hint: string } | undefined {
  const { kind, subject, column: field = subject } = mistake;
  if (kind === 'wrong-type') return findRetyped(node, mistake, sql);
  // In `a.b`, `a` is far more often a table than one of a parent's unknown columns.
  const had = kind === 'unknown-table' ? hasColumn : mayHave;
  const isLost: Difference = (before, after) => had(before, field) && !mayHave(after, field);
  const isGained: Difference = (before, after) => !mayHave(before, field) && hasColumn(after, field);
  const isReshaped: Difference = (before, after) =>
    kind === 'union-mismatch'
      ? before.names.length !== after.names.length
      : isRetyped(field, sql)(before, after);
  for (const differs of [isLost, isGained, isReshaped]) {
    const origin = findOrigin(node, differs, sql);
    if (!origin) continue;
    const [name, dataset] = [quote(displayName(origin)), sql.findPredecessor(origin)?.id ?? origin.id];
    if (kind === 'union-mismatch') return { cause: { dataset }, hint: `The columns of ${name} changed.` };
    const now = differs === isLost ? findNewName(origin, field, sql) : undefined;
    const hint = now
      ? `It was renamed to ${quote(now)} in ${name}.`
      : differs === isLost
        ? `It was removed from ${name}.`
        : differs === isGained
          ? `It was added to ${name}.`
          : `Its type changed in ${name}.`;
    return { cause: { dataset, field }, hint };
  }
  return undefined;
}

function findRetyped(
  node: DbtNode,
  { column, otherColumn }: PlacedMistake,
  sql: SqlPair,
): ReturnType<typeof findCause> {
  for (const field of [column ?? [], otherColumn ?? []].flat()) {
    const origin = findOrigin(node, isRetyped(field, sql), sql);
    if (!origin) continue;
    const cause = { dataset: sql.findPredecessor(origin)?.id ?? origin.id, field };
    return { cause, hint: `The type of ${quote(field)} changed in ${quote(displayName(origin))}.` };
  }
  return undefined;
}

function isRetyped(field: string, sql: SqlPair): Difference {
  return (before, after) =>
    retypedColumns(before, after, sql.head.warehouse, true).some(({ name }) => name.toLowerCase() === field);
}

/** The furthest table upstream that differs in this way, through others that do too. */
function findOrigin({ parents }: DbtNode, differs: Difference, sql: SqlPair): DbtNode | undefined {
  for (const id of parents) {
    const parent = sql.head.project.nodes.get(id);
    const before = parent && sql.touched(id) && sql.findPredecessor(parent);
    if (before && differs(sql.base.listColumns(before.id), sql.head.listColumns(id)))
      return findOrigin(parent, differs, sql) ?? parent;
  }
  return undefined;
}

/** Proved by the same expression under another name, or, for a seed's header, by its place. */
function findNewName(node: DbtNode, name: string, sql: SqlPair): string | undefined {
  const now = sql.head.listColumns(node.id).names;
  const proved = [...sql.formerNames(node.id)].find(([, former]) => former === name)?.[0];
  const old = sql.base.listColumns(sql.findPredecessor(node)?.id ?? '');
  const inPlace =
    node.seed && old.names.length === now.length
      ? now[old.names.findIndex((it) => it.toLowerCase() === name)]
      : undefined;
  const isNew = inPlace !== undefined && !lowerCaseNames(old).has(inPlace.toLowerCase());
  return now.find((each) => each.toLowerCase() === proved) ?? (isNew ? inPlace : undefined);
}
