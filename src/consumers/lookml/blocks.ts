import { escapeRegExp } from '../../model/names.js';
import { fieldsOf, type Fields } from '../../support/json.js';
import type { ConsumerFile } from '../reader.js';
import { countLines } from '../sql/statement.js';

/** One `kind: name { … }` of a LookML file. */
export interface Block {
  kind: string;
  name: string;
  settings: Fields;
  file: ConsumerFile;
  /** The file's text with its comments blanked, in which blocks are looked for. */
  code: string;
  offset: number;
  withConstants: (sql: string) => string;
}

export function fileBlock(
  file: ConsumerFile,
  settings: Fields,
  withConstants: Block['withConstants'],
): Block {
  const code = file.text.replace(/^[ \t]*#.*/gm, (comment) => ' '.repeat(comment.length));
  return { kind: 'file', name: '', settings, file, code, offset: 0, withConstants };
}

/** A file may refine one view several times, and then the parser gives a list. */
export function blocksIn(parent: Block, kind: string): Block[] {
  return Object.values(fieldsOf(parent.settings[kind])).flatMap((same) => {
    let from = parent.offset;
    return [same].flat().flatMap((settings): Block | [] => {
      const { $name: name } = fieldsOf(settings);
      if (typeof name !== 'string') return [];
      const offset = offsetOf(parent.code, `${kind}\\s*:\\s*${escapeRegExp(name)}\\s*\\{`, from);
      from = offset + 1;
      return { ...parent, kind, name, settings: fieldsOf(settings), offset };
    });
  });
}

/** The line of the block, or of one of its settings. */
export function lineOf({ code, offset }: Block, setting?: string): number {
  return 1 + countLines(code.slice(0, setting ? offsetOf(code, `${setting}\\s*:`, offset) : offset));
}

/** The parser's own positions stop at the first filter on another view's field. */
function offsetOf(code: string, pattern: string, from: number): number {
  const search = new RegExp(`\\b${pattern}`, 'g');
  search.lastIndex = from;
  return search.exec(code)?.index ?? from;
}
