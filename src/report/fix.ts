import { isOpen } from '../gate/decide.js';
import type { FileChange, Leftover } from '../fix/files.js';
import { plain } from './escape.js';
import { acknowledgementsOnceFixed } from './failures.js';
import type { Report } from './report.js';
import { failureLines, type ShowFile } from './terminal-failures.js';
import { joinSections, ownerLines, refreshLines, titled, type Paint } from './terminal.js';
import { count } from './words.js';

export interface FixOutcome {
  /** One sentence for each. */
  renames: string[];
  changes: FileChange[];
  left: Leftover[];
  hints: string[];
  isWritten: boolean;
}

/** What was changed, what is left to do by hand, and who must still be asked. */
export function renderFix(outcome: FixOutcome, report: Report, paint: Paint, showFile: ShowFile): string {
  const { renames, changes, left, hints, isWritten } = outcome;
  const places = changes.reduce((sum, change) => sum + change.places, 0);
  const verb = isWritten ? 'Changed' : 'Would change';
  const files = changes.map(({ file }) => plain(showFile(file)));
  const byHand = left.map(({ location, problem }) => {
    const message = `${problem.charAt(0).toUpperCase()}${problem.slice(1).replace(/(?<![.?])$/, '.')}`;
    return { node: '', message, location };
  });
  const owners = acknowledgementsOnceFixed(report).filter(isOpen);
  return joinSections([
    renames.map(plain),
    changes.length === 0
      ? ['No file was changed.']
      : titled(`${verb} ${count(places, 'place')} in ${count(changes.length, 'file')}`, files, paint),
    left.length === 0
      ? [paint('green', 'Nothing is left to do by hand.')]
      : [
          paint('red', `Left to do by hand: ${count(left.length, 'place')}`),
          ...failureLines(byHand, paint, showFile, Infinity),
        ],
    hints.map(plain),
    owners.length === 0
      ? [paint('green', 'Nobody needs to be asked.')]
      : [
          paint('bold', 'Still to be asked'),
          ...owners.flatMap((each) => ownerLines(each, report.analysis, paint)),
        ],
    titled('After merging', refreshLines(report.analysis), paint),
  ]);
}
