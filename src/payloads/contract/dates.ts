import { escapeRegExp } from '../../model/names.js';
import { mapOf } from '../../support/maps.js';

const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:z|([+-]\d\d):?(\d\d)?)?)?$/i;

/** Milliseconds since 1970, or NaN. A time with no zone is taken as UTC, whatever the machine's zone is. */
export function readInstant(text: string): number {
  const [, day, time = '00:00', hours = '+00', minutes = '00'] = ISO_DATE.exec(text) ?? [];
  return day === undefined ? NaN : Date.parse(`${day}T${time}${hours}:${minutes}`);
}

const ZONE = '(Z|[+-]\\d\\d(:?\\d\\d)?)';
const DAY = '(0[1-9]|[12]\\d|3[01])';
const LETTERS = mapOf({
  ...{ yyyy: '\\d{4}', YYYY: '\\d{4}', uuuu: '\\d{4}', yy: '\\d\\d' },
  ...{ MM: '(0[1-9]|1[0-2])', M: '(0?[1-9]|1[0-2])', dd: DAY, DD: DAY, d: '(0?[1-9]|[12]\\d|3[01])' },
  ...{ HH: '([01]\\d|2[0-3])', H: '([01]?\\d|2[0-3])', mm: '[0-5]\\d', ss: '[0-5]\\d' },
  ...{ T: 'T', Z: ZONE, X: ZONE, XX: ZONE, XXX: ZONE },
});

/** ODCS writes the format of a date as Java's `DateTimeFormatter` does. Nothing where it has a letter not listed here. */
export function patternForDateFormat(format: string): RegExp | undefined {
  const parts = (format.match(/'[^']*'|([a-zA-Z])\1*|[^]/g) ?? []).map((part) => {
    if (/^S+$/.test(part)) return `\\d{${part.length}}`;
    return /^[a-zA-Z[\]]/.test(part) ? LETTERS.get(part) : escapeRegExp(part.replaceAll("'", ''));
  });
  return parts.includes(undefined) ? undefined : new RegExp(`^${parts.join('')}$`);
}
