import { agree, writeLike, type Rename, type SpanEdit } from '../../model/edit.js';
import type { Span } from '../../model/location.js';
import { folded } from '../../model/names.js';
import { addTo, groupBy, once } from '../../support/maps.js';
import { columnSpan, type BoundQuery, type Reference, type Value } from '../bind/bound.js';
import { listParts } from '../bind/expression.js';
import type { Item, Name } from '../plan/plan.js';
import type { Query } from '../query.js';
import { tokenize, type Token } from '../tokens.js';
import { Carriers, type RenameFinder } from './carriers.js';
import { findEdge, tokenSpan, writeKeyword } from './layout.js';
import { Qualifier } from './qualify.js';

export interface RenameOptions {
  findRename: RenameFinder;
  /** Whether a select item that is only this name takes the new one. If not, it keeps its own, as an alias. */
  takesNewName?: (span: Span) => boolean;
  /** Somebody has begun to edit it, so a new name in it may be the renamed column already. */
  mayBeFixed?: boolean;
  /** One of the query's own outputs, to be renamed. */
  output?: Rename;
}

export interface QueryEdits {
  edits: SpanEdit[];
  /** Its outputs that take a new name. */
  outputs: Rename[];
}

const UNSURE = "it is not known which table's column this is";
const ONE_SIDE = 'only one side of this `using` has the new name, so write the join with `on`';

/** The edits of a query's SQL after which each name means what it did. The query is bound to the old names. */
export function renameReferences(query: Query, bound: BoundQuery, options: RenameOptions): QueryEdits {
  const renamer = new Renamer(query, bound, options);
  return {
    edits: agree([...renamer.editOutput(), ...renamer.editReferences()]),
    outputs: bound.columns.flatMap((column) => renamer.carriers.forColumn(column) ?? []),
  };
}

class Renamer {
  readonly carriers: Carriers;
  private readonly qualifier: Qualifier;
  private readonly tokens = once(() =>
    tokenize(this.query.sql, this.query.warehouse.dialect).filter(({ kind }) => kind !== 'comment'),
  );
  /** USING makes two references of one name. */
  private readonly references = new Map<Name, Reference[]>();
  /** The select items that are called after a reference, having no alias. */
  private readonly unaliased = new Map<Name, { item: Item; value: Value }>();

  constructor(
    private readonly query: Query,
    private readonly bound: BoundQuery,
    private readonly options: RenameOptions,
  ) {
    this.carriers = new Carriers(options.findRename);
    this.qualifier = new Qualifier(query, bound, this.carriers, this.tokens);
    for (const reference of bound.references) addTo(this.references, reference.written, reference);
    for (const { plan, columns } of bound.selects) {
      const byName = groupBy(columns, ({ name }) => name);
      for (const item of plan.items) {
        const replaced = item.expression.kind === 'star' ? item.expression.replace : [];
        for (const [name] of replaced)
          for (const { value } of byName.get(name.parts.join('.')) ?? [])
            this.carriers.add(value, () => this.findRename(name));
        const name = findNamer(item);
        const value = name && byName.get(item.name ?? '')?.find((it) => it.span === item.span)?.value;
        if (!name || !value) continue;
        this.unaliased.set(name, { item, value });
        this.carriers.add(value, () => {
          const [rename, span] = [this.findRename(name), name.spans.at(-1)];
          const isFree = rename && !byName.has(rename.to.toLowerCase());
          return isFree && span && options.takesNewName?.(span) ? rename : undefined;
        });
      }
    }
  }

  editOutput(): SpanEdit[] {
    const { output } = this.options;
    const span = this.bound.columns.find(({ name }) => name === output?.from)?.span;
    const column = span && this.bound.items.find((it) => it.span === span);
    if (!output || !span || !column) return [];
    this.carriers.add(column.value, () => output);
    const old = this.read(span);
    const [bare] = [...this.unaliased].find(([, { item }]) => item.span === span) ?? [];
    const name = writeLike(old, output);
    if (!bare) return [{ ...span, text: name }];
    const end = this.findLastBracket(bare, span);
    return [{ ...end, text: `${this.read(end)} ${writeKeyword('as', this.tokens(), span.start)} ${name}` }];
  }

  editReferences(): SpanEdit[] {
    return [...this.references].flatMap(([name, references]): SpanEdit[] => {
      const [first] = references;
      const span = first && columnSpan(first);
      if (!first || !span) return [];
      const [old, rename] = [this.read(span), this.findRename(name)];
      const isKey = first.scope.clause === 'from' && references.some(({ scope }) => scope !== first.scope);
      if (!rename) {
        const qualifier = isKey || this.options.mayBeFixed ? '' : this.qualifier.forNamesake(first);
        return qualifier ? [{ ...span, text: qualifier + old }] : [];
      }
      if (!references.every((it) => this.carriers.forReference(it)))
        return [{ ...span, problem: isKey ? ONE_SIDE : UNSURE }];
      if (folded(old) !== rename.from || references.some(({ target }) => this.carriers.isUnsure(target)))
        return [{ ...span, problem: UNSURE }];
      const text = (isKey ? '' : this.qualifier.forRenamed(first, rename)) + writeLike(old, rename);
      const end = this.findAliasPlace(first, span);
      const alias = ` ${writeKeyword('as', this.tokens(), span.start)} ${old}`;
      if (!end || end.start === span.start) return [{ ...span, text: end ? text + alias : text }];
      return [
        { ...span, text },
        { ...end, text: this.read(end) + alias },
      ];
    });
  }

  private findRename(name: Name): Rename | undefined {
    return this.references
      .get(name)
      ?.map((reference) => this.carriers.forReference(reference))
      .find(Boolean);
  }

  /** The last token of a select item or a struct's field that needs an alias to keep its name. */
  private findAliasPlace(reference: Reference, span: Span): Span | undefined {
    const { written, part } = reference;
    const { item, value } = this.unaliased.get(written) ?? {};
    if (part < written.parts.length - 1) return undefined;
    if (!item || !value) return this.isStructField(reference, span) ? span : undefined;
    if (this.carriers.forColumn({ name: item.name, value }) || this.unnamed().has(value)) return undefined;
    if (item.span) return this.findLastBracket(written, span);
    const tokens = this.tokens();
    const last = tokens[findItemEnd(tokens, this.findToken(span))];
    return last && tokenSpan(last);
  }

  /** Of those round a select item that is only this name, as in `distinct(amount)`. With none, the name's own span. */
  private findLastBracket({ spans: [first] }: Name, span: Span): Span {
    const tokens = this.tokens();
    const [start, end] = [this.findToken(first ?? span), this.findToken(span)];
    let pairs = 0;
    while (tokens[start - pairs - 1]?.text === '(' && tokens[end + pairs + 1]?.text === ')') pairs++;
    const last = pairs > 0 ? tokens[end + pairs] : undefined;
    return last ? tokenSpan(last) : span;
  }

  private isStructField(reference: Reference, span: Span): boolean {
    const isField = (row: Value): boolean =>
      row.kind === 'row' &&
      row.columns.some(({ name, value }) => value === reference && name === reference.written.parts.at(-1));
    return /^[,)]$/.test(this.tokens()[this.findToken(span) + 1]?.text ?? '') && this.parts().some(isField);
  }

  private readonly parts = once(() =>
    listParts([
      ...this.bound.steps.flatMap(({ values }) => values),
      ...this.bound.selects.flatMap(({ computed }) => [...computed]),
    ]),
  );

  /** Nothing reads the name of the one column in `x in (select …)`. */
  private readonly unnamed = once(() => {
    // Postgres calls a select item that is a subquery after its column.
    const isItem = (part: Value): boolean => this.bound.selects.some(({ computed }) => computed.has(part));
    const relations = this.parts().flatMap((part) =>
      part.kind === 'subquery' && !isItem(part) ? part.relation : [],
    );
    const selects = this.bound.selects.filter(
      ({ plan, columns: [first] }) =>
        !plan.detail &&
        plan.sort.keys.length === 0 &&
        relations.some((it) => it.columns[0]?.value === first?.value),
    );
    return new Set(selects.flatMap(({ columns }) => columns.map(({ value }) => value)));
  });

  private findToken({ start }: Span): number {
    return this.tokens().findIndex((token) => token.start === start);
  }

  private read({ start, end }: Span): string {
    return this.query.sql.slice(start, end);
  }
}

/** The name after which an item with no alias is called. Some warehouses look through a cast for it. */
function findNamer({ expression, name, span }: Item): Name | undefined {
  let inner: Item['expression'] | undefined = expression;
  while (!span && inner?.kind === 'call') [inner] = inner.args;
  const isNamer =
    inner?.kind === 'name' &&
    inner.parts.at(-1) === name &&
    (!span || inner.spans.at(-1)?.start === span.start);
  return isNamer ? (inner as Name) : undefined;
}

/** The last token of the select item that this one is in, short of any brackets that also hold a comma. */
function findItemEnd(tokens: Token[], index: number): number {
  const end = findEdge(tokens, index, 1, /^(,|from)$/i);
  return /^[)\]]$/.test(tokens[end + 1]?.text ?? '') ? findItemEnd(tokens, end + 1) : end;
}
