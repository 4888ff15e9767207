import type { Unreadable } from '../query.js';

/** Turns SQL into the parser's tree of each statement. It answers in bounded time, and bad SQL is no exception. */
export interface SqlParser {
  parse(sql: string, dialect: string): { statements: unknown[] } | Unreadable;
  /** A hint that this will be asked for, so that it can be parsed meanwhile. */
  anticipate(sql: string, dialect: string): void;
  /** A hint that something will be asked for, so that the parser can load meanwhile. */
  start(): void;
  close(): Promise<void>;
}
