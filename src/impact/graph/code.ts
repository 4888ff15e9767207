import type { ModelAnalyzer } from '../../dbt/analyzer/analyzer.js';
import { isOnlyCte } from '../../dbt/analyzer/typed-names.js';
import {
  mergeUses,
  statementsIn,
  statementsInTemplate,
  type SqlUse,
  type Statement,
} from '../../consumers/sql/statement.js';
import { splitTableKey, TableNames } from '../../consumers/sql/table-names.js';
import type { ColumnPath } from '../../model/change.js';
import { splitParts, sameTable } from '../../model/names.js';
import { remembered } from '../../support/maps.js';
import { columnFlow, NO_EFFECT, uncertain, WHOLE, withHarm, type Effect } from '../effect.js';
import type { CodeTableFinder } from './code-tables.js';
import { isBuiltByDbt, findTable, namesakeFinder } from './tables.js';
import { addEdge, type Edge, type Graph } from './vertex.js';

/** Joins views, cubes, files and a warehouse's users to the tables that their code names. */
export function connectCodeConsumers(graph: Graph, find: () => CodeTableFinder): void {
  for (const to of graph.values()) {
    for (const { target, code } of to.node.usage?.reads ?? []) {
      if (!code) continue;
      for (const { vertex: from, doubt, unpinned, followsMove } of find()(target, to)) {
        if (doubt && code.needsSameSchema) continue;
        const byName = !followsMove && !code.followsModel;
        addEdge({ from, to, doubt, unpinned, byName, readCode: codeEffect(code.findUse) });
      }
    }
  }
}

/** Joins each model that types a table's name, with no `ref()`, to that table. */
export function connectTypedNames(
  graph: Graph,
  find: () => CodeTableFinder,
  analyzer: ModelAnalyzer,
  parsed: Map<string, Statement[]>,
): void {
  const findBuilt = namesakeFinder([...graph.values()].filter(isBuiltByDbt));
  const { warehouse, parser } = analyzer;
  for (const to of graph.values()) {
    if (to.project !== analyzer.project || to.removed) continue;
    const known = [to, ...to.inputs.map(({ from }) => from)];
    // Rendering is slow, and most such names are CTEs, often with a parent's name.
    const names = analyzer
      .listTypedNames(to.node)
      .filter((name) => findBuilt([name]).some((it) => !known.includes(it)) && !isOnlyCte(to.node, name));
    if (names.length === 0) continue;
    const context = { tables: new TableNames(names), warehouse, parser };
    const { raw, variants, doubt: unread } = analyzer.readSql(to.node);
    const texts = unread
      ? [raw.replace(/\{\{\s*(ref|source)\s*\([^]*?\}\}/g, 'parent')]
      : variants.map(({ sql }) => sql);
    const statements = texts.flatMap((text) =>
      remembered(parsed, `${names.join()} ${text}`, () =>
        (unread ? statementsInTemplate : statementsIn)(text, context),
      ),
    );
    const parents = [to.node, ...to.node.parents.flatMap((id) => to.project.nodes.get(id) ?? [])];
    const rendered = [
      ...known.map(findTable),
      ...parents.map(({ dataset }) => splitParts(dataset?.relation ?? '')),
    ];
    for (const table of new Set(statements.flatMap(({ tables }) => tables))) {
      const findUse = (column?: ColumnPath): SqlUse | undefined =>
        mergeUses([
          ...statements.map((statement) => statement.findUse(table, column)),
          unread && { doubt: unread },
        ]);
      // What `ref()`, `source()` and `this` render is a typed name too, and so is a CTE's.
      const isRendered = table.includes('.') && rendered.some((parts) => sameTable(parts, splitParts(table)));
      if (isRendered || !statements.some((statement) => statement.findUse(table))) continue;
      for (const { vertex: from, doubt, unpinned, followsMove } of find()(splitTableKey(table), to)) {
        if (!known.includes(from))
          addEdge({ from, to, doubt, unpinned, byName: !followsMove, readCode: codeEffect(findUse) });
      }
    }
  }
}

function codeEffect(findUse: (column?: ColumnPath) => SqlUse | undefined): Edge['readCode'] {
  return (signal): Effect => {
    const use = findUse(signal.kind === 'column' ? signal.column : undefined);
    if (!use) return NO_EFFECT;
    const { usage, doubt, isNamed, outputs, places, lastRun } = use;
    const evidence = { places, lastRun };
    if (use.isOnlyListed) return { onlyLists: true, flows: [] };
    if (!usage) return { ...uncertain(doubt ?? { reason: 'nothing shows which columns it uses' }), evidence };
    const fails = isNamed === true && signal.harm === 'missing';
    const flows = outputs?.map((output) => columnFlow(output));
    return {
      usage,
      fails,
      evidence,
      flows: flows ? withHarm(flows, fails ? undefined : signal.harm) : [{ signal: WHOLE }],
    };
  };
}
