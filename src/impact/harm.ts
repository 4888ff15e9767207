import { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import { isContracted } from '../dbt/analyzer/listed.js';
import type { DbtNode } from '../dbt/project.js';
import type { ColumnPath } from '../model/change.js';
import type { Dependence } from '../sql/query.js';
import { compareInferred } from '../warehouses/types/inferred.js';
import { columnFlow, withHarm, type Effect, type Flow, type Signal } from './effect.js';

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
  return namesColumn(model, signal.column, effect)
    ? { ...effect, fails: true }
    : {
        ...effect,
        flows: [...passed(outputs), ...effect.flows.filter(({ signal: { kind } }) => kind === 'whole')],
      };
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
