import { groupBy, once } from '../../support/maps.js';
import type { SetBranch, SetOperation } from '../plan/plan.js';
import { NULL_VALUE } from './calls.js';
import {
  columnsCalled,
  isKnown,
  rowId,
  unknownColumns,
  valueAt,
  wholeValue,
  type ResolvedColumn,
} from './columns.js';
import type { NameScope } from './names.js';
import { resolveQuery } from './query.js';
import { groupRows, newRelation, rowsOf, type ResolvedRelation } from './rows.js';
import { Resolution } from './run.js';
import { commonType } from './types.js';
import { identify, idsOf, untyped, type ResolvedValue } from './value.js';

/** Runs of one kind of union are resolved together, so that the order of their branches means nothing. */
export function resolveSet(
  { first, rest }: SetOperation,
  outer: NameScope | undefined,
  run: Resolution,
): ResolvedRelation {
  let branches = [resolveQuery(first, outer, run)];
  for (const [index, branch] of rest.entries()) {
    branches.push(resolveQuery(branch.query, outer, run));
    const next = rest[index + 1];
    const goesOn =
      branch.operation.startsWith('union') &&
      next?.operation === branch.operation &&
      next.match === branch.match &&
      branch.match !== 'some-names';
    if (!goesOn) branches = [combine(branches, branch, run)];
  }
  return branches[0] as ResolvedRelation;
}

function combine(
  branches: ResolvedRelation[],
  { operation, match, keepsAll, on }: SetBranch,
  run: Resolution,
): ResolvedRelation {
  const isUnion = operation.startsWith('union');
  const sorted = isUnion
    ? branches.toSorted((a, b) => (a.rows.id < b.rows.id ? -1 : Number(a.rows.id > b.rows.id)))
    : branches;
  const step = 'set operation';
  const id = identify(step, idsOf(sorted.map(({ rows }) => rows)), isUnion || operation, on);
  // To say what changed, branches are paired as they are written.
  const stacked = rowsOf([{ id, step, inputs: branches.map(({ rows }) => rows) }], []);
  const merge: Merge = (valueIn) => {
    const inputs = sorted.map(valueIn);
    const type = once(() =>
      commonType(
        inputs.map((input) => input.type),
        run.warehouse,
      ),
    );
    return { id: identify(stacked.id, idsOf(inputs)), type, isColumn: true, inputs, typedBy: 'union' };
  };
  const isOpen = branches.some(({ columns }) => !columns.every(isKnown));
  if (isOpen) run.needColumns();
  const whole = (): string =>
    identify(
      stacked.id,
      sorted.map(({ columns }) => rowId(columns)),
    );
  const lineUp = match === 'position' ? byPosition : byName;
  const columns = match === 'some-names' ? [unknownColumns(whole())] : lineUp(branches, merge, whole, run);
  const order = branches.some((branch) => branch.order)
    ? identify(branches.map((branch) => branch.order))
    : undefined;
  return {
    ...newRelation(stacked, columns),
    rows: keepsAll ? stacked : groupRows(stacked, columns.map(wholeValue)),
    order,
  };
}

type Merge = (valueIn: (branch: ResolvedRelation) => ResolvedValue) => ResolvedValue;

/** The first branch names the columns. Where any are unknown, so is which ones meet. */
function byPosition(
  branches: ResolvedRelation[],
  merge: Merge,
  whole: () => string,
  run: Resolution,
): ResolvedColumn[] {
  const wholeId = once(whole);
  const linesUp = branches.every(({ columns }) => columns.every(isKnown));
  run.unions.push(
    linesUp ? branches.map(({ columns }) => columns.filter(isKnown).map(({ name }) => name)) : undefined,
  );
  return (branches[0]?.columns ?? []).map((column, index) => {
    if (!isKnown(column)) return { ...unknownColumns(identify(wholeId(), index)), except: column.except };
    return {
      ...column,
      value: linesUp ? merge(({ columns }) => valueAt(columns, index, run)) : untyped(wholeId(), index),
    };
  });
}

function byName(
  branches: ResolvedRelation[],
  merge: Merge,
  whole: () => string,
  run: Resolution,
): ResolvedColumn[] {
  const pick = (name: string): ResolvedValue =>
    merge(({ columns }) => {
      const { known, unknown } = columnsCalled(columns, name);
      // A branch that lacks the column gives nulls, so naming it proves nothing.
      const values =
        known.length > 0 ? known.map(({ value }) => value) : unknown.map((each) => each.pick(name));
      return values.length > 1 ? untyped('one of', idsOf(values)) : (values[0] ?? NULL_VALUE);
    });
  const all = branches.flatMap(({ columns }) => columns);
  const named = groupBy(all.filter(isKnown), ({ name }) => name);
  const known = [...named].map(([name, [first]]) => ({ name, written: first?.written, value: pick(name) }));
  const isComplete = all.every((column) => isKnown(column) && column.name !== undefined);
  if (!isComplete) run.needColumns();
  return isComplete ? known : [...known, { id: whole(), except: [], pick }];
}
