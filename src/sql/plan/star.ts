import { escapeRegExp } from '../../model/names.js';
import { asFields, asList, type Fields } from '../../support/json.js';
import type { Context } from './context.js';
import { planExpression } from './expression.js';
import { planName } from './name.js';
import type { Expression, Star } from './plan.js';
import { readLiteral, readName, asNode } from './tree.js';

/** The parser has no `* ILIKE 'x'`, so that is handed to it as an excluded column that starts with this. */
export const LIKE_MARK = 'contract gate like:';

/** The parser misreads `a[0].*`, so that is handed to it as `a[0]` under this alias, and then a `*`. */
export const STAR_OF_MARK = 'contract gate star of';

/** Starts an excluded column that a macro leaves out, whether or not it is there. */
export const SKIP_MARK = 'skip:';

/** As an excluded column: the `*` stands for a macro's list of one table's columns, which are not all known. */
export const LIST_MARK = 'contract gate list';

const MOST_QUANTIFIERS = 4;

export function makeStar(of?: Expression): Star {
  return { kind: 'star', of, except: [], replace: [], rename: [] };
}

export function planStar(fields: Fields, context: Context): Star {
  const name = planName([fields.table, undefined], context.dialect.quotedPaths);
  // The parser leaves an empty part for what it drops.
  const qualifier: Expression = name.parts.includes('') ? { kind: 'unread' } : name;
  const except = asList(fields.except).map((identifier) => planName([identifier]));
  const marked = (mark: string): string[] =>
    except.flatMap(({ parts }) => (parts[0]?.startsWith(mark) ? parts.join('.').slice(mark.length) : []));
  const [like] = marked(LIKE_MARK);
  return {
    ...makeStar(name.parts.length > 0 ? qualifier : undefined),
    except: except.filter(
      ({ parts }) => ![SKIP_MARK, LIKE_MARK, LIST_MARK].some((mark) => parts[0]?.startsWith(mark)),
    ),
    skipped: marked(SKIP_MARK),
    isOfOneTable: marked(LIST_MARK).length > 0,
    replace: asList(fields.replace)
      .map(asFields)
      .map((each) => [planName([each.alias]), planExpression(each.this, context)]),
    rename: asList(fields.rename)
      .map(asList)
      .map(([from, to]) => [planName([from]), readName(to) ?? '']),
    filter: like === undefined ? undefined : likeFilter(like),
  };
}

/** DuckDB's COLUMNS(…), given its argument. */
export function planColumns(argument: unknown, context: Context): Star {
  const star = asNode(argument, 'star');
  return {
    ...(star ? planStar(star, context) : { ...makeStar(), filter: columnsFilter(argument) }),
    repeats: true,
  };
}

function columnsFilter(argument: unknown): Star['filter'] {
  const pattern = readLiteral(argument, 'string');
  if (pattern !== undefined) return regexFilter(pattern);

  const names = asList(asNode(argument, 'array_func')?.expressions).map((each) =>
    readLiteral(each, 'string'),
  );
  if (names.length > 0 && names.every((name) => name !== undefined)) {
    return new RegExp(`^(${names.map(escapeRegExp).join('|')})$`, 'i');
  }

  const body = asNode(argument, 'lambda')?.body;
  const like = asNode(body, 'like') ?? asNode(body, 'i_like');
  const text =
    like && asNode(like.left, 'column') && !like.escape ? readLiteral(like.right, 'string') : undefined;
  return text === undefined ? 'unknown' : likeFilter(text);
}

function likeFilter(pattern: string): Star['filter'] {
  if (pattern.includes('\\')) return 'unknown';
  return regexFilter(`^${escapeRegExp(pattern).replaceAll('%', '.*').replaceAll('_', '.')}$`);
}

/** Only patterns that mean the same here, in either letter case, and that cannot backtrack for long. */
function regexFilter(pattern: string): Star['filter'] {
  const quantifiers = pattern.match(/[*+?{|]/g)?.filter((each) => each !== '|').length ?? 0;
  const groups = pattern.split('(').length - 1;
  if (Math.max(quantifiers, groups) > MOST_QUANTIFIERS || /\)[*+{]|\[\^|\[:|\(\?|\\[^dw\W]/.test(pattern)) {
    return 'unknown';
  }
  try {
    return new RegExp(pattern, 'i');
  } catch {
    return 'unknown';
  }
}
