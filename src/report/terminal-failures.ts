import stringWidth from 'string-width';
import type { Failure, FailurePlace } from '../model/failure.js';
import { plain } from './escape.js';
import { excerptLine } from './failures.js';
import type { Paint } from './terminal.js';
import { listFirst, MORE_IN_JSON } from './words.js';

const MOST_PLACES = 50;

/** Turns a path from the repository's root into one that the terminal can open. */
export type ShowFile = (file: string) => string;

/** Each place as a compiler prints it, so that an editor or a terminal can jump there. */
export function failureLines(
  failures: Omit<Failure, 'kind' | 'severity'>[],
  paint: Paint,
  showFile: ShowFile,
  most = MOST_PLACES,
): string[] {
  const places = failures.flatMap(({ node, message, location, otherLocations = [] }) =>
    [location, ...otherLocations].map((place) => ({ node, message, place })),
  );
  const show = ({ node, message, place }: (typeof places)[number]): string => {
    const where = place ? [showFile(place.file), place.line, place.column].filter(Boolean).join(':') : node;
    const first = `${paint('bold', `${where}:`)} ${plain(message)}`;
    return [first, ...(place ? sourceLines(place, paint) : [])].join('\n');
  };
  return listFirst(places, most, show, MORE_IN_JSON);
}

function sourceLines(place: FailurePlace, paint: Paint): string[] {
  if (!place.lineText?.trim()) return [];
  const [before, rest] = excerptLine(place);
  const number = `  ${place.line ?? ''} `;
  const source = `${paint('dim', `${number}|`)} ${plain(before + rest)}`;
  if (place.column === undefined) return [source];
  const caret = paint('red', place.inMacro ? '^ in the SQL that this writes' : '^');
  return [
    source,
    `${paint('dim', `${' '.repeat(number.length)}|`)} ${' '.repeat(stringWidth(before))}${caret}`,
  ];
}
