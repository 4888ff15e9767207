import { findFailures } from '../model/analysis.js';
import { countPlaces } from './failures.js';
import { breakingCount, inferredWarnings, type Report } from './report.js';
import { count, formatNumber } from './words.js';

export function headline(report: Report): string {
  const { acknowledgements, state, vouch, overrides, openFailures } = report.decision;
  if (state === 'failing') return `dbt build would fail: ${countPlaces(openFailures)} to fix`;
  const inState = (wanted: string): number => acknowledgements.filter((a) => a.state === wanted).length;
  const breaking = breakingCount(report);
  const changes = count(breaking, 'breaking change');
  const owners = count(acknowledgements.length, 'owner');
  if (state === 'objected') return `${changes}, ${inState('objected')} of ${owners} objecting`;
  if (inState('pending') > 0) return `${changes}, waiting for ${inState('pending')} of ${owners}`;
  if (vouch && !vouch.by) return 'From a fork, waiting for someone with write access to vouch for it';
  const overridden = `overridden by ${overrides.at(-1)?.author.slice(1) ?? ''}`;
  const failures = findFailures(report.analysis, 'breaking');
  if (failures.length > 0) return `dbt build would fail in ${countPlaces(failures)}, ${overridden}`;
  if (breaking === 0) return headlineWithNoBreak(report);
  if (inState('overridden') > 0) return `${changes}, ${overridden}`;
  const everyone = ['the owner', 'both owners'][acknowledgements.length - 1] ?? `all ${owners}`;
  return `${changes}, acknowledged by ${everyone}`;
}

function headlineWithNoBreak({ analysis }: Report): string {
  const failures = findFailures(analysis, 'warning');
  if (failures.length > 0) return `dbt build would fail in ${countPlaces(failures)}, but nothing is held`;
  const warnings = inferredWarnings(analysis).length;
  if (warnings > 0) return `${count(warnings, 'change')} can break consumers, but nothing is held`;
  return analysis.skippedDbt || analysis.checked?.inferred
    ? 'No breaking changes'
    : 'No breaking changes to declared contracts';
}

/** How much a pass covers. */
export function describeChecked({ analysis: { checked, skippedDbt }, decision }: Report): string[] {
  if (decision.state !== 'passed') return [];
  if (skippedDbt) return ['No contract and no file that dbt reads has changed, so dbt was not run'];
  if (!checked) return [];
  const { declared, inferred, unreadable } = checked;
  const unread = unreadable > 0 ? `; ${count(unreadable, 'changed model')} could not be read` : '';
  return [`Checked ${count(declared, 'model')} by contract and ${formatNumber(inferred)} from SQL${unread}`];
}
