import { isContracted } from '../dbt/analyzer/listed.js';
import type { SqlText } from '../dbt/analyzer/read.js';
import type { DbtNode } from '../dbt/project.js';
import { findInPython } from '../impact/python-effect.js';
import { agree, leaveAll, type Rename, type SpanEdit } from '../model/edit.js';
import { covers, type Span } from '../model/location.js';
import { findMentions, folded } from '../model/names.js';
import { columnSpan, type BoundQuery, type Reference } from '../sql/bind/bound.js';
import { tokenSpan } from '../sql/rename/layout.js';
import { renameReferences } from '../sql/rename/references.js';
import type { RenameContext } from './context.js';
import { tokenizeTemplate } from './jinja-text.js';
import { editStrings } from './strings.js';
import { verifyEdits } from './verify.js';

export interface CodeOptions {
  /** Its plain copies of a column take the new name. */
  isThrough?: boolean;
  /** One of its own columns, to be renamed. */
  output?: Rename;
}

export interface CodeFix {
  /** Their offsets are in the node's raw code. */
  edits: SpanEdit[];
  /** Its columns that take a new name. */
  outputs: Rename[];
  isUnread?: boolean;
}

/** One SQL text of a node under the old names, and what must change in it. */
export interface PlannedText {
  text: SqlText;
  bound?: BoundQuery;
  edits: SpanEdit[];
  outputs: Rename[];
}

const UNREAD = 'its SQL could not be read';
const UNREAD_ABOVE = 'a model above could not be read, so it is not known whether it passes the new name on';
const IN_STRING = 'this string may name the column';
const IN_MACRO = 'a macro writes the name here';
const NOT_RENDERED = 'the name is in a part of the template that is not rendered here';
const MACRO_DIFFERS =
  'a macro lists the columns here, and may give other ones, as where it unites two tables';
const CHANGES_MEANING = 'with the new name, this query may give other columns or values';

/** Edits a model's, a snapshot's or a test's own code, and checks that it then means what it did. */
export function fixCode(node: DbtNode, context: RenameContext, options: CodeOptions): CodeFix {
  const fix = fixOnce(node, context, options);
  if (!options.isThrough || !hasProblem(fix)) return fix;
  // A plain copy may not be able to take the new name, as where USING joins on it.
  const plain = fixOnce(node, context, { ...options, isThrough: false });
  return hasProblem(plain) ? fix : plain;
}

export function hasProblem({ edits }: CodeFix): boolean {
  return edits.some(({ problem }) => problem);
}

function fixOnce(node: DbtNode, context: RenameContext, options: CodeOptions): CodeFix {
  const { raw, runs, doubt } = context.old.readSql(node);
  if (node.code?.language !== 'sql') {
    const places = context.listInSight(node).flatMap(({ from }) => findInPython(raw, from));
    return { edits: leaveAll(places, doubt?.reason ?? UNREAD), outputs: [], isUnread: true };
  }
  const planned = runs().texts.map((text) => planText(text, node, context, options));
  const isUnread = planned.length === 0 || planned.some(({ bound }) => !bound);
  const strings = editStrings(node, planned, context);
  const { edits: literal, kept } = leadToCode(planned, strings.made, node, context);
  const unseen = listOldTokens(node, context)
    .filter((token) => ![...literal, ...kept].some((span) => covers(token, span)))
    .map((token) => ({ ...token, problem: isUnread ? UNREAD : NOT_RENDERED }));
  const edits = [...agree(literal, kept), ...strings.edits, ...unseen];
  const outputs = [...new Set(planned.flatMap((each) => each.outputs))];
  const fix = { edits: [...edits, ...leaveAll(strings.unfollowed, IN_STRING)], outputs, isUnread };
  if (isUnread || hasProblem({ edits, outputs })) return fix;

  // A string that decides what a macro writes, as in `except=[…]`, is edited only if that keeps the meaning.
  const follows = context.followsColumns(node);
  const withStrings = follows && strings.unfollowed.length > 0 ? [[...edits, ...strings.unfollowed]] : [];
  for (const tried of [...withStrings, edits]) {
    const verified = verifyEdits(node, tried, planned, context);
    if (verified === 'unknown') return fix;
    if (verified)
      return checkContract(node, context, { edits: follows ? tried : fix.edits, outputs: verified });
  }
  const start = Math.max(0, raw.search(/\{\{(?!-?\s*config\b)/));
  const places = fix.edits.length > 0 ? fix.edits : [{ start, end: start }];
  return { edits: leaveAll(places, follows ? MACRO_DIFFERS : CHANGES_MEANING), outputs: [] };
}

/** Leads the edits of the SQL to the template's own text. `kept`: where that has an old name which must stay. */
function leadToCode(
  planned: PlannedText[],
  madeInStrings: Set<SpanEdit>,
  node: DbtNode,
  context: RenameContext,
): { edits: SpanEdit[]; kept: Span[] } {
  const { raw } = context.old.readSql(node);
  const lead = (edit: SpanEdit, { sql, findOrigins }: SqlText): SpanEdit[] =>
    findOrigins(edit).flatMap(({ start, end, isLiteral }): SpanEdit | [] => {
      if (isLiteral && raw.slice(start, end) === sql.slice(edit.start, edit.end))
        return { ...edit, start, end };
      return context.followsColumns(node) ? [] : { start, end, problem: IN_MACRO };
    });
  return {
    edits: planned.flatMap(({ text, edits }) =>
      edits.flatMap((edit) => (madeInStrings.has(edit) ? [] : lead(edit, text))),
    ),
    kept: planned.flatMap(({ text, edits, bound }) =>
      (bound ? context.listInSight(node) : [])
        .flatMap(({ from }) => findMentions(text.sql, from))
        .filter((span) => !edits.some((edit) => covers(edit, span)))
        .flatMap(text.findOrigins)
        .filter(({ isLiteral }) => isLiteral),
    ),
  };
}

/** The old names in the template's own SQL, whether or not that part is rendered. */
function listOldTokens(node: DbtNode, context: RenameContext): Span[] {
  const names = new Set(context.listInSight(node).map(({ from }) => from));
  return tokenizeTemplate(context.old.readSql(node).raw, context.old.warehouse.dialect)
    .filter(({ kind, text }) => kind !== 'string' && names.has(folded(text)))
    .map(tokenSpan);
}

function planText(
  text: SqlText,
  node: DbtNode,
  context: RenameContext,
  { isThrough, output }: CodeOptions,
): PlannedText {
  // An incremental model's own table has the columns that its query gives.
  const bound = text.query?.bind({ listColumns: context.old.listColumns }, true);
  if (!text.query || !bound) return { text, edits: [], outputs: [] };
  const takesNewName = (span: Span): boolean =>
    isThrough === true ||
    (context.followsColumns(node) && text.findOrigins(span).some(({ isLiteral }) => !isLiteral));
  const { edits, outputs } = renameReferences(text.query, bound, {
    findRename: context.findRename,
    takesNewName,
    mayBeFixed: context.mayBeFixed(node),
    output,
  });
  const isUnsure = node.parents.some((id) => context.unsure.has(id));
  const settled = context.mayBeFixed(node) ? listSettled(text, context) : [];
  const needed = edits.filter((edit) => !settled.some((span) => covers(edit, span)));
  return { text, bound, outputs, edits: isUnsure ? leaveAll(needed, UNREAD_ABOVE) : needed };
}

/**
 * The old names misread a query that the author has begun to fix. These references need no edit, since under the new
 * names they mean a column of their own SELECT.
 */
function listSettled({ query }: SqlText, { listNewColumns }: RenameContext): Span[] {
  const { references = [] } = query?.bind({ listColumns: listNewColumns }, true) ?? {};
  const isSettled = ({ binding, columns, scope }: Reference): boolean =>
    binding === 'column' &&
    (scope.clause === 'order' || scope.columns.some(({ value }) => value === columns?.[0]?.value));
  return references.filter(isSettled).flatMap((reference) => columnSpan(reference) ?? []);
}

/** Only its owner can give a contract another column. */
function checkContract(node: DbtNode, context: RenameContext, fix: CodeFix): CodeFix {
  if (!isContracted(node) || fix.outputs.every(({ from }) => context.findRename(node.id, from))) return fix;
  const tokens = tokenizeTemplate(context.old.readSql(node).raw, context.old.warehouse.dialect);
  const start = tokens.findLast(({ text }) => text === '*')?.start ?? 0;
  const problem = 'it passes the new name on, but its contract has the old one';
  return { edits: [...fix.edits, { start, end: start, problem }], outputs: [] };
}
