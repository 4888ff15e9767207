import { toMap } from '../../support/maps.js';
import { foldName, type Warehouse } from '../warehouse.js';
import { unsized } from './sizes.js';
import { isQuotedName, isWord, joinTypeTokens, splitWords, unquoteToken } from './tokens.js';
import { UNDECLARED, type DataType, type Field } from './type.js';

/** A type nested deeper than this is compared whole. */
export const MAX_NESTING = 64;

/** A token, or a bracketed list such as `(12, 2)` or `<a int, b text>`. */
type Term = string | Group;

interface Group {
  open: string;
  items: Term[][];
}

const CLOSERS = toMap({ '(': ')', '<': '>', '[': ']' });
const STRUCT_WORDS = new Set(['struct', 'record', 'row', 'object']);

/** Never fails: what it cannot read is `opaque`. */
export function parseType(text: string, warehouse: Warehouse): DataType {
  // SQL Server's own tools write `[varchar](10)`.
  const tokens = splitWords(warehouse.dialect.bracketNames ? text.replace(/^\[(\w+)\]/, '$1') : text);
  const terms = groupTerms(tokens);
  return terms ? parseTerms(terms, warehouse, 0) : { kind: 'opaque', text: joinTypeTokens(tokens) };
}

/** Undefined where the brackets do not match, or nest too deep. */
function groupTerms(tokens: string[]): Term[] | undefined {
  const top: Term[] = [];
  const open: Group[] = [];
  for (const token of tokens) {
    const group = open.at(-1);
    const terms = group?.items.at(-1) ?? top;
    if (CLOSERS.has(token)) {
      const inner: Group = { open: token, items: [[]] };
      terms.push(inner);
      if (open.push(inner) > MAX_NESTING) return undefined;
    } else if (group && token === CLOSERS.get(group.open)) open.pop();
    else if (group && token === ',') group.items.push([]);
    else terms.push(token);
  }
  return open.length === 0 ? top : undefined;
}

function parseTerms(written: Term[], warehouse: Warehouse, depth: number): DataType {
  const { terms } = withoutAnnotations(written);
  const known =
    depth > MAX_NESTING
      ? undefined
      : (suffixedArray(terms, warehouse, depth) ??
        container(terms, warehouse, depth) ??
        scalar(terms, warehouse));
  return known ?? { kind: 'opaque', text: joinTypeTokens(flatten(terms)) };
}

/** `not null`, `comment '…'` and `options(…)` follow a type and are no part of it. */
function withoutAnnotations(terms: Term[]): { terms: Term[]; notNull: boolean } {
  let notNull = false;
  for (let end = terms.length; ; end -= 2) {
    const [word, last] = [readWord(terms[end - 2]), terms[end - 1]];
    const isNotNull = word === 'not' && readWord(last) === 'null';
    const isNote = word === 'comment' || (word === 'options' && typeof last === 'object');
    if (end < 3 || !(isNotNull || isNote)) return { terms: terms.slice(0, end), notNull };
    notNull ||= isNotNull;
  }
}

/** `int[]`, `int[3]`, `int array` and `int array[3]`. */
function suffixedArray(terms: Term[], warehouse: Warehouse, depth: number): DataType | undefined {
  const last = terms.at(-1);
  const brackets = typeof last === 'object' && last.open === '[' ? last : undefined;
  let end = brackets ? terms.length - 1 : terms.length;
  if (readWord(terms[end - 1]) === 'array') end--;
  const lengths = brackets ? readNumbers(brackets) : [];
  if (end === terms.length || end === 0 || !lengths || lengths.length > 1) return undefined;
  const element = parseTerms(terms.slice(0, end), warehouse, depth + 1);
  if (!warehouse.looseArrays) return { kind: 'array', element, length: lengths[0] };
  return element.kind === 'array' ? element : { kind: 'array', element };
}

function container(
  [first, group, ...rest]: Term[],
  warehouse: Warehouse,
  depth: number,
): DataType | undefined {
  const word = readWord(first);
  if (typeof group === 'string' || rest.length > 0) return undefined;
  if (!group) {
    if (word === 'array') return { kind: 'array', element: UNDECLARED };
    return word === 'struct' || word === 'record' ? { kind: 'struct', fields: new Map() } : undefined;
  }
  if (STRUCT_WORDS.has(word)) return struct(group, warehouse, depth);
  const wrapped = warehouse.wrappedTypes ? wrapper(word, group, warehouse, depth) : undefined;
  if (wrapped) return wrapped;
  if (word !== 'array' && word !== 'map') return undefined;
  const [one, two, extra] = group.items.map((item) => parseTerms(item, warehouse, depth + 1));
  if (word === 'array' && one && !two) return { kind: 'array', element: one };
  return word === 'map' && one && two && !extra ? { kind: 'map', key: one, value: two } : undefined;
}

function wrapper(word: string, group: Group, warehouse: Warehouse, depth: number): DataType | undefined {
  const inner = (): DataType => parseTerms(group.items[0] ?? [], warehouse, depth + 1);
  // This says only how the values are stored.
  if (word === 'lowcardinality') return inner();
  if (word === 'nullable') return { kind: 'nullable', inner: inner() };
  const fields = word === 'tuple' || word === 'nested' ? struct(group, warehouse, depth) : undefined;
  return fields && word === 'nested' ? { kind: 'array', element: fields } : fields;
}

function struct(group: Group, warehouse: Warehouse, depth: number): DataType | undefined {
  const fields = new Map<string, Field>();
  for (const [name, ...rest] of group.items.filter((item) => item.length > 0)) {
    const written = rest[0] === ':' ? rest.slice(1) : rest;
    // A field without a name is known by its position, so the whole struct is compared as text.
    if (typeof name !== 'string' || typeof written[0] !== 'string') return undefined;
    const key = foldName(unquoteToken(name), isQuotedName(name), warehouse);
    if (fields.has(key)) return undefined;
    fields.set(key, {
      name: unquoteToken(name),
      type: parseTerms(written, warehouse, depth + 1),
      notNull: withoutAnnotations(written).notNull,
    });
  }
  return { kind: 'struct', fields };
}

/** The size may stand among the words: `timestamp(3) with time zone`. */
function scalar(written: Term[], warehouse: Warehouse): DataType | undefined {
  const isCollated = readWord(written.at(-2)) === 'collate';
  const terms = isCollated ? written.slice(0, -2) : written;
  const collation = isCollated ? ` collate ${joinTypeTokens(flatten(written.slice(-1)))}` : '';
  const words = terms.filter((term) => typeof term === 'string');
  const [group, extra] = terms.filter((term) => typeof term === 'object');
  const spelling = words.join(' ').toLowerCase();
  const row = warehouse.types.findLast(
    ([list]) => list.includes(spelling) && list.split(', ').includes(spelling),
  );
  if (!row || extra || (group && group.open !== '(')) return undefined;
  // `DateTime64(3, 'UTC')` ends with a time zone.
  const [last] = group?.items.at(-1) ?? [];
  const zone = typeof last === 'string' && last.startsWith("'") ? ` ${last.toLowerCase()}` : '';
  const numbers = group ? readNumbers(zone ? { ...group, items: group.items.slice(0, -1) } : group) : [];
  const [list, resolve = unsized, canonical = list.replace(/,.*/, '')] = row;
  const resolved = numbers && resolve(numbers);
  const name = (resolved?.name ?? canonical) + zone + collation;
  return resolved && { kind: 'scalar', name, sizes: resolved.sizes };
}

function readNumbers(group: Group): number[] | undefined {
  const texts = group.items.map((item) => joinTypeTokens(flatten(item)));
  if (texts.length === 1 && texts[0] === '') return [];
  if (texts.length === 1 && texts[0] === 'max') return [Infinity];
  return texts.every((text) => /^-?\d{1,15}$/.test(text)) ? texts.map(Number) : undefined;
}

function readWord(term: Term | undefined): string {
  return typeof term === 'string' && isWord(term) ? term.toLowerCase() : '';
}

function flatten(terms: Term[]): string[] {
  return terms.flatMap((term) => {
    if (typeof term === 'string') return [term];
    const inside = term.items.flatMap((item, index) => [...(index > 0 ? [','] : []), ...flatten(item)]);
    return [term.open, ...inside, CLOSERS.get(term.open) ?? ''];
  });
}
