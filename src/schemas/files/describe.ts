import { quote, type ColumnPath, type Location } from '../../model/change.js';
import { RULES, type RuleId } from '../../rules/all.js';
import { judgeDate, readNotice, type Clock } from '../../rules/notice.js';
import { severityUnder } from '../../rules/policy.js';
import type { Difference } from '../../rules/rule.js';
import { ANY_KEY, nameField, upToAnyKey, type SchemaDifference } from '../common/contract.js';
import { isAddition, mergeDifferences } from './merge.js';
import type { ReadContract } from './read.js';
import { readMode } from './terms.js';

const RETYPED: RuleId[] = ['type-changed', 'type-narrowed', 'unit-changed'];
const NEW_TYPE_ADVICE = 'Add a column of the new type beside it, and announce a date for the old one.';
const WHO_BREAKS = {
  backward: 'new readers cannot read old data',
  forward: 'old readers cannot read new data',
  both: 'neither old nor new readers can read the other’s data',
};

/** Words what a format found, under the mode and dates of the base's contract. */
export function describe(found: SchemaDifference[], contract: ReadContract, clock: Clock): Difference[] {
  const blocks = (removal: SchemaDifference): boolean =>
    !readNotice(datesFor(removal, contract), clock).passed &&
    severityUnder(clock.policy, removal.rule, 'breaking') === 'breaking';
  const added = new Set(found.filter(isAddition).map(nameField));
  return mergeDifferences(found, blocks).flatMap((difference): Difference[] => {
    const { rule, before, after, breaks, reach, at, sunsets } = difference;
    const field = nameField(difference);
    const subject =
      field === undefined ? 'The contract' : `${difference.key ? 'The key' : 'Column'} ${quote(field)}`;
    const location: Location = { file: at.file, line: at.line(), side: difference.gone ? 'base' : 'head' };
    const about = { field, location, columns: columnsReached(difference) };
    if (sunsets?.after) {
      const date = {
        subject,
        before: sunsets.before?.date,
        after: sunsets.after.date,
        isNew: added.has(field),
      };
      return judgeDate(date, clock).map((judged) => ({ ...judged, ...about }));
    }
    const text = `${subject} ${difference.says}`;
    const removalDates = datesFor(difference, contract);
    const judged = underMode(difference, readMode(contract));
    return [{ ...about, ...judged, rule, before, after, breaks, reach, text, removalDates }];
  });
}

/** A break in a direction that the mode allows is a warning. A removal breaks in every mode. */
function underMode(
  { rule, breaks, severity, advice }: SchemaDifference,
  mode: string,
): Pick<Difference, 'severity' | 'detail' | 'remedy'> {
  const usual = severity ?? RULES.find(({ id }) => id === rule)?.severity;
  const isAllowed =
    breaks?.every((direction) => mode !== 'full' && mode !== direction) && rule !== 'column-removed';
  const actual = usual === 'breaking' && isAllowed ? 'warning' : usual;
  const [direction, other] = breaks ?? [];
  const allowed = actual === 'breaking' ? '' : `, which ${quote(mode)} compatibility allows`;
  const words = advice ?? (actual === 'breaking' && RETYPED.includes(rule) ? NEW_TYPE_ADVICE : undefined);
  return {
    severity: actual,
    detail: direction && `: ${WHO_BREAKS[other ? 'both' : direction]}${allowed}`,
    remedy: words === undefined || actual === 'info' ? undefined : { advice: words },
  };
}

function columnsReached({ path = [], alsoAt = [] }: SchemaDifference): ColumnPath[] | undefined {
  const columns = [path, ...alsoAt].map(upToAnyKey);
  return columns.some((column) => column.length === 0) ? undefined : columns;
}

/** The dates that the base announced for a column and for those that hold it, or for the dataset. */
function datesFor({ sunsets, holderSunset, path = [] }: SchemaDifference, contract: ReadContract): unknown[] {
  const named = path.filter((name) => name !== ANY_KEY);
  const listed = named.map((_name, index) =>
    contract.sunsets?.get(named.slice(0, named.length - index).join('.')),
  );
  return [sunsets?.before, ...listed, path.length === 0 ? contract.sunset : holderSunset].map(
    (sunset) => sunset?.date,
  );
}
