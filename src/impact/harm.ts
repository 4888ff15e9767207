import { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import { isContracted } from '../dbt/analyzer/listed.js';
import { pairUnions, stillFits } from '../dbt/analyzer/unions.js';
import type { DbtNode } from '../dbt/project.js';
import type { ColumnPath } from '../model/change.js';
import { folded, unquoted } from '../model/names.js';
import { hasColumn } from '../sql/outputs.js';
import type { Dependence } from '../sql/query.js';
import { tokenize } from '../sql/tokens.js';
import { compareInferred } from '../warehouses/types/inferred.js';
import { columnFlow, NO_EFFECT, withHarm, type Effect, type Flow, type Signal } from './effect.js';
import { ownColumnEffect } from './setting-effect.js';

type HarmSignal = Extract<Signal, { kind: 'column' }>;

/** A model on the head, where `restored` has the changed columns put back and `head` does not. */
export interface HarmedModel {
  node: DbtNode;
  parent: DbtNode;
  base: ModelAnalyzer;
  head: ModelAnalyzer;
  restored: ModelAnalyzer;
}

/** What a column that is gone, or has another type, does to a model. `effect` is what any change of it would do. */
export function harmEffect(model: HarmedModel, signal: HarmSignal, effect: Effect): Effect {
  if (!effect.usage) return effect;
  const outputs = dependences(model.restored, model, signal.column).flatMap((each) => each.outputs);
  const passed = (columns: ColumnPath[]): Flow[] =>
    withHarm(
      columns.map((column) => columnFlow(column)),
      signal.harm,
    );
  if (signal.harm === 'retyped') {
    const doubts = effect.flows.filter(({ doubt }) => doubt);
    return {
      ...effect,
      flows: [...passed(outputs.filter((output) => !keepsType(model, output))), ...doubts],
    };
  }
  if (usesNewCase(model, signal.column)) {
    const isRecased = ([output = '']: ColumnPath): boolean =>
      spellingIn(model.base, model.node, output) !== spellingIn(model.head, model.node, output);
    const recased = outputs.filter(isRecased);
    return recased.length > 0 ? { ...effect, flows: passed(recased) } : NO_EFFECT;
  }
  const passesOn = (columns: ColumnPath[]): Effect => ({
    ...effect,
    flows: [...passed(columns), ...effect.flows.filter(({ signal: { kind } }) => kind === 'whole')],
  });
  if (!namesColumn(model, signal.column, effect)) return passesOn(outputs);
  if (!isOnlyUnioned(model, signal.column, outputs)) return { ...effect, fails: true };
  const { node, base, head } = model;
  if (!pairUnions(node, base, head)?.every(stillFits)) return { ...effect, usage: ['unioned'], fails: true };
  // Every branch lost it, or it has a new name, which only the first branch hands on.
  return passesOn(outputs.filter(([output = '']) => !hasColumn(head.outputsOf(node), output)));
}

function isOnlyUnioned(model: HarmedModel, column: ColumnPath, outputs: ColumnPath[]): boolean {
  const { node, head, restored } = model;
  const configured = { node, project: head.project, config: head.sqlOf(node).config };
  const isInSettings = [column, ...outputs].some(([name = '']) => ownColumnEffect(configured, name).usage);
  const uses = dependences(restored, model, column).filter(({ isNamed }) => isNamed);
  return !isInSettings && uses.length > 0 && uses.every((use) => use.isOnlyUnioned);
}

/** Where names keep their case: whether the column is still there in another case, and the model names it only so. */
function usesNewCase({ node, parent, base, head }: HarmedModel, [name = '']: ColumnPath): boolean {
  const spelling = head.warehouse.folds === 'never' ? spellingIn(head, parent, name) : undefined;
  if (spelling === undefined || spelling === spellingIn(base, parent, name)) return false;
  const uses = head.sqlOf(node).variants.flatMap(({ sql }) => {
    const words = tokenize(sql, head.warehouse.dialect).map(({ text }) => unquoted(text));
    return words.filter(
      (word, index) => folded(word) === folded(name) && folded(words[index - 1] ?? '') !== 'as',
    );
  });
  return uses.length > 0 && uses.every((word) => word === spelling);
}

function spellingIn(analyzer: ModelAnalyzer, { id }: DbtNode, column: string): string | undefined {
  return analyzer.columnsOf(id).names.find((name) => folded(name) === folded(column));
}

function dependences(
  analyzer: ModelAnalyzer,
  { node, parent }: HarmedModel,
  column: ColumnPath,
): Extract<Dependence, { kind: 'used' }>[] {
  const queries = analyzer.sqlOf(node).variants.filter(({ query }) => query.tables.includes(parent.id));
  return queries
    .map(({ query }) => query.dependenceOn(parent.id, column, analyzer.inputsOf(node)))
    .filter((each) => each.kind === 'used');
}

/** A macro that lists a table's columns names this one only while it is there, so the head itself is asked. */
function namesColumn(model: HarmedModel, column: ColumnPath, { usage = [] }: Effect): boolean {
  const inQuery = dependences(model.restored, model, column);
  if (inQuery.some(({ isNamed }) => isNamed))
    return dependences(model.head, model, column).some(({ isNamed }) => isNamed);
  // Its settings, its hooks or its foreign keys name it.
  return inQuery.length === 0 || usage.includes('named');
}

function keepsType({ node, base, head }: HarmedModel, [output = '']: ColumnPath): boolean {
  const [before, after] = [base, head].map((analyzer) => analyzer.columnsOf(node.id).typeOf(output));
  return (
    !isContracted(node) &&
    before !== undefined &&
    after !== undefined &&
    compareInferred(before, after, head.warehouse).length === 0
  );
}
