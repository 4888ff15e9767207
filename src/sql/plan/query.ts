import { isDeepStrictEqual } from 'node:util';
import { asFields, asList, asText, asTexts, type Fields } from '../../support/json.js';
import { wordSet } from '../../support/maps.js';
import type { Context, CteScope } from './context.js';
import { callOver, planExpression, planExpressions, planWindow, withoutName } from './expression.js';
import { findSpan, planName } from './name.js';
import { outline } from './outline.js';
import { partsWithin } from './parts.js';
import type { Cte, Expression, Item, Key, Plan, Select, SetBranch, Sort } from './plan.js';
import { planFrom, planSource } from './source.js';
import { STAR_OF_MARK } from './star.js';
import {
  readBareName,
  isNoise,
  readLiteral,
  readName,
  readNames,
  asNode,
  unwrap,
  writtenName,
} from './tree.js';

const SET_KINDS = new Set(['union', 'intersect', 'except']);
export const QUERY_KINDS = new Set([...SET_KINDS, ...wordSet('select subquery values pivot unpivot table')]);

const LIMITS = ['limit', 'offset', 'fetch', 'top', 'limit_by'];
const ORDERS = ['order_by', 'sort_by', 'cluster_by', 'distribute_by'];
const PARTS = 'expressions from joins lateral_views group_by having qualify distinct_on with windows';
/** Any other clause is taken to filter. */
const CLAUSES = [
  ...LIMITS,
  ...ORDERS,
  ...PARTS.split(' '),
  'exclude',
  'hint',
  'where_clause',
  'distinct',
  'kind',
];

export function planQuery(node: unknown, context: Context): Plan {
  const [kind, fields] = unwrap(node);
  if (fields.with) return planWith(asFields(fields.with), { [kind]: { ...fields, with: null } }, context);
  if (kind === 'select') return planSelect(fields, context);
  if (SET_KINDS.has(kind)) return sorted(planSetOperation(node, context), fields, context);
  if (kind === 'subquery') return sorted(planQuery(fields.this, context), fields, context);
  if (kind === 'paren' || kind === 'annotated') return planQuery(fields.this, context);
  if (kind === 'values') return planValues(fields, context);
  return { kind: 'source', source: planSource(node, context) };
}

function planWith(clause: Fields, body: unknown, context: Context): Plan {
  const entries = asList(clause.ctes).map(asFields);
  const isValue = (fields: Fields): boolean =>
    context.dialect.aliasesAnywhere === true && !fields.alias_first;
  const declared = entries
    .filter((fields) => !isValue(fields))
    .map((fields) => ({ fields, name: readName(fields.alias) ?? '', cte: declareCte(fields) }));
  const ahead = new Map(declared.map(({ name, cte }) => [name, cte]));
  const scope: CteScope = {
    visible: new Map(),
    ahead,
    recursive: false,
    saysRecursive: clause.recursive === true,
    outer: context.ctes,
  };
  const values = entries
    .filter(isValue)
    .map((fields) => [readName(fields.alias) ?? '', fields.this] as const);
  const inside = { ...context, ctes: scope, values: new Map([...(context.values ?? []), ...values]) };
  for (const { fields, name, cte } of declared) {
    scope.current = cte;
    context.localNames.add(name);
    context.allCtes.push(cte);
    scope.recursive =
      (clause.recursive === true || context.dialect.impliesRecursive === true) && isSetOperation(fields.this);
    // A table of the same name must not be lost to a recursion that nobody declared.
    if (scope.recursive && !clause.recursive && context.lookup({ name })) scope.recursive = false;
    cte.query = planQuery(fields.this, { ...inside, within: cte });
    // DuckDB's USING KEY, and SEARCH and CYCLE, change a recursion in ways that are not followed.
    if (clause.search || asList(fields.key_expressions).length > 0) {
      cte.query = { kind: 'sorted', query: cte.query, sort: { keys: [{ kind: 'unread' }] } };
    }
    scope.visible.set(name, cte);
  }
  return { kind: 'with', ctes: declared.map(({ cte }) => cte), query: planQuery(body, inside) };
}

function declareCte(fields: Fields): Cte {
  const [name = '', columns] = [readName(fields.alias), readNames(fields.columns)];
  return { name, query: makeSelect([]), columns, readsItself: false, isUsed: false, reads: [] };
}

function isSetOperation(node: unknown): boolean {
  const [kind, fields] = unwrap(node);
  return kind === 'subquery' || kind === 'paren' ? isSetOperation(fields.this) : SET_KINDS.has(kind);
}

function planMatch(
  { corresponding, side, kind, by_name: byName }: Fields,
  { dialect }: Context,
): SetBranch['match'] {
  if (side === 'FULL') return 'name';
  if (corresponding || side || kind) return 'some-names';
  if (!byName) return 'position';
  return dialect.strictUnionByName ? 'same-names' : 'name';
}

function planSetOperation(node: unknown, context: Context): Plan {
  const rest: SetBranch[] = [];
  let left = node;
  do {
    const [kind, fields] = unwrap(left);
    const on = planExpressions(fields.on_columns, context);
    rest.push({
      query: planQuery(fields.right, context),
      operation: `${kind}${fields.all ? ' all' : ''}${asTexts([fields.side, fields.kind]).join(' ')}`,
      keepsAll: kind === 'union' && fields.all === true,
      match: on.length > 0 ? 'some-names' : planMatch(fields, context),
      on,
    });
    left = fields.left;
  } while (
    SET_KINDS.has(unwrap(left)[0]) &&
    !['with', ...LIMITS, ...ORDERS].some((key) => unwrap(left)[1][key])
  );
  return { kind: 'set', first: planQuery(left, context), rest: rest.reverse() };
}

function makeSelect(items: Item[]): Select {
  const empty = {
    from: [],
    where: [],
    having: [],
    qualify: [],
    groupBy: [],
    distinct: [],
    idle: [],
    exclude: [],
  };
  return { kind: 'select', items, sort: { keys: [] }, asValue: false, ...empty };
}

function planValues(fields: Fields, context: Context): Plan {
  const rows = asList(fields.expressions).map((row) => asList(asFields(row).expressions));
  const column = (index: number): unknown[] => rows.map((row) => row[index]);
  const select = makeSelect(
    (rows[0] ?? []).map((_, index) => ({ expression: callOver('values', column(index), context) })),
  );
  return { ...select, detail: `${rows.length} rows` };
}

function sorted(query: Plan, fields: Fields, context: Context): Plan {
  const sort = planSort(fields, context);
  if (sort.keys.length === 0 && !sort.limit) return query;
  // `(select a from t) order by b` may sort by a column that is not selected.
  const isUnsorted = query.kind === 'select' && query.sort.keys.length === 0 && !query.sort.limit;
  return isUnsorted ? { ...query, sort } : { kind: 'sorted', query, sort };
}

function planSort(fields: Fields, context: Context): Sort {
  const terms = ORDERS.flatMap((key) => asList(asFields(fields[key]).expressions));
  const nodes = terms.map((term) => asFields(term).this ?? term);
  const limits = LIMITS.map((key) => fields[key]).filter(Boolean);
  const isAll = nodes.some((node) => readBareName(node) === 'all');
  return {
    keys: isAll ? 'all' : planKeys(nodes, context),
    limit: limits.length > 0 ? planExpressions(limits, context) : undefined,
    detail: outline([...ORDERS, ...LIMITS].map((key) => fields[key] ?? null)),
  };
}

function planKeys(nodes: unknown[], context: Context): Key[] {
  return nodes.flatMap((node): Key[] => {
    const [kind, fields] = unwrap(node);
    const ordinal = readLiteral(node, 'number') ?? /^#(\d+)$/.exec(readBareName(node) ?? '')?.[1];
    if (ordinal !== undefined) return [Number(ordinal) - 1];
    if (kind === 'paren' || kind === 'annotated') return planKeys([fields.this], context);
    if (kind === 'collation') return [...planKeys([fields.this], context), planExpression(node, context)];
    return isGrouping(node)
      ? planKeys(asList(fields.expressions ?? fields.args), context)
      : [planExpression(node, context)];
  });
}

function isGrouping(node: unknown): boolean {
  const [kind, fields] = unwrap(node);
  return /^(tuple|rollup|cube|grouping[_ ]sets)$/.test(
    kind === 'function' ? (readName(fields.name) ?? '') : kind,
  );
}

function groupingOutline(value: unknown): string {
  return outline(value, (node) =>
    isGrouping(node) ? unwrap(node)[0] + groupingOutline(unwrap(node)[1]) : '?',
  );
}

function planSelect(fields: Fields, outer: Context): Select {
  const windows = new Map<string, Expression>();
  const context = { ...outer, windows };
  for (const window of asList(fields.windows).map(asFields)) {
    windows.set(readName(window.name) ?? '', planWindow(window.spec, context));
  }
  const groupBy = asFields(fields.group_by);
  const groups = asList(groupBy.expressions);
  const distinctOn = asList(fields.distinct_on);
  const others = Object.keys(fields).filter(
    (key) => !CLAUSES.includes(key) && !isNoise(key) && fields[key] && !isDeepStrictEqual(fields[key], []),
  );
  const hasSubtotals = groupBy.totals || groups.some((node) => isGrouping(node));
  return {
    kind: 'select',
    items: joinStars(asList(fields.expressions).flatMap((node) => planItems(node, context))),
    from: planFrom(asList(asFields(fields.from).expressions), fields, context),
    where: [
      ...planExpressions(fields.where_clause, context),
      ...others.map((key) => callOver(key, fields[key], context)),
    ],
    having: planExpressions(fields.having, context),
    qualify: planExpressions(fields.qualify, context),
    groupBy: groupBy.all && groups.length === 0 ? 'all' : planKeys(groups, context),
    subtotals: hasSubtotals ? groupingOutline(groups) : undefined,
    distinct: fields.distinct && distinctOn.length === 0 ? 'all' : planKeys(distinctOn, context),
    sort: planSort(fields, context),
    idle: [...windows.values()],
    exclude: asList(fields.exclude).map((node) => planName([unwrap(node)[1].name])),
    asValue: fields.kind === 'VALUE',
    detail: asText(fields.kind),
  };
}

function joinStars(items: Item[]): Item[] {
  return items.flatMap((item, index): Item | [] => {
    const [before, { expression }] = [items[index - 1], item];
    if (item.name === STAR_OF_MARK) return [];
    return before?.name === STAR_OF_MARK && expression.kind === 'star'
      ? { ...item, expression: { ...expression, of: before.expression } }
      : item;
  });
}

function planItems(node: unknown, context: Context): Item[] {
  const [kind, fields] = unwrap(node);
  if (kind === 'annotated') return planItems(fields.this, context);
  const target = kind === 'eq' && context.dialect.assignsAliases ? fields.left : undefined;
  const text = readLiteral(target, 'string');
  const assigned = text?.toLowerCase() ?? readBareName(target);
  if (assigned !== undefined) {
    context.planned.add(assigned);
    const written = text ?? writtenName(asNode(target, 'column')?.name);
    return [{ name: assigned, written, expression: planExpression(fields.right, context) }];
  }

  const expression = planExpression(withoutName(node), context);
  const names = kind === 'alias' ? readNames(fields.column_aliases) : [];
  if (names.length > 0)
    return names.map((name, index) => ({
      name,
      expression: { kind: 'call', name: `column ${index}`, args: [expression] },
    }));

  const alias = kind === 'alias' ? writtenName(fields.alias) : undefined;
  if (expression.kind === 'star') return [{ expression, spreads: alias !== undefined }];
  const generatorSpreads = alias === undefined || context.dialect.unnestSpreadsStructs === true;
  const spreads = partsWithin([expression]).some(
    (part) =>
      (part.kind === 'star' && part.repeats) ||
      (part.kind === 'call' && (part.name === 'untuple' || (part.role === 'generator' && generatorSpreads))),
  );
  const identifier = alias === undefined ? impliedName(node, context) : fields.alias;
  const written = writtenName(identifier);
  const span = alias !== undefined || expression.kind === 'name' ? findSpan(identifier) : undefined;
  const isQuoted = asFields(identifier).quoted === true;
  return [{ expression, spreads, name: written?.toLowerCase(), written, isQuoted, span }];
}

/** The identifier that names an item which has no alias. */
function impliedName(node: unknown, context: Context): unknown {
  const [kind, fields] = unwrap(node);
  if (kind === 'column') return /^[$#]\d/.test(readName(fields.name) ?? '') ? undefined : fields.name;
  if (kind === 'dot') return fields.field;
  if (kind === 'pseudocolumn') return readName(fields.name);
  const keepsName = kind === 'paren' || (kind === 'cast' && context.dialect.castsKeepNames);
  return keepsName && !asNode(fields.this, 'subquery') ? impliedName(fields.this, context) : undefined;
}
