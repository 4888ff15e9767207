import type { Span } from '../../model/location.js';
import { asFields, asList, type Fields } from '../../support/json.js';
import type { Code } from '../respell/code.js';
import type { Spelling } from './spellings.js';

/** The parser counts code points of the text that it was given. This makes each span one of the SQL as written. */
export function restoreSpans(tree: unknown, { text, code }: Spelling, sql: string): void {
  const offsets = /[\uD800-\uDBFF]/.test(text)
    ? Array.from(text.matchAll(/[^]|$/gu), ({ index }) => index)
    : [];
  const pending = [tree];
  const lists: unknown[] = [];
  while (pending.length > 0) {
    const node = pending.pop() as Fields;
    if (node.tuple) lists.push(asFields(node.tuple).expressions);
    for (const key in node) {
      const child = node[key];
      if (typeof child !== 'object' || !child) continue;
      // Nothing reads them, and they are a large part of the text that goes to the other thread.
      if (key.endsWith('comments')) node[key] = undefined;
      else if (key === 'span') {
        const { start, end } = child as Span;
        const span = code.toWritten({ start: offsets[start] ?? start, end: offsets[end] ?? end });
        node.span = span;
        // Quotes that respelling added must not change how the name's letter case folds.
        if (node.quoted && sql.slice(span.start, span.end) === node.name) node.quoted = false;
      } else pending.push(child);
    }
  }
  for (const list of lists)
    addSpans(
      asList(list).map((item) => asFields(asFields(item).column)),
      code,
    );
}

/** The parser gives no spans in `unpivot (… in ((a, b), …))`. Such a list gets them if the text has it only once. */
function addSpans(columns: Fields[], code: Code): void {
  const names = columns.map(({ name }) => asFields(name));
  if (names.some(({ span, quoted }) => span ?? quoted !== false)) return;
  const phrase = `( ${names.map(({ name }) => String(name).toLowerCase()).join(' , ')} )`;
  const [open, another] = [...code.tokens.keys()].filter(
    (at) => code.word(at) === '(' && code.has(at, phrase),
  );
  if (open === undefined || another !== undefined) return;
  for (const [index, name] of names.entries()) {
    const { start = 0, text = '' } = code.tokens[open + 1 + 2 * index] ?? {};
    name.span = asFields(columns[index]).span = code.toWritten({ start, end: start + text.length });
  }
}
