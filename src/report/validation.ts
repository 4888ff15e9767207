import { shorten } from '../model/text.js';
import type { Cause, Tally } from '../payloads/route.js';
import type { Validator } from '../payloads/validator.js';
import { plain } from './escape.js';
import { joinSections, titled, type Paint } from './terminal.js';
import { count, formatNumber, listFirst } from './words.js';

const MOST_CAUSES = 10;
const MOST_NOT_CHECKED = 20;

/** What `validate --format json` prints. It holds no value of any record. */
export interface ValidationSummary {
  verdict: 'pass' | 'fail';
  contract: string;
  contractVersion: string | null;
  records: number;
  accepted: number;
  quarantined: number;
  /** From 0 to 1, as is the limit. */
  violationRate: number;
  maxViolationRate: number;
  causes: Cause[];
  notChecked: { rule: string; field?: string; reason: string; file: string; line: number }[];
}

export function summarizeValidation(
  tally: Tally,
  { contract, schema }: Validator,
  limit: number,
  mayBeEmpty: boolean,
): ValidationSummary {
  const { records, quarantined } = tally;
  const violationRate = records === 0 ? 0 : quarantined / records;
  return {
    verdict: violationRate > limit || (records === 0 && !mayBeEmpty) ? 'fail' : 'pass',
    contract: contract.fullName,
    contractVersion: contract.version ?? null,
    records,
    accepted: records - quarantined,
    quarantined,
    violationRate,
    maxViolationRate: limit,
    causes: tally.listCauses(),
    notChecked: schema.notChecked.map(({ at, ...rule }) => ({ ...rule, file: at.file, line: at.line() })),
  };
}

export function renderValidation(
  summary: ValidationSummary,
  quarantine: string | undefined,
  paint: Paint,
): string {
  const { verdict, records, quarantined, causes, notChecked } = summary;
  const contract = [summary.contract, summary.contractVersion ?? []].flat().join(' ');
  const rate = `${percent(summary.violationRate)}, and the limit is ${percent(summary.maxViolationRate)}`;
  const outcome = verdict === 'pass' ? 'Passed' : 'Failed';
  const headline =
    records === 0
      ? `${outcome}: there are no records to check against ${contract}.${verdict === 'pass' ? '' : ' If that is expected, add --allow-empty.'}`
      : quarantined === 0
        ? `Passed: ${count(records, 'record')} checked against ${contract}, and all were accepted.`
        : `${outcome}: ${contract} refuses ${formatNumber(quarantined)} of ${count(records, 'record')}. The violation rate is ${rate}.`;
  const width = formatNumber(causes[0]?.records ?? 0).length;
  const causeLines = listFirst(causes, MOST_CAUSES, (cause) => {
    const subject = cause.field === undefined ? 'The record' : `\`${cause.field}\``;
    return `${formatNumber(cause.records).padStart(width)}  ${subject} ${shorten(cause.message, 200)} (first on line ${cause.firstLine})`;
  });
  const skippedLines = listFirst(
    notChecked,
    MOST_NOT_CHECKED,
    ({ rule, field, reason, file, line }) =>
      `\`${shorten(rule, 100)}\`${field === undefined ? '' : ` on \`${field}\``}: ${reason} (${file}:${line})`,
    'more, which --format json lists',
  );
  const kept =
    quarantine === undefined
      ? 'The refused records were not saved. To keep them, add --quarantine FILE.'
      : plain(`The refused records are in ${quarantine}. To check them again, give that file with --replay.`);
  return joinSections([
    [paint(verdict === 'pass' ? 'green' : 'red', headline)],
    titled('Commonest causes, with the number of records:', causeLines.map(plain), paint),
    titled('Not checked:', skippedLines.map(plain), paint),
    quarantined === 0 ? [] : [kept],
  ]);
}

export function describeProgress({ records, quarantined }: Tally): string {
  return `${count(records, 'record')} checked, ${formatNumber(quarantined)} refused`;
}

/** Never rounds a small rate to 0%. */
function percent(rate: number): string {
  return rate.toLocaleString('en-US', { style: 'percent', maximumSignificantDigits: 4 });
}
