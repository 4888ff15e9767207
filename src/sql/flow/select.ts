import type { Item, Key, Select, Sort } from '../plan/plan.js';
import {
  anyOf,
  atPosition,
  find,
  inUnknownOrder,
  without,
  type OutputColumn,
  type Relation,
} from './columns.js';
import { follow, followAll, type Watcher } from './expression.js';
import { followFrom, withAliases } from './from.js';
import type { Scope } from './scope.js';
import { expandStar } from './star.js';
import { merge, mergeAll, whole, type Taint } from './taint.js';
import type { Trace } from './trace.js';

const MOST_COLUMNS = 5000;

interface Outputs {
  columns: OutputColumn[];
  aliases: Map<string, { taint: Taint }>;
  /** What decides how many rows the list's own functions make. */
  generated: Taint;
}

export function followSelect(select: Select, outer: Scope | undefined, trace: Trace): Relation {
  const { aliasesReach, aliasesMayWin } = trace.dialect;
  const from = followFrom(select.from, outer, trace, aliasesReach === 'from' ? select.items : []);
  const input: Scope = withAliases(
    { ...from.scope, aliasesMayWin },
    aliasesMayWin ? select.items : [],
    trace,
  );
  const outputs = followItems(select.items, input, trace);
  const aliased: Scope = { ...input, aliases: (name) => outputs.aliases.get(name) };
  // Warehouses differ on whether an alias or a column wins in the later clauses, so both count.
  const late: Scope = { ...aliased, aliasesMayWin: true };

  for (const name of select.exclude) trace.named(find(outputs.columns, name, trace).taint);
  const columns = without(outputs.columns, select.exclude);
  followAll(select.idle, late, trace);

  const where = followAll(
    select.where,
    aliasesReach === 'where' || aliasesReach === 'from' ? aliased : input,
    trace,
  );
  const groups =
    select.groupBy === 'all'
      ? followUngrouped(select.items, aliasesReach === 'nowhere' ? input : aliased, trace)
      : followKeys(select.groupBy, columns, aliased, trace, trace.dialect.groupsByAliases === true);
  const distinct = merge(
    followKeys(select.distinct, columns, late, trace, true),
    select.distinct === 'all' ? undefined : followKeys(select.distinct, columns, aliased, trace, false),
  );
  const rows = mergeAll([
    from.rows,
    trace.use(outputs.generated, 'joined'),
    trace.use(merge(where, followAll([...select.having, ...select.qualify], late, trace)), 'filtered'),
    trace.use(merge(groups, distinct), 'grouped'),
  ]);

  const keepsFirst = select.distinct !== 'all' && select.distinct.length > 0;
  const sort = keepsFirst ? { ...select.sort, limit: select.sort.limit ?? [] } : select.sort;
  const sorted = followSort(sort, { columns, rows, order: input.order }, late, trace);
  return {
    ...sorted,
    columns: select.asValue ? [{ gap: 'fields', taint: anyOf(columns) }] : tidy(columns, trace),
  };
}

function followItems(items: Item[], input: Scope, trace: Trace): Outputs {
  const outputs: Outputs = { columns: [], aliases: new Map(), generated: undefined };
  const scope: Scope =
    trace.dialect.aliasesReach === 'nowhere'
      ? input
      : { ...input, aliases: (name) => outputs.aliases.get(name) ?? input.aliases?.(name) };
  const watcher: Watcher = (role, taint) => {
    if (role === 'generator') outputs.generated = merge(outputs.generated, taint);
    return taint;
  };
  for (const { expression, name, spreads } of items) {
    if (expression.kind === 'star' && !spreads) {
      const columns = expandStar(expression, scope, trace);
      outputs.columns = outputs.columns.concat(columns);
      const aliases = [...expression.replace.map(([to]) => to), ...expression.rename.map(([, to]) => to)];
      for (const alias of aliases) outputs.aliases.set(alias, find(columns, alias, trace));
      continue;
    }
    const taint = follow(expression, scope, trace, watcher);
    outputs.columns.push(spreads ? { gap: 'fields', taint: whole(taint) } : { name, taint });
    if (name !== undefined && taint) trace.names.add(name);
    if (name !== undefined)
      outputs.aliases.set(name, { taint: merge(outputs.aliases.get(name)?.taint, taint) });
  }
  return outputs;
}

/** GROUP BY ALL: whatever is selected outside an aggregate. */
function followUngrouped(items: Item[], scope: Scope, trace: Trace): Taint {
  const expressions = items.map((item) => item.expression);
  return followAll(expressions, scope, trace, (role, taint) => (role === 'generator' ? taint : undefined));
}

function followKeys(
  keys: Key[] | 'all',
  outputs: OutputColumn[],
  scope: Scope,
  trace: Trace,
  outputsWin: boolean,
): Taint {
  if (keys === 'all') return whole(anyOf(outputs));
  const taints = keys.map((key) => {
    if (typeof key === 'number') return atPosition(outputs, key, trace);
    const name = outputsWin && key.kind === 'name' && key.parts.length === 1 ? key.parts[0] : undefined;
    const output = name === undefined ? undefined : find(outputs, name, trace);
    if (output?.exists === 'yes') return output.taint;
    const taint = follow(key, scope, trace);
    if (taint && output?.exists === 'maybe') trace.wantsColumns = true;
    return merge(output?.taint, taint);
  });
  return whole(mergeAll(taints));
}

export function followSort({ keys, limit }: Sort, relation: Relation, scope: Scope, trace: Trace): Relation {
  const own = trace.use(followKeys(keys, relation.columns, scope, trace, true), 'ordered');
  const order = keys.length > 0 ? own : relation.order;
  if (!limit) return { ...relation, order };
  const rows = mergeAll([relation.rows, order, trace.use(followAll(limit, scope, trace), 'filtered')]);
  return { columns: relation.columns, rows };
}

function tidy(columns: OutputColumn[], trace: Trace): OutputColumn[] {
  if (columns.length > MOST_COLUMNS) return inUnknownOrder(columns);
  return trace.dialect.numbersDuplicates ? numberDuplicates(columns, trace) : columns;
}

function numberDuplicates(columns: OutputColumn[], trace: Trace): OutputColumn[] {
  const counts = new Map<string, number>();
  let followsGap = false;
  return columns.map((column, index) => {
    if (column.taint && (followsGap || (column.gap && index > 0))) trace.wantsColumns = true;
    followsGap ||= column.gap === 'columns';
    if (column.name === undefined) return column;
    const count = counts.get(column.name) ?? 0;
    counts.set(column.name, count + 1);
    return count === 0 ? column : { ...column, name: `${column.name}_${count}` };
  });
}
