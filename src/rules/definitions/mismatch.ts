import { ModelAnalyzer } from '../../dbt/analyzer/analyzer.js';
import { declaredList, isContracted } from '../../dbt/analyzer/listed.js';
import type { DbtNode } from '../../dbt/project.js';
import { NOBODY, quote } from '../../model/change.js';
import { hasColumn, isTypedAlike, mayHave } from '../../sql/outputs.js';
import type { ColumnList } from '../../sql/query.js';
import { compareInferred } from '../../warehouses/types/inferred.js';
import type { Warehouse } from '../../warehouses/warehouse.js';
import { severityUnder } from '../policy.js';
import type { Rule } from '../rule.js';

export const contractMismatch: Rule<'contract-mismatch'> = {
  id: 'contract-mismatch',
  severity: 'warning',
  reach: NOBODY,
  summary:
    "A model's SQL no longer gives the columns or types that its contract lists, so dbt would fail to build it. The cause may be an edit to another model or to a macro. A mismatch from before the pull request is not reported.",
  example: 'The SQL renames `note` to `remark`, and the contract does not.',
  dbt: 'Fails when the model is built in the warehouse.',
  onHead(head, base, context) {
    const { sql } = context;
    const touched = isContracted(head) && head.code && sql.touched(head.id);
    if (!touched || severityUnder(context.policy, 'contract-mismatch', 'warning') === 'off') return [];
    const now = sidesOf(head, sql.head);
    const old = base?.code && isContracted(base) ? sidesOf(base, sql.base) : undefined;
    const isAlike = (key: string): boolean =>
      !touched.hasRetypedInput &&
      old !== undefined &&
      old.declared.idOf(key) === now.declared.idOf(key) &&
      isTypedAlike(old.given, now.given, key);
    const names = new Map(
      [...now.given.names, ...now.declared.names].map((name) => [name.toLowerCase(), name]),
    );
    return [...names].flatMap(([key, field]) => {
      const found = mismatchIn(now, key, context.warehouse, !isAlike(key));
      if (!found || (old && mismatchIn(old, key, context.warehouse, true)?.kind === found.kind)) return [];
      return {
        field,
        after: found.kind,
        text: `${found.text(quote(field))}, so dbt's build will fail`,
        causes: [...touched.causes],
        at: { column: key },
        remedy: { advice: 'Make the SQL and the contract agree.' },
      };
    });
  },
};

interface DeclaredAndGiven {
  declared: ColumnList;
  given: ColumnList;
}

function sidesOf(node: DbtNode, analyzer: ModelAnalyzer): DeclaredAndGiven {
  return { declared: declaredList(node, analyzer.warehouse), given: analyzer.outputsOf(node) };
}

/** dbt's own check ignores sizes. */
function mismatchIn(
  { declared, given }: DeclaredAndGiven,
  key: string,
  warehouse: Warehouse,
  checksType: boolean,
): { kind: string; text: (column: string) => string } | undefined {
  if (!hasColumn(declared, key)) {
    return hasColumn(given, key)
      ? {
          kind: 'undeclared',
          text: (column) => `The SQL gives ${column}, which the contract does not declare`,
        }
      : undefined;
  }
  if (!mayHave(given, key))
    return {
      kind: 'missing',
      text: (column) => `The SQL does not give ${column}, which the contract declares`,
    };
  const differences = checksType ? compareInferred(declared.typeOf(key), given.typeOf(key), warehouse) : [];
  const { before = '', after } =
    differences.find(({ kind, path }) => kind === 'changed' && path.length === 0) ?? {};
  return after === undefined
    ? undefined
    : {
        kind: after,
        text: (column) =>
          `The SQL gives ${column} as ${quote(after)}, but the contract declares ${quote(before)}`,
      };
}
