import { findOrigin, type Slice, type Span } from '../../model/location.js';
import type { Dialect } from '../../warehouses/dialect.js';
import { tokenize, type Token } from '../tokens.js';

/** Replaces the tokens from `start` up to `end`. Its text may hold what `Code.copy` gives. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** A query's tokens without comments, with its brackets matched. */
export class Code {
  readonly tokens: Token[];
  /** With spaces in place of its comments. */
  readonly sql: string;
  private readonly words: string[];
  private readonly partners = new Map<number, number>();

  constructor(
    sql: string,
    private readonly dialect: Dialect,
    /** Leads a span of this code back to the SQL before any edit. */
    readonly toWritten = (span: Span): Span => ({ start: span.start, end: span.end }),
  ) {
    const tokens = tokenize(sql, dialect);
    this.sql = '';
    for (const { kind, start, text } of tokens)
      if (kind === 'comment') this.sql += sql.slice(this.sql.length, start) + ' '.repeat(text.length);
    this.sql += sql.slice(this.sql.length);
    this.tokens = tokens.filter(({ kind }) => kind !== 'comment');
    this.words = this.tokens.map(({ text }) => text.toLowerCase());
    const open: number[] = [];
    for (const [index, word] of this.words.entries()) {
      if (word === '(' || word === '[' || word === '{') open.push(index);
      const opener = word === ')' || word === ']' || word === '}' ? open.pop() : undefined;
      if (opener !== undefined) this.partners.set(opener, index).set(index, opener);
    }
  }

  /** In lower case. Empty outside the query. */
  word(index: number): string {
    return this.words[index] ?? '';
  }

  /** Whether these words stand here in a row. What follows a dot is a name, and no keyword. */
  has(index: number, phrase: string): boolean {
    return (
      // Nearly always the first word differs, and then nothing need be split.
      phrase.startsWith(this.word(index)) &&
      this.word(index - 1) !== '.' &&
      phrase.split(' ').every((word, at) => this.word(index + at) === word)
    );
  }

  isName(index: number): boolean {
    const kind = this.tokens[index]?.kind;
    return kind === 'word' || kind === 'quoted';
  }

  /** The bracket that matches this one. */
  partner(index: number): number | undefined {
    return this.partners.get(index);
  }

  /** Each position from `start`, leaving out what is inside brackets, until the enclosing bracket or the query ends. */
  *level(start: number, end = this.words.length): Generator<number> {
    for (let index = start; index < end && this.word(index) !== ';'; index++) {
      const partner = this.partner(index) ?? index;
      if (partner < index) return;
      yield index;
      if (partner > index) yield (index = partner);
    }
  }

  /** The ranges between the separators that stand outside brackets. */
  split(start: number, end: number, separator = ','): [start: number, end: number][] {
    const cuts = [...this.level(start, end)].filter((index) => this.has(index, separator));
    const length = separator.split(' ').length;
    return [start, ...cuts.map((cut) => cut + length)].map((from, index) => [from, cuts[index] ?? end]);
  }

  /** As written. Empty outside the query. */
  text(index: number): string {
    return this.tokens[index]?.text ?? '';
  }

  /** Stands for these tokens in an edit's text, so that they keep their origin wherever it puts them. */
  copy(start: number, end = start + 1): string {
    return start < end ? `\0${start} ${end}\0` : '';
  }

  /** The edits are in order, and do not overlap. */
  edited(edits: Edit[]): Code {
    const slices: Slice[] = [];
    let sql = '';
    const add = (start: number, end: number, invented?: string): void => {
      const from = this.tokens[start]?.start ?? this.sql.length;
      const to = (this.tokens[end - 1]?.start ?? 0) + this.text(end - 1).length;
      slices.push({ at: sql.length, origin: { start: from, end: to, isLiteral: invented === undefined } });
      sql += invented ?? this.sql.slice(from, to);
    };
    for (const [index, { start, end, text }] of edits.entries()) {
      add(edits[index - 1]?.end ?? 0, start);
      for (const [, from, to, invented] of ` ${text} `.matchAll(/\0(\d+) (\d+)\0|([^\0]+)/g)) {
        if (invented) add(start, end, invented);
        else add(Number(from), Number(to));
      }
    }
    add(edits.at(-1)?.end ?? 0, this.tokens.length);
    return new Code(sql, this.dialect, (span) => this.toWritten(findOrigin(slices, span) ?? span));
  }
}
