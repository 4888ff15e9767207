import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { MessageChannel, type MessagePort, Worker, receiveMessageOnPort } from 'node:worker_threads';
import type { ParseReply, ParseRequest, WorkerSetup } from './protocol.js';

const START_DEADLINE_MS = 60_000;

/** The parser's worker, which is waited for without an event loop. */
export class Thread {
  private readonly worker: Worker;
  private readonly port: MessagePort;
  private readonly replied = new Int32Array(new SharedArrayBuffer(4));
  private received = 0;

  constructor() {
    const { port1, port2 } = new MessageChannel();
    const { entry, wasmFile } = import.meta.url.endsWith('.ts') ? filesInSource() : filesInBundle();
    const workerData: WorkerSetup = { port: port2, replied: this.replied, wasmFile };
    this.port = port1;
    this.worker = new Worker(entry, { workerData, transferList: [port2], execArgv: [] });
    // A worker that dies never replies, which the deadline reports.
    this.worker.on('error', () => undefined).unref();
  }

  send(request: ParseRequest): void {
    this.port.postMessage(request);
  }

  /** The next reply, or nothing if it does not come in time. */
  receive(deadlineMs: number): ParseReply | undefined {
    if (this.received === 0) this.awaitStart();
    return this.next(deadlineMs);
  }

  async stop(): Promise<void> {
    this.port.close();
    await this.worker.terminate();
  }

  private awaitStart(): void {
    const reply = this.next(START_DEADLINE_MS);
    if (reply?.kind === 'ready') return;
    void this.stop();
    const cause = reply?.kind === 'crashed' ? reply.message : 'it gave no answer';
    throw new Error(`The SQL parser did not start (${cause}). Check that the dist folder is complete.`);
  }

  private next(deadlineMs: number): ParseReply | undefined {
    const until = performance.now() + deadlineMs;
    // The wake-up for an earlier reply may arrive late, so the count decides.
    while (Atomics.load(this.replied, 0) === this.received) {
      const wait = Atomics.wait(this.replied, 0, this.received, until - performance.now());
      if (wait === 'timed-out') return undefined;
    }
    this.received++;
    return receiveMessageOnPort(this.port)?.message as ParseReply | undefined;
  }
}

function filesInBundle(): { entry: URL; wasmFile: string } {
  return {
    entry: new URL('sql-worker.js', import.meta.url),
    wasmFile: fileURLToPath(new URL('sql-parser.wasm', import.meta.url)),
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
