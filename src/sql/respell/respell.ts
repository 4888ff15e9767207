import type { Dialect } from '../../warehouses/dialect.js';
import { tokenize } from '../tokens.js';
import { Code, type Edit } from './code.js';
import { FORMS } from './forms.js';
import { pipeQuery } from './pipes.js';

/** A form inside another takes a round of its own. */
const MOST_ROUNDS = 8;

/** The same query, with the forms that the parser refuses or misreads put in a way that it reads. Nothing if it has none. */
export function respell(original: Code, dialect: Dialect): Code | undefined {
  let code = original;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const edits = findEdits(code, dialect);
    if (edits.length === 0) break;
    code = new Code(tokenize(code.edited(edits), dialect));
  }
  return code === original ? undefined : code;
}

function findEdits(code: Code, dialect: Dialect): Edit[] {
  const forms = dialect.pipes ? [...FORMS, pipeQuery] : FORMS;
  const edits: Edit[] = [];
  for (let index = 0; index < code.tokens.length; index++) {
    for (const form of forms) {
      const edit = form(code, index, dialect);
      if (edit && edit.start >= (edits.at(-1)?.end ?? 0)) edits.push(edit);
    }
  }
  return edits;
}
