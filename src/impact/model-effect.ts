import type { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import type { ModelSql } from '../dbt/analyzer/read.js';
import { isEphemeral, type DbtNode } from '../dbt/project.js';
import { quote, type ColumnPath } from '../model/change.js';
import type { Doubt } from '../model/consumer.js';
import type { Constraint } from '../model/dataset.js';
import { escapeRegExp, folded, indexWords, mentions } from '../model/names.js';
import { displayName } from '../model/project.js';
import { UNKNOWN_NAME, type Dependence, type Query } from '../sql/query.js';
import { tokenize } from '../sql/tokens.js';
import { once } from '../support/maps.js';
import {
  columnFlow,
  combined,
  NO_EFFECT,
  reachesAllConsumers,
  uncertain,
  WHOLE,
  type ColumnUse,
  type Effect,
  type SignalFlow,
  type Signal,
} from './effect.js';
import { pythonEffect } from './python-effect.js';
import { anyColumnEffect, ownColumnEffect } from './setting-effect.js';

interface ConsumerModel extends ModelSql {
  node: DbtNode;
  analyzer: ModelAnalyzer;
  /** Those that any of its queries reads. */
  tables: Set<string>;
  /** Whether it names this column of a table only because a macro lists whichever columns there are. */
  isOnlyListed: (table: string, column: string) => boolean;
}

/** A column that feeds one of those cannot be followed further by name. */
const UNKNOWN_OUTPUTS = { reason: 'a model on the way names some of its columns only when it runs' };

/** What a model does with each signal from one of its parents. */
export function modelEffects(
  analyzer: ModelAnalyzer,
  node: DbtNode,
  parent: DbtNode,
): (signal: Exclude<Signal, { kind: 'whole' }>) => Effect {
  const sql = analyzer.readSql(node);
  const variants = analyzer.provingVariants(node);
  const namesAnyway = once(() => {
    const text = analyzer.renderWithoutColumns(node, parent.id);
    return text === undefined ? () => true : indexWords(text);
  });
  const isOnlyListed = (table: string, column: string): boolean =>
    table === parent.id && !namesAnyway()(column);
  const tables = new Set([...variants, ...sql.queries].flatMap(({ query }) => query.tables));
  const model = { ...sql, variants, node, analyzer, tables, isOnlyListed };
  const keys = findForeignKeys(node, parent);
  const doubt = once(() => model.doubt ?? findUnseenRead(model, parent, keys.length > 0));
  return (signal) => {
    if (signal.kind === 'payload') return payloadEffect(model, parent.id, signal);
    if (signal.kind === 'inlined') return { usage: ['named'], flows: isEphemeral(node) ? [{ signal }] : [] };
    const name = folded(signal.column[0] ?? '');
    // A foreign key that names no columns may mean any.
    const isKey = keys.some(
      ({ toColumns }) => toColumns.length === 0 || toColumns.map(folded).includes(name),
    );
    const unread = doubt();
    const effect =
      node.code?.language === 'python'
        ? pythonEffect(model, name)
        : columnEffect(model, parent.id, signal.column);
    return combined([
      // Those who call a function get all that it gives.
      node.kind === 'function' && effect.flows.length > 0
        ? { ...effect, flows: [{ signal: WHOLE }] }
        : effect,
      isKey ? { usage: ['named'], flows: [] } : NO_EFFECT,
      batchEffect(model, parent, signal.column),
      unread ? uncertain(unread) : NO_EFFECT,
    ]);
  };
}

function findUnseenRead(model: ConsumerModel, parent: DbtNode, hasForeignKey: boolean): Doubt | undefined {
  if (model.tables.has(parent.id)) return undefined;
  // A foreign key makes its target a parent, with no `ref()` in the code.
  const isOnlyKey = hasForeignKey && !new RegExp(`['"]${escapeRegExp(parent.name)}['"]`).test(model.raw);
  const reason = `dbt lists ${quote(displayName(parent))} as its parent, but its SQL does not show how it is read`;
  return isOnlyKey || isCommentedOut(model, parent) ? undefined : { reason, unreadable: true };
}

/** dbt counts a `ref()` in a SQL comment. A `-- depends_on:` hint is not meant here, since it stands for a real read. */
function isCommentedOut({ variants, analyzer: { warehouse } }: ConsumerModel, parent: DbtNode): boolean {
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

function columnEffect(model: ConsumerModel, parent: string, column: ColumnPath): Effect {
  const [name = ''] = column;
  const effects = [queryEffect(model, parent, column), anyColumnEffect(model, name)];
  if (isEphemeral(model.node) && effects[0]?.uses?.some(({ span }) => span))
    effects.push({ flows: [{ signal: { kind: 'inlined' } }] });
  // A model's own columns come back to it through `this`, its settings and its hooks.
  const seen = new Set<string>();
  for (const effect of effects) {
    for (const { signal } of effect.flows) {
      if (signal.kind !== 'column' || seen.has(signal.column.join('.'))) continue;
      seen.add(signal.column.join('.'));
      const [output = ''] = signal.column;
      const own = queryEffect(model, model.node.id, signal.column);
      effects.push(own.uses ? { ...own, uses: undefined } : own, ownColumnEffect(model, output));
    }
  }
  return combined(effects);
}

function queryEffect(model: ConsumerModel, table: string, column: ColumnPath): Effect {
  if (!model.tables.has(table)) return NO_EFFECT;
  const effects = (query: Query, ofUse: (use: Extract<Dependence, { kind: 'used' }>) => Effect): Effect => {
    if (!query.tables.includes(table)) return NO_EFFECT;
    const dependence = model.analyzer.dependence(model.node, query, table, column);
    if (dependence.kind === 'none') return NO_EFFECT;
    return dependence.kind === 'unknown'
      ? uncertain({ reason: dependence.reason, unreadable: true })
      : ofUse(dependence);
  };
  return combined([
    ...model.variants.map((variant) =>
      effects(variant.query, (dependence) => {
        const use = Object.assign(dependence, { variant });
        if (use.isNamed && model.isOnlyListed(table, column[0] ?? '')) {
          if (use.usage.includes('named') && !use.isOnlyUnioned) return NO_EFFECT;
          Object.assign(use, { isNamed: false, span: undefined });
        }
        return { usage: use.usage, flows: listFlows(use), uses: [use] };
      }),
    ),
    // Jinja may do anything with a query's result, and need not look at a column that only a `*` brings.
    ...model.queries.map(({ query, reason }) =>
      effects(query, ({ isNamed }) =>
        isNamed ? reachesAllConsumers(['named']) : uncertain({ reason, unreadable: true }),
      ),
    ),
  ]);
}

function listFlows({ decidesRows, outputs, isNamed }: ColumnUse): SignalFlow[] {
  if (decidesRows) return [{ signal: WHOLE }];
  const flows = outputs.map((output) => columnFlow(output));
  const feedsUnknown = isNamed && outputs.some(([name = '']) => name.includes(UNKNOWN_NAME));
  return feedsUnknown ? [...flows, { signal: WHOLE, doubt: UNKNOWN_OUTPUTS }] : flows;
}

function findForeignKeys({ dataset }: DbtNode, parent: DbtNode): Constraint[] {
  const names = [parent.name, parent.dataset?.relation?.name ?? parent.name];
  return dataset?.constraints.filter(({ to }) => to && names.some((each) => mentions(to, each))) ?? [];
}

/** dbt itself filters each parent of a microbatch model on that parent's event time. */
function batchEffect({ config }: ConsumerModel, parent: DbtNode, [name = '']: ColumnPath): Effect {
  const isBatched =
    config.incremental_strategy === 'microbatch' && mentions(parent.dataset?.eventTime ?? '', name);
  return isBatched ? reachesAllConsumers(['filtered']) : NO_EFFECT;
}

function payloadEffect(
  model: ConsumerModel,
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
