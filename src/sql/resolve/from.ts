import { once } from '../../support/maps.js';
import { computedType, innerType } from '../../warehouses/types/inferred.js';
import type { FromSource, Join } from '../plan/plan.js';
import { findRanges } from '../ranges.js';
import { renameByPosition, unknownColumns } from './columns.js';
import { resolveValues } from './expression.js';
import { joinRelations } from './join.js';
import { resolveName, wholeRow, type NameScope } from './names.js';
import { resolvePivot } from './pivot.js';
import { resolveCte, resolveQuery } from './query.js';
import { newRelation, rowsAfter, rowsOf, type ResolvedRelation } from './rows.js';
import { Resolution } from './run.js';
import { fieldColumns } from './star.js';
import { identify, idsOf, untyped, type ResolvedValue } from './value.js';

/** A relation, with the names by which its parts can be reached. */
export interface JoinedRelation extends ResolvedRelation, Pick<NameScope, 'ranges'> {}

const ONE_ROW: JoinedRelation = { rows: rowsOf([], []), columns: [], ranges: [], origins: new Set() };

export function resolveFrom(joins: Join[], outer: NameScope | undefined, run: Resolution): JoinedRelation {
  let left = ONE_ROW;
  for (const [index, join] of joins.entries()) {
    let isLateral = false;
    const before: NameScope = {
      ranges: left.ranges,
      columns: left.columns,
      outer,
      onRead: () => (isLateral = true),
    };
    const right = resolveSource(join.source, before, run);
    left = index === 0 ? right : joinRelations(left, right, join, { outer, isLateral }, run);
    for (const pivot of join.pivots)
      left = resolveSource(pivot, { ...before, ranges: [], columns: [] }, run, left);
  }
  return left;
}

/** `before` holds what stands to its left, and `joined` is the same as a pivot's input. */
export function resolveSource(
  source: FromSource,
  before: NameScope,
  run: Resolution,
  joined?: JoinedRelation,
): JoinedRelation {
  const { element, ranges: inner = [], ...relation } = resolveItem(source, before, run, joined);
  const columns = renameByPosition(relation.columns, source.columns, run);
  const name =
    source.alias ?? (source.kind === 'pivot' || source.kind === 'unpivot' ? source.input?.alias : undefined);
  const qualifiers = source.kind === 'table' ? source.parts.slice(0, -1) : [];
  return {
    ...relation,
    columns,
    ranges: name === undefined ? inner : [{ name, qualifiers, columns, element }],
  };
}

type ResolvedItem = ResolvedRelation & Partial<JoinedRelation> & { element?: ResolvedValue };

function resolveItem(source: FromSource, before: NameScope, run: Resolution, joined = ONE_ROW): ResolvedItem {
  // Time travel or a sample makes other rows of the same columns.
  const modified = (relation: ResolvedRelation): ResolvedRelation =>
    source.detail === undefined
      ? relation
      : { ...relation, rows: rowsAfter('other', [relation.rows], source.detail) };
  switch (source.kind) {
    case 'table': {
      const [first = ''] = source.parts;
      const isPath =
        run.warehouse.dialect.unnestsPaths &&
        source.parts.length > 1 &&
        !source.table &&
        isRange(first, before);
      if (isPath) return unnest(source, [resolveName(source.parts, within(before), run)], run);
      return modified(run.table(source.table ?? source.parts.join('.')));
    }
    case 'cte':
      return modified(resolveCte(source.cte, run));
    case 'query': {
      const isLateral = (source.lateral || run.warehouse.dialect.impliesLateral) && before.columns.length > 0;
      return modified(resolveQuery(source.query, isLateral ? before : before.outer, run));
    }
    case 'joins':
      return resolveFrom(source.joins, before.columns.length > 0 ? before : before.outer, run);
    case 'function':
      return unnest(source, resolveValues(source.args, within(before), run), run);
    case 'pivot':
    case 'unpivot':
      return resolvePivot(
        source,
        source.input ? resolveSource(source.input, before, run) : joined,
        before.outer,
        run,
      );
    case 'opaque': {
      const input = resolveSource(source.input, before, run);
      const args = resolveValues(source.args, { ...input, outer: before }, run);
      const rows = rowsAfter(
        'other',
        [input.rows],
        source.detail,
        idsOf(args),
        wholeRow(input.columns, run).id,
        input.order,
      );
      return newRelation(rows, [unknownColumns(rows.id)]);
    }
  }
}

function isRange(name: string, scope: NameScope | undefined): boolean {
  return scope !== undefined && (findRanges([name], scope) !== undefined || isRange(name, scope.outer));
}

/** For what reads the tables to its left, which makes its join a lateral one. */
function within(before: NameScope): NameScope {
  return { ranges: [], columns: [], outer: before };
}

/** Any function in FROM. Only for UNNEST is it known what its columns are. */
function unnest(source: FromSource, args: ResolvedValue[], run: Resolution): ResolvedItem {
  const rows = rowsAfter('other', [], source.detail, idsOf(args));
  const [array] = args;
  const gives = (source.kind !== 'function' || source.unnests) && run.warehouse.dialect.unnestGives;
  if (!array || !gives || (gives === 'element' && source.columns.length !== 1)) {
    const listed = source.columns.map((_, index) => ({
      value: { ...untyped(rows.id, index), isColumn: true },
    }));
    return {
      ...newRelation(rows, [...listed, unknownColumns(rows.id)]),
      element: source.kind === 'table' ? untyped(rows.id) : undefined,
    };
  }
  const element = {
    id: rows.id,
    type: once(() => innerType(array.type(), undefined, run.warehouse)),
    isColumn: true,
    inputs: args,
  };
  if (gives === 'element') return newRelation(rows, [{ value: element }]);
  const isScalar = (element.type()?.family ?? 'struct') !== 'struct';
  const columns = isScalar ? [{ name: source.alias, value: element }] : fieldColumns(element, run);
  const position = {
    id: identify(rows.id, 'offset'),
    type: () => computedType('integer', run.warehouse),
    isColumn: true,
  };
  const offset =
    source.kind === 'function' && source.offset !== undefined
      ? [{ name: source.offset, value: position }]
      : [];
  return { ...newRelation(rows, [...columns, ...offset]), element };
}
