/** What a merge broke, and which later merge put it right. */
import { findFailures, isAsked, nodeIn, withSeverity, type Analysis } from '../model/analysis.js';
import { quote } from '../model/change.js';
import { daysBetween } from '../model/date.js';
import { namePlace } from '../report/failures.js';
import type { Break, Merge } from '../report/history.js';
import { listFirst } from '../report/words.js';

const MOST_NAMES = 3;

/** By a key that is the same while the break lasts, whatever lines move. */
export function listBreaks(analysis: Analysis): Map<string, Break> {
  const failures = findFailures(analysis, 'breaking').map((failure): [string, Break] => {
    const { node, kind, message } = failure;
    const key = JSON.stringify([node, kind, message.split(/(?<=\.) /)[0]]);
    return [
      key,
      { kind: 'failure', dataset: node, message: `${quote(namePlace(failure, analysis))}: ${message}` },
    ];
  });
  const nameNode = (id: string): string => quote(nodeIn(analysis, id).name);
  const changes = withSeverity(analysis, 'breaking').flatMap((change): [string, Break][] => {
    const { rule, dataset, field, consumers } = change;
    const asked = consumers.filter((consumer) => isAsked(consumer) && !consumer.untilFixed);
    // The failures above are all that it does.
    if (asked.length === 0 && consumers.some(({ untilFixed }) => untilFixed)) return [];
    const failing = asked.filter(({ willFail }) => willFail);
    const kind = failing.length > 0 ? 'consumer' : 'change';
    const names = listFirst(failing.length > 0 ? failing : asked, MOST_NAMES, ({ id }) => nameNode(id));
    const reach =
      names.length > 0 ? ` It ${kind === 'consumer' ? 'breaks' : 'reaches'} ${names.join(', ')}.` : '';
    const message = `${nameNode(dataset)}: ${change.message}${reach}`;
    return [[JSON.stringify([rule, dataset, field]), { kind, dataset, field, message }]];
  });
  return new Map([...failures, ...changes]);
}

/** A change that broke consumers is put right once none is broken, though the change itself stays. */
export function isStillThere(key: string, { kind }: Break, later: Map<string, Break>): boolean {
  return kind === 'consumer' ? later.get(key)?.kind === kind : later.has(key);
}

/** Asks about the last merge, then the next one, where most fixes are, and then halves the rest. */
export async function findFirst<Later>(
  later: Later[],
  isFixedAt: (merge: Later) => Promise<boolean>,
): Promise<Later | undefined> {
  const isFixed = async (index: number): Promise<boolean> => {
    const merge = later[index];
    return merge !== undefined && isFixedAt(merge);
  };
  let [low, high] = [0, later.length - 1];
  if (!(await isFixed(high))) return undefined;
  for (let index = 0; low < high; index = Math.floor((low + high) / 2)) {
    if (await isFixed(index)) high = index;
    else low = index + 1;
  }
  return later[high];
}

export function withFix(found: Break, broke: Merge, fix: Merge | undefined): Break {
  if (!fix) return found;
  const { commit, date, subject } = fix;
  return { ...found, fixedBy: { commit, date, subject, days: Math.max(0, daysBetween(broke.date, date)) } };
}
