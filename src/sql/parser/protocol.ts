import type { MessagePort } from 'node:worker_threads';
import type { Omissions } from './omissions.js';

export interface WorkerSetup {
  port: MessagePort;
  /** How many replies the worker has put on the port. */
  replied: Int32Array;
  wasmFile: string;
}

export interface ParseRequest {
  sql: string;
  warehouse: string;
  /** It is waited for, and goes before those that were sent ahead of need. Its reply says so too. */
  isUrgent?: boolean;
}

export type ParseReply = Pick<ParseRequest, 'isUrgent'> &
  (
    | { kind: 'ready' }
    | { kind: 'parsed'; json: string; omissions: Omissions }
    | { kind: 'refused' }
    /** The WebAssembly instance cannot be trusted again. */
    | { kind: 'crashed'; message: string }
  );
