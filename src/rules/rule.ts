import type { Change, Reach, Remedy, Severity } from '../model/change.js';
import type { Node } from '../model/project.js';
import type { Spot } from '../dbt/pairing/locate.js';
import type { Model } from '../dbt/versions.js';
import type { Pair } from '../dbt/pairing/pair.js';
import type { Scope } from '../dbt/pairing/projects.js';
import type { Place } from '../dbt/pairing/declared-columns.js';

/** A rule of any format, as the config and docs/rules.md know it. */
export interface Rule {
  id: string;
  /** The default. */
  severity: Severity;
  summary: string;
  example: string;
  /** What dbt's own check does with the same change. Absent for a rule that only contract files have. */
  dbt?: string;
}

/** A rule with the functions that find it in a dbt project. */
export interface DbtRule extends Rule {
  dbt: string;
  /** For a model that is contracted on the base and is still there. */
  kept?(pair: Pair, scope: Scope): Found[];
  /** For a model that is contracted on the base and is gone. */
  removed?(model: Model, scope: Scope): Found[];
  /** For any node of the head, with or without a contract. */
  onHead?(head: Node, base: Node | undefined, scope: Scope): Found[];
}

/** What a rule has to say about a change; `compareProjects` fills in the rest. */
export interface Found extends Pick<
  Change,
  'field' | 'before' | 'after' | 'message' | 'reach' | 'ifStillRead'
> {
  /** Where it is not the rule's default. */
  severity?: Severity;
  at?: Spot;
  remedy?: Remedy | 'new-version';
}

export const NOBODY: Reach = { readers: 'none', shieldable: true };
export const EVERY_READER: Reach = { readers: 'all', shieldable: true };
/** For a change of key, grain, meaning or logic, which no contract downstream can absorb. */
export const EVERYONE_DOWNSTREAM: Reach = { readers: 'all', shieldable: false };

/** The parts of a change to one column, which reaches those who depend on it. */
export function aboutColumn(
  { key, path, mapAt }: Place & { mapAt?: number },
  setting?: string,
): Required<Pick<Found, 'field' | 'reach' | 'at'>> {
  return {
    field: path.join('.'),
    reach: { ...EVERY_READER, columns: [path.slice(0, mapAt)] },
    at: { column: key, setting },
  };
}
