import { fairDate } from '../../rules/notice.js';
import { severityUnder, type Policy } from '../../rules/policy.js';
import { RULES } from '../../rules/all.js';
import { quote, type Change, type ColumnPath, type Reach, type Severity } from '../../model/change.js';
import { daysBetween, readDate } from '../../model/date.js';
import { InputError } from '../../support/error.js';
import { ANY_KEY, fieldOf, type Difference, type Sunset } from '../common/contract.js';
import { fold } from './fold.js';
import type { ReadContract } from './read.js';
import { modeOf } from './terms.js';

interface Judging {
  dataset: string;
  /** The base's, which decides the mode and the dates; the head's for a new dataset. */
  contract: ReadContract;
  policy: Policy;
  today: string;
}

const RETIRED_AS = new Map([
  ['column-removed', 'column-retired'],
  ['model-removed', 'model-retired'],
]);
const TOUCH_NOBODY = [
  'model-added',
  'column-added',
  'constraint-added',
  'owner-changed',
  'compatibility-changed',
  'major-version-not-raised',
  'contract-unreadable',
];
const NEVER_SHIELDED = [
  'description-changed',
  'grain-changed',
  'unit-changed',
  'sla-loosened',
  'quality-rule-removed',
];
const WHO_BREAKS = {
  backward: 'new readers cannot read old data',
  forward: 'old readers cannot read new data',
  both: 'neither old nor new readers can read the other’s data',
};

/** Turns what a format found into changes, under the contract's mode and dates. */
export function judge(differences: Difference[], judging: Judging): Change[] {
  const blocks = (difference: Difference): boolean =>
    !isRetired(difference, judging) &&
    severityUnder(judging.policy, difference.rule, 'breaking') === 'breaking';
  return fold(differences, blocks).flatMap((difference) => {
    if (difference.rule === 'deprecation-announced') return announcement(difference, judging);
    return [RETIRED_AS.has(difference.rule) ? removal(difference, judging) : changeOf(difference, judging)];
  });
}

function changeOf(difference: Difference, judging: Judging): Change {
  const { rule, before, after, breaks, at, advice } = difference;
  const field = fieldOf(difference);
  const severity = severityOf(difference, judging);
  const [direction, other] = breaks ?? [];
  const allowed =
    severity === 'breaking' ? '' : `, which ${quote(modeOf(judging.contract))} compatibility allows`;
  const effect = direction
    ? `: ${WHO_BREAKS[other ? 'both' : direction]}${rule === 'column-retired' ? '' : allowed}`
    : '';
  const subject =
    field === undefined ? 'The contract' : `${difference.key ? 'The key' : 'Column'} ${quote(field)}`;
  return {
    rule,
    severity,
    dataset: judging.dataset,
    field,
    before,
    after,
    message: `${subject} ${difference.says}${effect}.`,
    breaks,
    location: { file: at.file, line: at.line(), side: difference.gone ? 'base' : 'head' },
    remedy: remedyOf(advice ?? (severity === 'breaking' ? defaultAdvice(difference) : undefined), severity),
    reach: reachOf(difference),
  };
}

function remedyOf(advice: string | undefined, severity: Severity): Change['remedy'] {
  return advice === undefined || severity === 'info' ? undefined : { advice };
}

function defaultAdvice({ rule }: Difference): string | undefined {
  return ['type-changed', 'type-narrowed', 'unit-changed'].includes(rule)
    ? 'Add a column of the new type beside it, and announce a date for the old one.'
    : undefined;
}

function severityOf({ rule, breaks, severity }: Difference, { contract }: Judging): Severity {
  const usual = severity ?? RULES.find(({ id }) => id === rule)?.severity ?? 'breaking';
  if (usual !== 'breaking' || !breaks || RETIRED_AS.has(rule)) return usual;
  const mode = modeOf(contract);
  return breaks.some((direction) => mode === 'full' || mode === direction) ? 'breaking' : 'warning';
}

function reachOf({ rule, path = [], alsoAt = [], whole }: Difference): Reach {
  if (TOUCH_NOBODY.includes(rule)) return { readers: 'none', shieldable: true };
  // Code reads a map by its keys, which the schema does not name.
  const upToMap = (column: ColumnPath): ColumnPath =>
    column.includes(ANY_KEY) ? column.slice(0, column.indexOf(ANY_KEY)) : column;
  const columns = [path, ...alsoAt].map(upToMap);
  const isWhole = whole === true || columns.some((column) => column.length === 0);
  const changesGrain = whole === true && rule !== 'disallowed-column-added';
  return {
    readers: 'all',
    columns: isWhole ? undefined : columns,
    shieldable: !changesGrain && !NEVER_SHIELDED.includes(rule),
  };
}

/** The date that the base announced for a column, for one that holds it, or for the dataset. */
function sunsetOf({ sunsets, path = [] }: Difference, { contract }: Judging): Sunset | undefined {
  const named = path.filter((name) => name !== ANY_KEY);
  const listed = named.map((_name, index) =>
    contract.sunsets?.get(named.slice(0, named.length - index).join('.')),
  );
  return sunsets?.before ?? listed.find(Boolean) ?? (path.length === 0 ? contract.sunset : undefined);
}

function isRetired(difference: Difference, judging: Judging): boolean {
  const { day } = readDate(sunsetOf(difference, judging)?.date);
  return day !== undefined && day < judging.today;
}

function removal(difference: Difference, judging: Judging): Change {
  const sunset = sunsetOf(difference, judging);
  const { day, problem } = readDate(sunset?.date);
  const saying = (more: string, changes: Partial<Difference>): Change =>
    changeOf({ ...difference, says: difference.says + more, ...changes }, judging);
  if (day === undefined) {
    const date = fairDate(judging);
    const advice = `Keep it for now, and announce a date first, such as \`remove_after: ${date}\`.`;
    return saying(sunset ? `, and its announced date ${quote(sunset.date)} ${problem}` : '', { advice });
  }
  if (!isRetired(difference, judging))
    return saying(`, though it was promised until ${day}`, { advice: `Keep it until ${day} is past.` });
  const { rule, severity, message, remedy } = saying(` after its announced date, ${day}, but is still read`, {
    advice: 'Move its last readers off it first.',
  });
  const retired = saying(` after its announced date, ${day}`, { rule: RETIRED_AS.get(difference.rule) });
  return { ...retired, ifStillRead: { rule, severity, message, remedy } };
}

function announcement(difference: Difference, judging: Judging): Change[] {
  const { before, after } = difference.sunsets ?? {};
  if (!after) return [changeOf(difference, judging)];
  const [{ day: old }, { day, problem }] = [readDate(before?.date), readDate(after.date)];
  if (day === undefined) {
    throw new InputError(
      after.at.file,
      `"${after.date}" ${problem}`,
      'Write the date as YYYY-MM-DD.',
      after.at.line(),
    );
  }
  if (old === day) return [];
  const { noticeDays } = judging.policy;
  const dated = { ...difference, before: old, after: day };
  const isFair = old === undefined ? daysBetween(judging.today, day) >= noticeDays : old < day;
  if (isFair) return [changeOf({ ...dated, says: `is deprecated, and may go after ${day}` }, judging)];
  const says =
    old === undefined
      ? `is to go on ${day}, with less than ${noticeDays} days' notice`
      : `is to go on ${day} instead of ${old}`;
  const advice = `Choose ${old ?? fairDate(judging)} or later.`;
  return [changeOf({ ...dated, rule: 'deprecation-too-soon', says, advice }, judging)];
}
