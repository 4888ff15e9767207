import { once } from '../../support/maps.js';
import type { FromSource, Pivot, Unpivot } from '../plan/plan.js';
import { namesIn } from '../ranges.js';
import {
  dropColumns,
  isKnown,
  rowId,
  unknownColumns,
  wholeValue,
  type KnownColumn,
  type ResolvedColumn,
} from './columns.js';
import { resolveValue, resolveValues } from './expression.js';
import type { JoinedRelation } from './from.js';
import type { NameScope } from './names.js';
import { groupRows, rowsAfter, type ResolvedRelation } from './rows.js';
import { Resolution } from './run.js';
import { commonType, literalType, type MaybeType } from './types.js';
import { identify, idsOf, NO_TYPE, tagged, untyped } from './value.js';

export function resolvePivot(
  source: FromSource & (Pivot | Unpivot),
  input: JoinedRelation,
  outer: NameScope | undefined,
  run: Resolution,
): ResolvedRelation {
  const scope: NameScope = { ranges: input.ranges, columns: input.columns, outer };
  const { rows, columns } =
    source.kind === 'pivot' ? pivot(source, input, scope, run) : unpivot(source, input, scope, run);
  return { rows, columns, origins: new Set([...input.origins, rows.id]) };
}

type Reshaped = Pick<ResolvedRelation, 'rows' | 'columns'>;

function pivot(
  source: FromSource & Pivot,
  input: JoinedRelation,
  scope: NameScope,
  run: Resolution,
): Reshaped {
  const { aggregates, on, groupBy: keys, outputs } = source;
  const groups: ResolvedColumn[] =
    keys?.map((key) => ({ name: namesIn([key], scope)[0], value: resolveValue(key, scope, run) })) ??
    dropColumns(input.columns, namesIn([...aggregates, ...on], scope));
  if (!groups.every(isKnown)) run.needColumns();
  const rows = groupRows(input.rows, groups.map(wholeValue));
  const headings = idsOf(resolveValues(on, scope, run));
  const cells = resolveValues(aggregates, { ...scope, groups: () => rows.id, order: input.order }, run);
  const pivoted = outputs?.map(({ name, aggregate, heading }): KnownColumn => {
    const cell = cells[aggregate] ?? untyped('missing');
    return { name, value: tagged(identify(headings, heading), cell) };
  });
  return {
    rows,
    columns: [...groups, ...(pivoted ?? [unknownColumns(identify(idsOf(cells), headings, source.detail))])],
  };
}

function unpivot(
  source: FromSource & Unpivot,
  input: JoinedRelation,
  scope: NameScope,
  run: Resolution,
): Reshaped {
  const groups = source.groups.map((group) => resolveValues(group, scope, run));
  const rows = rowsAfter('other', [input.rows], source.detail, groups.map(idsOf));
  const column = (name: string, type: () => MaybeType): KnownColumn => ({
    name,
    value: { id: identify(rows.id, name), type, isColumn: true },
  });
  const cells = source.values.map((name, index) =>
    column(
      name,
      once(() =>
        commonType(
          groups.map((group) => group[index]?.type ?? NO_TYPE),
          run.warehouse,
        ),
      ),
    ),
  );
  // A column can be labelled with a number.
  const label = column(source.label, () =>
    source.detail?.includes('"number"') ? undefined : literalType('string', 'label', run.warehouse),
  );
  const isListed = source.groups.flat().every(({ kind }) => kind === 'name');
  const rest = isListed
    ? dropColumns(input.columns, namesIn(source.groups.flat(), scope))
    : [unknownColumns(identify(rows.id, rowId(input.columns)))];
  return {
    rows,
    columns: [...rest, ...(run.warehouse.dialect.unpivotLabelLast ? [...cells, label] : [label, ...cells])],
  };
}
