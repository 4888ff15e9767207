import fs from 'node:fs';
import { receiveMessageOnPort, workerData } from 'node:worker_threads';
import { type Dialect, init, parse } from '@polyglot-sql/sdk/manual';
import { asList } from '../../support/json.js';
import { warehouseNamed } from '../../warehouses/find.js';
import { findOmissions } from './omissions.js';
import type { ParseReply, ParseRequest, WorkerSetup } from './protocol.js';
import { restoreSpans } from './spans.js';
import { listSpellings } from './spellings.js';

const { port, replied, wasmFile } = workerData as WorkerSetup;

function reply(message: ParseReply): void {
  port.postMessage(message);
  Atomics.add(replied, 0, 1);
  Atomics.notify(replied, 0);
}

function answer({ sql, warehouse }: ParseRequest): ParseReply {
  const { dialect } = warehouseNamed(warehouse);
  for (const spelling of listSpellings(sql.replace(/^\uFEFF/, ' '), dialect)) {
    const { success, ast, error } = parse(spelling.text, dialect.name as Dialect);
    // The SDK catches a trap, and words it like this.
    if (error?.startsWith('WASM ')) return { kind: 'crashed', message: error };
    if (!success) continue;
    restoreSpans(ast, spelling, sql);
    const omissions = findOmissions(spelling.code, asList(ast)[0]);
    return { kind: 'parsed', json: JSON.stringify(ast), omissions };
  }
  return { kind: 'refused' };
}

function attempt(request: ParseRequest): ParseReply {
  try {
    return answer(request);
  } catch (error) {
    return { kind: 'crashed', message: String(error) };
  }
}

function answerAll(first: ParseRequest): void {
  const pending = [first];
  while (pending.length > 0) {
    for (let next; (next = receiveMessageOnPort(port));) pending.push(next.message as ParseRequest);
    const urgent = pending.findIndex(({ isUrgent }) => isUrgent);
    for (const request of pending.splice(Math.max(0, urgent), 1))
      reply({ ...attempt(request), isUrgent: request.isUrgent });
  }
}

try {
  // The SDK passes anything but an address straight to WebAssembly.instantiate.
  await init({ wasmUrl: fs.readFileSync(wasmFile) as unknown as URL });
  port.on('message', answerAll);
  reply({ kind: 'ready' });
} catch (error) {
  reply({ kind: 'crashed', message: String(error) });
}
