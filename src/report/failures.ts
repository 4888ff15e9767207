/** What the comment and the terminal both say of failures. */
import { isOpen, type Acknowledgement } from '../gate/decide.js';
import { findFailures, nodeIn, type Analysis } from '../model/analysis.js';
import { quote } from '../model/change.js';
import type { Failure, FailurePlace } from '../model/failure.js';
import type { Finding } from '../owners/assign.js';
import { plain } from './escape.js';
import type { Report } from './report.js';
import { count, joinWithAnd, listFirst } from './words.js';

/** In code points. */
const LINE_LENGTH = 120;
const MOST_OWNERS = 5;

/** Several tests of one column fail at one line, which is one place to fix. */
export function dropRepeats(failures: Failure[]): Failure[] {
  const identify = ({ node, message, location, otherLocations }: Failure): string =>
    JSON.stringify([location?.line ? location : node, message, otherLocations]);
  return [...new Map(failures.map((failure) => [identify(failure), failure])).values()];
}

/** "3 places". */
export function countPlaces(failures: Failure[]): string {
  return count(
    dropRepeats(failures).reduce((sum, { otherLocations = [] }) => sum + 1 + otherLocations.length, 0),
    'place',
  );
}

/** `file:line`, or the node's name where it has no file in this repository. */
export function namePlace({ node, location }: Failure, analysis: Analysis): string {
  return location ? [location.file, location.line].filter(Boolean).join(':') : nodeIn(analysis, node).name;
}

/** The line without its indent, cut to a length round the mistake, and split where the mistake starts. */
export function excerptLine({ lineText = '', column = 1 }: FailurePlace): [before: string, rest: string] {
  const all = [...lineText.trimEnd()];
  const at = Math.max(0, column - 1);
  const indent = Math.min(at, lineText.length - lineText.trimStart().length);
  const start = Math.max(indent, Math.min(at - LINE_LENGTH / 2, all.length - LINE_LENGTH));
  const end = start + LINE_LENGTH;
  const [before, rest] = [all.slice(start, at).join(''), all.slice(at, end).join('')];
  return [plain(start > indent ? `…${before}` : before), plain(end < all.length ? `${rest}…` : rest)];
}

/** The failures that do not hold the merge, under a title that says why not. */
export function listUnheldFailures({ analysis, decision }: Report): { title: string; failures: Failure[] }[] {
  const open = new Set(decision.openFailures);
  return [
    { why: 'overridden', failures: findFailures(analysis, 'breaking').filter((each) => !open.has(each)) },
    {
      why: 'the config lets it merge',
      failures: [...findFailures(analysis, 'warning'), ...findFailures(analysis, 'info')],
    },
  ]
    .filter(({ failures }) => failures.length > 0)
    .map(({ why, failures }) => ({ title: `Would fail in ${countPlaces(failures)} (${why})`, failures }));
}

/** The acknowledgements without the findings that go with the failures. An objection is shown whatever it is about. */
export function acknowledgementsOnceFixed({ decision }: Report): Acknowledgement[] {
  return decision.acknowledgements.flatMap((each) => {
    if (each.state === 'objected') return each;
    const [findings, unanswered] = [each.findings.filter(outlastsFix), each.unanswered.filter(outlastsFix)];
    const isNeedless = (each.state === 'pending' ? unanswered : findings).length === 0;
    return isNeedless ? [] : { ...each, findings, unanswered };
  });
}

/** One sentence. Owners are quoted, so that it notifies nobody. */
export function describeWhoIsNext(report: Report): string {
  const { openFailures, vouch } = report.decision;
  const owners = acknowledgementsOnceFixed(report)
    .filter((each) => isOpen(each) && each.findings.some(outlastsFix))
    .map((each) => each.owners.map(quote).join(' or ') || 'someone with write access');
  const once = `Once ${countPlaces(openFailures) === '1 place' ? 'this is' : 'these are'} fixed`;
  if (owners.length > 0)
    return `${once}, the gate will ask ${joinWithAnd(listFirst(owners, MOST_OWNERS, String))}.`;
  return vouch
    ? `${once}, no owner needs to be asked, but someone with write access must vouch for this fork.`
    : `${once}, nobody needs to be asked.`;
}

function outlastsFix({ consumer }: Finding): boolean {
  return !consumer?.untilFixed;
}
