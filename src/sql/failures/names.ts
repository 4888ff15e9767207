import { distance } from 'fastest-levenshtein';
import { quote } from '../../model/change.js';
import { unquoted } from '../../model/names.js';
import { quoteAll } from '../../model/text.js';
import { groupBy } from '../../support/maps.js';
import { foldName } from '../../warehouses/warehouse.js';
import { columnSpan, type CallValue, type Column, type Reference, type Value } from '../bind/bound.js';
import { listParts } from '../bind/expression.js';
import type { Range, Scope } from '../bind/names.js';
import { printExpression } from '../meaning/print.js';
import { UNKNOWN_NAME } from '../query.js';
import { findByWords, findFirstSpan, type CheckedQuery, type Mistake } from './mistake.js';
import { mayBeWord } from './words.js';

/** Any other function in FROM may take a bare word, such as an option's name or a model's. */
const TAKES_COLUMNS = /^(flatten|unnest|(pos)?explode|jsonb?_|generate_series|split_to_table)/;

/** Names that mean nothing, or more than one thing. */
export function checkNames(checked: CheckedQuery): Mistake[] {
  const { query, bound } = checked;
  const [repeated] = checkAliases(checked);
  if (repeated) return [repeated];
  const functions = bound.steps.filter(
    ({ kind, inputs, detail = '' }) => kind === 'other' && inputs.length === 0 && !TAKES_COLUMNS.test(detail),
  );
  const options = new Set<Value>(listParts(functions.flatMap(({ values }) => values)));
  // Tables keep their aliases through most pipe operators, and lose them in the nested queries that stand for those.
  const hasPipes = query.warehouse.dialect.pipes === true && query.sql.includes('|>');
  const mistakes = bound.references.flatMap((reference) => {
    const { binding, columns } = reference;
    const isFine =
      binding === 'candidates' || (binding === 'column' && !query.warehouse.dialect.refuses?.otherCase);
    if (isFine || bound.unchecked.has(reference) || mayBeWord(reference, query.warehouse.dialect)) return [];
    if (binding === 'missing') {
      const mayBeKept = hasPipes && (reference.written.parts.length > 1 || isTableName(reference));
      return mayBeKept || (options.has(reference) && reference.part === 0)
        ? []
        : describeMissing(reference, checked);
    }
    return (
      (columns &&
        (binding === 'ambiguous' ? describeAmbiguous : describeOtherCase)(reference, columns, checked)) ??
      []
    );
  });
  // A mistyped name is handed on as it is, so the right one is missing further down.
  const meant = new Set<string | undefined>();
  const own = mistakes.filter(
    ({ subject, nearest }) => !meant.has(subject) && meant.add(nearest?.toLowerCase()),
  );
  return [...own, ...checkTables(checked), ...checkOutputs(checked)];
}

/** A name as it stands in the SQL, less its quotes. */
function spell({ written }: Reference, part: number, { query }: CheckedQuery): string {
  const span = written.spans[part];
  return span ? unquoted(query.sql.slice(span.start, span.end)) : (written.parts[part] ?? '');
}

function listScopes(scope: Scope | undefined): Scope[] {
  return scope ? [scope, ...listScopes(scope.outer)] : [];
}

function nameRange({ table, title }: Range, { nameTable }: CheckedQuery): string {
  return table === undefined ? title : nameTable(table);
}

export function findNearest(word: string, names: string[]): string | undefined {
  const scored = names.map((name) => ({ name, edits: distance(word, name.toLowerCase()) }));
  const isNear = ({ name, edits }: (typeof scored)[number]): boolean =>
    edits > 0 &&
    (edits <= (word.length < 5 ? 1 : Math.max(2, word.length / 4)) ||
      `_${name.toLowerCase()}_`.includes(`_${word}_`) ||
      isSwapped(word, name));
  return scored.filter(isNear).sort((a, b) => a.edits - b.edits)[0]?.name;
}

function isSwapped(word: string, name: string): boolean {
  return word.length === name.length && [...word].sort().join() === [...name.toLowerCase()].sort().join();
}

/** Whether what is missing stands before a column's name, or before a `*`. */
function isTableName({ written, part, guesses }: Reference): boolean {
  return part === 0 && (written.parts.length > 1 || guesses?.[0]?.kind === 'row');
}

function describeMissing(reference: Reference, checked: CheckedQuery): Mistake {
  const { written, part, scope } = reference;
  const [subject = '', text] = [written.parts[part], spell(reference, part, checked)];
  const inSight = listScopes(scope).flatMap(({ ranges }) => ranges);
  const span = columnSpan(reference);
  if (isTableName(reference)) {
    const names = inSight.map(({ name }) => name);
    const hint = names.length > 0 ? ` The tables here are called ${quoteAll(names)}.` : '';
    return {
      kind: 'unknown-table',
      subject,
      span,
      message: `No table here is called ${quote(text)}.${hint}`,
    };
  }
  const owners =
    part > 0
      ? inSight.filter(({ name }) => name === written.parts[part - 1]).slice(0, 1)
      : (listScopes(scope).find(({ isLambda }) => !isLambda)?.ranges ?? []);
  const columns = part > 0 ? (owners[0]?.columns ?? []) : listScopes(scope).flatMap((each) => each.columns);
  const tables = [...new Set(owners.map((range) => nameRange(range, checked)))];
  const message =
    tables.length === 1
      ? `${quoteAll(tables)} has no column ${quote(text)}.`
      : tables.length > 1 && tables.length < 5
        ? `None of ${quoteAll(tables)} has a column ${quote(text)}.`
        : `There is no column ${quote(text)} here.`;
  const isAlias =
    part === 0 &&
    checked.bound.selects.some(
      ({ stages, columns }) =>
        stages === scope.stages &&
        columns.some(
          ({ name, value }) =>
            name === subject && !listParts([value]).includes(reference) && value.kind !== 'reference',
        ),
    );
  if (isAlias)
    return {
      kind: 'unknown-column',
      subject,
      span,
      message: `${message} This warehouse cannot use the alias of that name here.`,
    };
  const other =
    part > 0 ? inSight.find(({ columns }) => columns.some(({ name }) => name === subject)) : undefined;
  if (other) return { kind: 'unknown-column', subject, span, message, elsewhere: `${other.name}.${text}` };
  const nearest = findNearest(
    subject,
    columns.flatMap(({ name, written = name }) => written ?? []),
  );
  return { kind: 'unknown-column', subject, span, message, nearest };
}

/** Whether the warehouse is sure to take these for one name. In quotes, another letter case may make another. */
function areSpeltAlike(columns: Column[]): boolean {
  return new Set(columns.map(({ name, spelling = name }) => spelling)).size === 1;
}

function describeAmbiguous(
  reference: Reference,
  columns: Column[],
  checked: CheckedQuery,
): Mistake | undefined {
  const { written, part, scope } = reference;
  const subject = written.parts[part] ?? '';
  // Some warehouses take an output's name where the input's is ambiguous, and some take one column twice as once.
  const isOutput = part === 0 && scope.clause !== 'select' && (scope.aliases?.(subject).length ?? 0) > 0;
  const { allowsAmbiguity, prefersShared } = checked.query.warehouse.dialect;
  if (isOutput || allowsAmbiguity || (prefersShared && columns.some(({ isShared }) => isShared)))
    return undefined;
  if (reference.target.kind !== 'either' || !areSpeltAlike(columns)) return undefined;
  const text = spell(reference, part, checked);
  const owners = listScopes(scope)
    .flatMap(({ ranges }) => ranges)
    .filter((range) => range.columns.some((column) => columns.some(({ value }) => value === column.value)));
  const [first] = owners;
  const tables = owners.map((range) => nameRange(range, checked));
  const names = new Set(tables).size < tables.length ? owners.map(({ name }) => name) : tables;
  const message =
    first && owners.length > 1
      ? `${quote(text)} is ambiguous: ${quoteAll(names)} each have it. Say whose it is, as in ${quote(`${first.name}.${text}`)}.`
      : `${quote(text)} is ambiguous: ${first ? quote(nameRange(first, checked)) : 'its table'} has more than one column of that name.`;
  return { kind: 'ambiguous-column', subject, span: columnSpan(reference), message };
}

function describeOtherCase(
  reference: Reference,
  [column]: Column[],
  checked: CheckedQuery,
): Mistake | undefined {
  const { sql, warehouse } = checked.query;
  const [span, text] = [columnSpan(reference), spell(reference, reference.part, checked)];
  if (!span || column?.spelling === undefined || text.toLowerCase() !== column.name) return undefined;
  if (foldName(text, sql[span.start] === '"', warehouse) === column.spelling) return undefined;
  const message = `There is no column ${quote(sql.slice(span.start, span.end))}, since quotes keep a name's letter case. Did you mean ${quote(column.spelling)}?`;
  return { kind: 'unknown-column', subject: column.name, span, message };
}

/** A bare name may be any table of the default schema, so it takes more to call it a mistake. */
function checkTables({ query, isNoTable }: CheckedQuery): Mistake[] {
  const { refuses } = query.warehouse.dialect;
  return query.strayTables.flatMap(({ name, span, within, later }): Mistake | [] => {
    if (name.includes(UNKNOWN_NAME) || (within && !within.isUsed && !refuses?.unusedCtes)) return [];
    const mistake = (message: string): Mistake => ({ kind: 'unknown-table', subject: name, span, message });
    if (later)
      return refuses?.laterCtes
        ? mistake(`The CTE ${quote(name)} is read before it is defined. Move it above this one.`)
        : [];
    const [message, nearest] = [`No CTE is called ${quote(name)}.`, findNearest(name, query.unreadCtes)];
    if (nearest) return mistake(`${message} Did you mean ${quote(nearest)}, which nothing reads?`);
    return isNoTable?.(name) ? mistake(message) : [];
  });
}

function checkAliases({ query, bound }: CheckedQuery): Mistake[] {
  const selects = query.warehouse.dialect.refuses?.repeatedAliases ? bound.selects : [];
  return selects.flatMap((select) => {
    const sources = bound.unchecked.has(select) ? [] : select.plan.from.map(({ source }) => source);
    // Two tables of one name may stand side by side, if they are in different schemas.
    const groups = groupBy(sources, (source) => {
      const { alias, aliasSpan: span } = source;
      if (!span || alias?.includes(UNKNOWN_NAME)) return undefined;
      if (source.kind === 'table' && source.parts.at(-1) === alias) return source.parts.join('.');
      return query.sql[span.start] === '"' ? query.sql.slice(span.start, span.end) : alias;
    });
    return [...groups.values()].flatMap(([, second]): Mistake | [] => {
      const subject = second?.alias ?? '';
      const message = `Two tables here are called ${quote(subject)}. Give one another alias.`;
      return second ? { kind: 'syntax', subject, span: second.aliasSpan, message } : [];
    });
  });
}

function checkOutputs({ query, bound, isStored }: CheckedQuery): Mistake[] {
  const { numbersDuplicates, qualifiesOutputs, refuses } = query.warehouse.dialect;
  if (!isStored || numbersDuplicates || qualifiesOutputs) return [];
  const unnamed = bound.columns.filter(
    ({ name, unknown }) => refuses?.unnamedColumns && name === undefined && !unknown,
  );
  const computed = unnamed
    .map(({ value }) => value)
    .find((value): value is CallValue => value.kind === 'call');
  if (computed && !query.sql.includes(UNKNOWN_NAME)) {
    const subject = printExpression(computed.written);
    const message = `${quote(subject)} needs an alias, since each column of a table must have a name.`;
    return [
      { kind: 'syntax', subject, span: findFirstSpan([computed]) ?? findByWords(computed, query), message },
    ];
  }
  const named = groupBy(bound.columns, ({ name, unknown }) => (unknown ? undefined : name));
  return [...named].flatMap(([subject, columns]): Mistake | [] => {
    if (columns.length < 2 || !areSpeltAlike(columns)) return [];
    const message = `It gives ${columns.length} columns called ${quote(columns[0]?.written ?? subject)}, and a table can have only one.`;
    const placed = columns.filter(({ span }) => span);
    const own = bound.selects.findLast((select) => select.columns.some((it) => columns.includes(it)));
    const items = own?.plan.items.filter(({ name }) => name === subject) ?? [];
    const { span } = items.findLast((item) => item.span) ?? placed.at(-1) ?? {};
    return { kind: 'repeated-column', subject, span, message };
  });
}
