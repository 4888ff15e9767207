import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { MessageChannel, type MessagePort, Worker, receiveMessageOnPort } from 'node:worker_threads';
import type { SqlParser } from '../lineage/sql/parser.js';
import type { Reply, Request, WorkerSetup } from './protocol.js';

const START_DEADLINE_MS = 60_000;
const PARSE_DEADLINE_MS = 10_000;

interface Thread {
  worker: Worker;
  port: MessagePort;
  replied: Int32Array;
}

/** The parser runs in a thread, so that it can be stopped. That starts on first use, and needs no closing. */
export function openSqlParser(deadlineMs = PARSE_DEADLINE_MS): SqlParser {
  let thread: Thread | undefined;
  return {
    parse(sql, dialect) {
      thread ??= start();
      thread.port.postMessage({ sql, dialect } satisfies Request);
      const reply = waitForReply(thread, deadlineMs);
      if (reply?.kind === 'parsed') return { statements: JSON.parse(reply.json) as unknown[] };
      if (reply?.kind !== 'refused') {
        void thread.worker.terminate();
        thread = undefined;
      }
      return { reason: reply ? 'its SQL could not be parsed' : 'its SQL could not be parsed in time' };
    },
  };
}

function start(): Thread {
  const { port1: port, port2 } = new MessageChannel();
  const replied = new Int32Array(new SharedArrayBuffer(4));
  const { entry, wasmFile } = import.meta.url.endsWith('.ts') ? filesInSource() : filesInBundle();
  const workerData: WorkerSetup = { port: port2, replied, wasmFile };
  const worker = new Worker(entry, { workerData, transferList: [port2], execArgv: [] });
  // A worker that dies never replies, which the deadline reports.
  worker.on('error', () => undefined).unref();
  const thread = { worker, port, replied };
  const reply = waitForReply(thread, START_DEADLINE_MS);
  if (reply?.kind === 'ready') return thread;
  void worker.terminate();
  const cause = reply?.kind === 'crashed' ? reply.message : 'it gave no answer';
  throw new Error(`The SQL parser did not start (${cause}). Check that the dist folder is complete.`);
}

function waitForReply({ port, replied }: Thread, deadlineMs: number): Reply | undefined {
  const until = performance.now() + deadlineMs;
  // The wake-up for the last reply may arrive late, so the flag decides.
  while (Atomics.exchange(replied, 0, 0) === 0) {
    if (Atomics.wait(replied, 0, 0, until - performance.now()) === 'timed-out') return undefined;
  }
  return receiveMessageOnPort(port)?.message as Reply | undefined;
}

function filesInBundle(): { entry: URL; wasmFile: string } {
  return {
    entry: new URL('sql-worker.js', import.meta.url),
    wasmFile: fileURLToPath(new URL('sql-parser.wasm.gz', import.meta.url)),
  };
}

/** A thread does not inherit the test runner's TypeScript loader, so it brings its own. */
function filesInSource(): { entry: URL; wasmFile: string } {
  const installed = createRequire(import.meta.url);
  const loader = JSON.stringify(
    pathToFileURL(installed.resolve('tsx/esm/api')).href.replace(/\.cjs$/, '.mjs'),
  );
  const worker = JSON.stringify(new URL('worker.ts', import.meta.url).href);
  const code = `(await import(${loader})).register(); await import(${worker});`;
  return {
    entry: new URL(`data:text/javascript,${encodeURIComponent(code)}`),
    wasmFile: installed.resolve('@polyglot-sql/sdk/polyglot_sql.wasm'),
  };
}
