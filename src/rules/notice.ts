import { quote } from '../model/change.js';
import { addDays, readDate } from '../model/date.js';
import type { Model } from '../dbt/versions.js';
import type { Scope } from '../dbt/pairing/projects.js';
import { withAncestors } from '../dbt/pairing/declared-columns.js';
import { shown } from '../model/text.js';

/** What a date on the base means for a removal. */
export interface Notice {
  /** The announced day, once it is past. */
  passed?: string;
  /** Why a date that is there does not excuse the removal, as a clause to end a sentence with. */
  caveat: string;
}

/** The days that a suggested date leaves for the pull request to be merged. */
const DAYS_TO_MERGE = 30;

export function isWritten(date: unknown): boolean {
  return date !== undefined && date !== null && date !== '';
}

export function noticeOf(written: unknown, { today }: Scope): Notice {
  if (!isWritten(written)) return { caveat: '' };
  const { day, problem } = readDate(written);
  if (day === undefined)
    return { caveat: `; its date, ${quote(shown(written))}, ${problem}, so it does not count` };
  return day < today ? { passed: day, caveat: '' } : { caveat: `; it was promised until ${day}` };
}

/** A nested field goes by its own date, or else by that of what holds it. */
export function columnNotice(model: Model, key: string, scope: Scope): Notice {
  const { declared } = scope.shapeOf(model);
  const dates = withAncestors(key).map((holder) => declared.get(holder)?.column.meta.remove_after);
  return noticeOf(dates.findLast(isWritten), scope);
}

export function fairDate({ today, policy }: Pick<Scope, 'today' | 'policy'>): string {
  return addDays(today, policy.noticeDays + DAYS_TO_MERGE);
}
