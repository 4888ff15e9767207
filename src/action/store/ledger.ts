import * as z from 'zod';
import { EMPTY_LEDGER, ledgerSchema, type Ledger } from '../../gate/ledger.js';
import type { Api } from '../../github/api.js';
import { listArtifacts } from '../../github/artifacts.js';
import type { Upload } from '../../github/upload.js';
import { loadJson, saveJson } from './json-artifact.js';

const LEDGER_FILE = 'ledger.json';
const savedLedger = ledgerSchema.extend({ formatVersion: z.literal(1) });

function ledgerName(gate: string, pull: number): string {
  return `${gate}-ledger-${pull}`;
}

/** The newest that can be read. A fork could upload one with any times it liked, so its runs are passed over. */
export async function loadLedger(api: Api, gate: string, pull: number): Promise<Ledger> {
  for (const artifact of await listArtifacts(api, ledgerName(gate, pull))) {
    if (!artifact.isOwn) continue;
    const parsed = savedLedger.safeParse(await loadJson(api, artifact, LEDGER_FILE));
    if (parsed.success) return parsed.data;
  }
  return EMPTY_LEDGER;
}

export function saveLedger(upload: Upload, gate: string, pull: number, ledger: Ledger): Promise<void> {
  return saveJson(upload, ledgerName(gate, pull), LEDGER_FILE, { ...ledger, formatVersion: 1 });
}
