import { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import type { ModelSql } from '../dbt/analyzer/read.js';
import { isEphemeral, type DbtNode, type DbtProject } from '../dbt/project.js';
import { quote, type ColumnPath } from '../model/change.js';
import { escapeRegExp, folded, mentions } from '../model/names.js';
import { displayName } from '../model/project.js';
import { UNKNOWN_ALIAS, type ColumnLookup, type Dependence, type Query } from '../sql/query.js';
import { tokenize } from '../sql/tokens.js';
import {
  columnFlow,
  combined,
  NO_EFFECT,
  reachesAllReaders,
  uncertain,
  WHOLE,
  type Effect,
  type Flow,
  type Signal,
} from './effect.js';
import { anyColumnEffect, ownColumnEffect } from './setting-effect.js';

interface ReaderModel extends ModelSql {
  node: DbtNode;
  project: DbtProject;
  columnsOf: ColumnLookup;
}

type ColumnUse = Extract<Dependence, { kind: 'used' }>;

/** A column that feeds one of those cannot be followed further by name. */
const UNKNOWN_OUTPUTS = { reason: 'a model on the way names some of its columns only when it runs' };

/** What a model does with a signal from one of its parents. */
export function modelEffect(
  analyzer: ModelAnalyzer,
  node: DbtNode,
  parent: DbtNode,
  signal: Exclude<Signal, { kind: 'whole' }>,
): Effect {
  const model = {
    ...analyzer.sqlOf(node),
    node,
    project: analyzer.project,
    columnsOf: analyzer.inputsOf(node),
  };
  if (signal.kind === 'payload') return payloadEffect(model, parent.id, signal);
  if (signal.kind === 'inlined') {
    return { usage: ['named'], flows: isEphemeral(model.node) ? [{ signal }] : [] };
  }
  const isRead = [...model.variants, ...model.queries].some(({ query }) => query.tables.includes(parent.id));
  const keys = foreignKeyEffect(model, parent, signal.column);
  // A foreign key makes its target a parent, with no `ref()` in the code.
  const isOnlyKey = keys !== undefined && !new RegExp(`['"]${escapeRegExp(parent.name)}['"]`).test(model.raw);
  const unseen = `dbt lists ${quote(displayName(parent))} as its parent, but its SQL does not show how it is read`;
  const doubt =
    model.doubt ??
    (isRead || isOnlyKey || isCommentedOut(analyzer, model, parent)
      ? undefined
      : { reason: unseen, unreadable: true });
  return combined([
    columnEffect(model, parent.id, signal.column),
    keys ?? NO_EFFECT,
    batchEffect(model, parent, signal.column),
    doubt ? uncertain(doubt) : NO_EFFECT,
  ]);
}

/** dbt counts a `ref()` in a SQL comment. A `-- depends_on:` hint is not meant here, since it stands for a real read. */
function isCommentedOut({ warehouse }: ModelAnalyzer, { variants }: ReaderModel, parent: DbtNode): boolean {
  const table = parent.dataset?.relation?.name ?? parent.name;
  const naming = variants.flatMap(({ sql }) =>
    tokenize(sql, warehouse.dialect).filter(({ text }) => mentions(text, table)),
  );
  return (
    naming.length > 0 &&
    naming.every(
      ({ kind, text }) => kind === 'comment' && /\b(from|join)\s/i.test(text) && !/depends/i.test(text),
    )
  );
}

function columnEffect(model: ReaderModel, parent: string, column: ColumnPath): Effect {
  const [name = ''] = column;
  const effects = [queryEffect(model, parent, column), anyColumnEffect(model, name)];
  const isNamed = effects[0]?.usage && model.variants.some(({ sql }) => mentions(sql, name));
  if (isNamed && isEphemeral(model.node)) effects.push({ flows: [{ signal: { kind: 'inlined' } }] });
  // A model's own columns come back to it through `this`, its settings and its hooks.
  const seen = new Set<string>();
  for (const effect of effects) {
    for (const { signal } of effect.flows) {
      if (signal.kind !== 'column' || seen.has(signal.column.join('.'))) continue;
      seen.add(signal.column.join('.'));
      const [output = ''] = signal.column;
      effects.push(queryEffect(model, model.node.id, signal.column), ownColumnEffect(model, output));
    }
  }
  return combined(effects);
}

function queryEffect(model: ReaderModel, table: string, column: ColumnPath): Effect {
  const effects = (query: Query, ofUse: (use: ColumnUse) => Effect): Effect => {
    if (!query.tables.includes(table)) return NO_EFFECT;
    const dependence = query.dependenceOn(table, column, model.columnsOf);
    if (dependence.kind === 'none') return NO_EFFECT;
    return dependence.kind === 'unknown'
      ? uncertain({ reason: dependence.reason, unreadable: true })
      : ofUse(dependence);
  };
  return combined([
    ...model.variants.map(({ sql, query }) =>
      effects(query, (use) => ({ usage: use.usage, flows: flowsOf(use, sql) })),
    ),
    // Jinja may do anything with a query's result, and need not look at a column that only a `*` brings.
    ...model.queries.map(({ query, reason }) =>
      effects(query, ({ isNamed }) =>
        isNamed ? reachesAllReaders(['named']) : uncertain({ reason, unreadable: true }),
      ),
    ),
  ]);
}

function flowsOf({ decidesRows, outputs, isNamed }: ColumnUse, sql: string): Flow[] {
  if (decidesRows) return [{ signal: WHOLE }];
  const flows = outputs.map((output) => columnFlow(output));
  return isNamed && UNKNOWN_ALIAS.test(sql) ? [...flows, { signal: WHOLE, doubt: UNKNOWN_OUTPUTS }] : flows;
}

/** Nothing where the model has no foreign key to that parent. One that names no columns may mean any. */
function foreignKeyEffect(
  { node }: ReaderModel,
  parent: DbtNode,
  [name = '']: ColumnPath,
): Effect | undefined {
  const names = [parent.name, parent.dataset?.relation?.name ?? parent.name];
  const keys =
    node.dataset?.constraints.filter(({ to }) => to && names.some((each) => mentions(to, each))) ?? [];
  if (keys.length === 0) return undefined;
  const isNamed = keys.some(
    ({ toColumns }) => toColumns.length === 0 || toColumns.map(folded).includes(folded(name)),
  );
  return isNamed ? { usage: ['named'], flows: [] } : NO_EFFECT;
}

/** dbt itself filters each parent of a microbatch model on that parent's event time. */
function batchEffect({ config }: ReaderModel, parent: DbtNode, [name = '']: ColumnPath): Effect {
  const isBatched =
    config.incremental_strategy === 'microbatch' && mentions(parent.dataset?.eventTime ?? '', name);
  return isBatched ? reachesAllReaders(['filtered']) : NO_EFFECT;
}

function payloadEffect(
  model: ReaderModel,
  parent: string,
  { field, landed }: Signal & { kind: 'payload' },
): Effect {
  if ([model.raw, ...model.variants.map(({ sql }) => sql)].some((code) => extracts(code, field))) {
    return uncertain({ reason: `it takes ${quote(field)} out of a payload` });
  }
  if (landed && !landed.some((column) => queryEffect(model, parent, column).usage)) {
    return uncertain({ reason: "it reads the source by none of the contract's field names" });
  }
  return { flows: [{ signal: { kind: 'payload', field } }] };
}

/** Whether SQL names a field in one of the warehouses' notations for a path into JSON. */
function extracts(sql: string, field: string): boolean {
  const starts = [
    String.raw`(?:->>?|#>>?|[\w)\]]\[)\s*['"][^'"]{0,200}?`,
    String.raw`['"]\$[^'"]{0,200}?`,
    String.raw`(?<!:):(?:[\w"[\]]{1,80}\.){0,8}"?`,
    String.raw`(?:json\w{0,30}|get_path|\bget)\s*\([^)]{0,200}?['".]`,
  ];
  return new RegExp(String.raw`(?:${starts.join('|')})(?<!\w)${escapeRegExp(field)}(?!\w)`, 'i').test(sql);
}
