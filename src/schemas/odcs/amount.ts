export interface Amount {
  number: number;
  /** `s` for every length of time, nothing for a plain number or a percentage, else as written. */
  unit: string;
}

const DAY = 86_400;
const YEAR = 365 * DAY;
const SECONDS: [RegExp, number][] = [
  [/^(ms|millis(econd)?s?)$/, 0.001],
  [/^(s|sec(ond)?s?)$/, 1],
  [/^(m|min(ute)?s?)$/, 60],
  [/^(h|hrs?|hours?|hourly)$/, 3_600],
  [/^(d|days?|daily)$/, DAY],
  [/^(w|wks?|weeks?|weekly)$/, 7 * DAY],
  [/^(mos?|mon(th)?s?|monthly)$/, YEAR / 12],
  [/^(quarters?|quarterly)$/, YEAR / 4],
  [/^(y|yrs?|years?|yearly|annually)$/, YEAR],
];
const ISO_DURATION =
  /^p(?:([\d.]+)y)?(?:([\d.]+)m)?(?:([\d.]+)w)?(?:([\d.]+)d)?(?:t(?:([\d.]+)h)?(?:([\d.]+)m)?(?:([\d.]+)s)?)?$/;
const ISO_SECONDS = [YEAR, YEAR / 12, 7 * DAY, DAY, 3_600, 60, 1];

/** Reads `90 minutes`, `1.5h`, `PT90M`, `daily` and `99.9%`. `m` is months only where minutes make no sense. */
export function readAmount(written: string, mIsMonths: boolean): Amount | undefined {
  const text = written.trim().toLowerCase();
  if (text === 'unlimited') return seconds(Infinity);
  const iso = /\d/.test(text) ? ISO_DURATION.exec(text) : null;
  if (iso)
    return seconds(ISO_SECONDS.reduce((sum, size, index) => sum + size * Number(iso[index + 1] ?? 0), 0));
  const [, digits, word] = /^(?:[<>]=? ?)?(\d+(?:\.\d+)?|\.\d+)? ?([a-z%][a-z%/ ]*)?$/.exec(text) ?? [];
  const unit = mIsMonths && word === 'm' ? 'months' : (word ?? '');
  const size = SECONDS.find(([names]) => names.test(unit))?.[1];
  if (size !== undefined) return seconds(Number(digits ?? 1) * size);
  return digits === undefined
    ? undefined
    : { number: Number(digits), unit: unit.replace(/^(%|percent|pct| )+$/, '') };
}

/** Reads `09:00`, `09:00Z` and `09:00-08:00`, as minutes after midnight in UTC where a zone is given. */
export function timeOfDay(written: string): Amount | undefined {
  const parts = /^(\d\d?):(\d\d)(?::\d\d)? ?(z|utc|([+-])(\d\d):?(\d\d))?$/i.exec(written.trim());
  if (!parts) return undefined;
  const [, hours, minutes, zone, sign, zoneHours = 0, zoneMinutes = 0] = parts;
  const offset = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === '-' ? -1 : 1);
  return { number: Number(hours) * 60 + Number(minutes) - offset, unit: zone ? 'min UTC' : 'min' };
}

function seconds(number: number): Amount {
  return { number: Number(number.toPrecision(12)), unit: 's' };
}
