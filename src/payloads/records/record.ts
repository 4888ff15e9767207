/** One record as it came. */
export interface RawRecord {
  /** Without its line end. */
  text: string;
  /** The line on which it starts. */
  line: number;
  /** If not, `text` has lost something. */
  isUtf8: boolean;
  /** Its bytes are `start` to `end` of its batch's, and its line end reaches to `next`. */
  start: number;
  end: number;
  next: number;
}

/** The records that one read of the input completed. */
export interface Batch {
  layout: Layout;
  /** What stands before the input's first record: a byte order mark and a header. Only the first batch has it. */
  preamble?: Buffer;
  bytes: Buffer;
  records: RawRecord[];
}

/** How records are written: as JSON lines, or as the rows under one CSV header. */
export interface Layout {
  header?: string;
  /** For records that may span lines. See `findRowEnd`. */
  delimiter?: string;
  /** If so, an empty line is how a null is written. */
  hasOneColumn?: boolean;
  /** The record's value, or an `UnreadableRecord`. */
  parse(text: string): unknown;
}

export class UnreadableRecord {
  constructor(readonly message: string) {}
}

/** The parser's own message is not passed on, because it quotes the record. */
const NOT_JSON = new UnreadableRecord('is cut off, or is not JSON');

export const JSON_LINES: Layout = {
  parse(text) {
    try {
      return JSON.parse(text) as unknown;
    } catch {
      return NOT_JSON;
    }
  },
};
