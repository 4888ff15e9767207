import type { ColumnName } from '../dbt/pairing/declared-columns.js';
import type { Spot } from '../dbt/pairing/locate.js';
import type { Pair } from '../dbt/pairing/pair.js';
import type { DbtNode } from '../dbt/project.js';
import type { Model } from '../dbt/versions.js';
import type { Change, ColumnPath, Harm, Reach, Severity } from '../model/change.js';
import type { RuleId } from './all.js';
import type { RuleContext } from './dbt/context.js';

/** One rule, for every format. The config and docs/rules.md are made from these. */
export interface Rule<Id extends string = RuleId> {
  id: Id;
  /** The default. */
  severity: Severity;
  /** Whom its changes can touch. */
  reach: Reach;
  /** For a removal: the rule that it falls under once its announced date has passed. */
  retiredAs?: RuleId;
  /** What consumers meet on the head, which tells those that will fail from those that are updated. */
  harm?: Harm['kind'];
  /** Whether `kept` and `removed` are asked about datasets with no contract too, where it counts only if somebody is left broken. */
  isInferred?: boolean;
  /** The same, but it counts as it does under a contract, up to the config's `inferred`. */
  needsNoContract?: boolean;
  /** Whether a new version of a contracted model is a way to ship it. */
  isVersioned?: boolean;
  summary: string;
  example: string;
  /** What dbt's own check does with the same change. Absent for a rule that only contract files have. */
  dbt?: string;
  /** Finds it in a dbt model that is contracted on the base and is still there. */
  kept?(pair: Pair, context: RuleContext): ModelDifference[];
  /** Finds it in a dbt model that is contracted on the base and is gone. */
  removed?(model: Model, context: RuleContext): ModelDifference[];
  /** Finds it in any dbt node of the base, whether or not it is still there. */
  onBase?(base: DbtNode, head: DbtNode | undefined, context: RuleContext): ModelDifference[];
  /** Finds it in any dbt node of the head, with or without a contract. */
  onHead?(head: DbtNode, base: DbtNode | undefined, context: RuleContext): ModelDifference[];
  /** Finds it in a dbt node that is edited or lies below an edit, though it may be the same and read the same columns. */
  belowEdit?(base: DbtNode, head: DbtNode, context: RuleContext): ModelDifference[];
}

/** What differs between two versions of a dataset, in any format, before its rule and dates make it a change. */
export interface Difference extends Pick<
  Change,
  | 'field'
  | 'before'
  | 'after'
  | 'breaks'
  | 'location'
  | 'remedy'
  | 'inferred'
  | 'rows'
  | 'isUnproven'
  | 'causes'
> {
  rule: RuleId;
  /** A sentence without its full stop: "Column `x` was removed". */
  text: string;
  /** Follows the text, unless the difference turns out to be a retirement. */
  detail?: string;
  /** It reaches only those who depend on one of these. Absent: the dataset as a whole. */
  columns?: ColumnPath[];
  /** Where it is not the rule's own. It takes the place of `columns` too. */
  reach?: Reach;
  /** Where it is not the rule's default. */
  severity?: Severity;
  /** For a removal: the dates that the base gave it and then each column that holds it, as written. */
  removalDates?: unknown[];
}

/** A difference in a dbt node. `compareProjects` fills in its rule, its line and the YAML of a new version. */
export interface ModelDifference extends Omit<Difference, 'rule' | 'location'> {
  at?: Spot;
}

/** The parts of a difference in one column. */
export function aboutColumn(
  { key, path, mapAt }: ColumnName & { mapAt?: number },
  setting?: string,
): Pick<ModelDifference, 'field' | 'columns' | 'at'> {
  return { field: path.join('.'), columns: [path.slice(0, mapAt)], at: { column: key, setting } };
}
