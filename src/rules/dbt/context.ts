import type { LostKey } from '../../dbt/grain/lost-keys.js';
import { withAncestors } from '../../dbt/pairing/declared-columns.js';
import type { Pair } from '../../dbt/pairing/pair.js';
import type { ProjectPair } from '../../dbt/pairing/projects.js';
import type { DbtNode } from '../../dbt/project.js';
import type { RunEffect } from '../../dbt/stored/effect.js';
import type { Refreshing } from '../../dbt/stored/refresh.js';
import type { Model } from '../../dbt/versions.js';
import type { Change } from '../../model/change.js';
import type { RuleId } from '../all.js';
import type { Clock } from '../notice.js';
import type { Rule } from '../rule.js';

/** All that a rule may consult beyond the two models in front of it. */
export interface RuleContext extends ProjectPair, Clock {
  likelyNewName(model: Model): string | undefined;
  /** Whether a rule that is breaking by default still is. Only then may its change stand for others. */
  blocks(rule: RuleId): boolean;
  /** How a stored table's next run leaves it unlike a new one, worst first. */
  predictRun(base: DbtNode, head: DbtNode): RunEffect[];
  refreshing: Refreshing;
  findLostKey(base: DbtNode, head: DbtNode): LostKey | undefined;
  /** What other rules make of a pair, before the config's severities. */
  apply(rules: Rule[], pair: Pair): Change[];
}

/** The `remove_after` of a column of the base, then of each column that holds it. */
export function removalDates({ base }: Pair, key: string, context: RuleContext): unknown[] {
  const { declared } = context.declaredColumns(base);
  return withAncestors(key)
    .map((holder) => declared.get(holder)?.column.meta.remove_after)
    .reverse();
}
