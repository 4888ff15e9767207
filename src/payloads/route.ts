import type { Output } from './files.js';
import { formatEntry } from './quarantine.js';
import type { Batch, RawRecord } from './records/record.js';
import type { Validator } from './validator.js';
import type { Violation } from './violations.js';

/** Unexpected field names come from the records, and must not make memory grow. */
const MAX_CAUSES = 1_000;

export interface Cause extends Omit<Violation, 'path'> {
  /** How many records have it. */
  records: number;
  firstLine: number;
}

export class Tally {
  records = 0;
  quarantined = 0;
  private readonly causes = new Map<string, Cause>();

  add(batch: Batch, refused: Map<RawRecord, Violation[]>): void {
    this.records += batch.records.length;
    this.quarantined += refused.size;
    for (const [{ line }, violations] of refused) {
      for (const [key, { field, message }] of new Map(
        violations.map((it) => [`${it.field ?? ''}\0${it.message}`, it]),
      )) {
        const cause = this.causes.get(key);
        if (cause) cause.records++;
        else if (this.causes.size < MAX_CAUSES)
          this.causes.set(key, { field, message, records: 1, firstLine: line });
      }
    }
  }

  /** The commonest first. */
  listCauses(): Cause[] {
    return [...this.causes.values()].sort((a, b) => b.records - a.records);
  }
}

/** Sends each record to one of the two outputs. The next batch waits for both, so memory stays flat. */
export async function routeRecords(
  batches: AsyncIterable<Batch>,
  validator: Validator,
  { accepted, quarantine }: { accepted?: Pick<Output, 'write'>; quarantine?: Pick<Output, 'write'> },
  onProgress?: (tally: Tally) => void,
): Promise<Tally> {
  const tally = new Tally();
  for await (const batch of batches) {
    const refused = validator.check(batch);
    const entries = (): string[] =>
      [...refused].map(([record, violations]) => formatEntry(record, violations, batch, validator.contract));
    await Promise.all([accepted?.write(joinAccepted(batch, refused)), quarantine?.write(entries().join(''))]);
    tally.add(batch, refused);
    onProgress?.(tally);
  }
  return tally;
}

/** Copies the input's own bytes, so nothing is ever written from a parsed value. */
function joinAccepted({ preamble, bytes, records }: Batch, refused: Map<RawRecord, unknown>): Buffer {
  const runs: { start: number; next: number }[] = [];
  for (const record of records) {
    if (refused.has(record)) continue;
    const run = runs.at(-1);
    if (run?.next === record.start) run.next = record.next;
    else runs.push({ start: record.start, next: record.next });
  }
  return Buffer.concat([
    ...(preamble ? [preamble] : []),
    ...runs.map(({ start, next }) => bytes.subarray(start, next)),
  ]);
}
