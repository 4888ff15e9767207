import type { Token } from '../tokens.js';

/** Replaces the tokens from `start` up to `end`. Where the two are equal, it inserts. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** A query's tokens without comments, with its brackets matched. */
export class Code {
  readonly tokens: Token[];
  private readonly words: string[];
  private readonly partners = new Map<number, number>();

  constructor(tokens: Token[]) {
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
      this.word(index - 1) !== '.' && phrase.split(' ').every((word, at) => this.word(index + at) === word)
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

  /** Tokens that touched still do, since `>=` is two of them. */
  text(start = 0, end = this.words.length): string {
    let text = '';
    let last: number | undefined;
    for (const token of this.tokens.slice(start, end)) {
      text += (last !== undefined && token.start > last ? ' ' : '') + token.text;
      last = token.start + token.text.length;
    }
    return text;
  }

  /** The edits are in order, and do not overlap. */
  edited(edits: Edit[]): string {
    const parts = edits.flatMap(({ start, text }, index) => [this.text(edits[index - 1]?.end, start), text]);
    return [...parts, this.text(edits.at(-1)?.end)].join(' ');
  }
}
