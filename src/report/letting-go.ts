/** What `audit` says of the removals that are announced, and of the columns that could be next. */
import type { UnusedColumns } from '../impact/unused.js';
import { quote } from '../model/change.js';
import type { Deprecation } from '../owners/deprecations.js';
import { count, formatNumber, KIND_NAMES, listFirst } from './words.js';

const MOST_NAMES = 6;

/** Names in its texts may be wrapped by `quote`. */
export interface AuditSection {
  title: string;
  advice: string;
  /** Each is a line, and the lines under it. */
  items: string[][];
  /** Where that is not the number of items. */
  amount?: string;
}

export function describeDeprecations(deprecations: Deprecation[]): AuditSection {
  const items = deprecations.map(({ name, field, date, daysLeft, readers }) => {
    const when = daysLeft < 0 ? `${count(-daysLeft, 'day')} overdue` : `${count(daysLeft, 'day')} left`;
    const byOwner = readers.map(({ owners, consumers }) => {
      const names = listFirst(
        consumers,
        MOST_NAMES,
        ({ kind, name, impact }) =>
          `${KIND_NAMES[kind]} ${quote(name)}${impact === 'possible' ? ' (possibly)' : ''}`,
      );
      return `${owners.map(quote).join(' or ') || 'No owner'}: ${names.join(', ')}`;
    });
    const use = readers.length > 0 ? 'Still read by:' : 'Nothing that the gate can see reads it.';
    return [`${quote(field ? `${name}.${field}` : name)}, ${date}, ${when}. ${use}`, ...byOwner];
  });
  return { title: 'Announced removals', advice: 'Once one is overdue, remove it or move its date.', items };
}

export function describeUnused(unused: UnusedColumns[], unlistedModels: number): AuditSection {
  const partly = unused.filter(({ hasConsumers }) => hasConsumers);
  const unread = unused.filter(({ hasConsumers }) => !hasConsumers).map(({ name }) => name);
  const total = unused.reduce((sum, { columns }) => sum + columns.length, 0);
  const names = (all: string[]): string => listFirst(all, MOST_NAMES, quote).join(', ');
  const advice = [
    'It cannot see a dashboard, a query, a sync or another project that is in none of its inputs, so announce a date before you remove one.',
    'Give `--query-log`, `--consumer-dir` or `--consumer-manifest` to show it more.',
    ...(unlistedModels > 0 ? [`It does not know all the columns of ${count(unlistedModels, 'model')}.`] : []),
  ];
  return {
    title: 'Columns that nothing the gate can see reads',
    amount: `${formatNumber(total)}, in ${count(unused.length, 'model')}`,
    advice: advice.join(' '),
    items: [
      ...(unread.length > 0
        ? [[`${count(unread.length, 'model')} with no known consumer at all: ${names(unread)}`]]
        : []),
      ...partly
        .toSorted((a, b) => b.columns.length - a.columns.length)
        .map(({ name, columns }) => [`${quote(name)}: ${names(columns)}`]),
    ],
  };
}
