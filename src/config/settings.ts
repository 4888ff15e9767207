import { InputError } from '../support/error.js';
import { readCodeowners, type Codeowners } from '../owners/codeowners.js';
import { defaultConfig, parseConfig, type Config } from './config.js';

export const CONFIG_FILE = '.github/contract-gate.yml';

type ReadFile = (file: string) => string | undefined;

/** What the repository says about how it is gated. */
export interface Settings {
  config: Config;
  codeowners: Codeowners;
  notes: string[];
}

export function configFiles(given?: string): string[] {
  return given ? [given] : [CONFIG_FILE, CONFIG_FILE.replace(/yml$/, 'yaml')];
}

/** Reads one side, where a damaged config is an error. */
export function readSettings(read: ReadFile, given?: string): Settings {
  const found = findConfig(read, given);
  if (given && !found) throw missing(given);
  const codeowners = readCodeowners(read);
  const config = found ? parseConfig(found.text, found.file) : defaultConfig();
  return { config, codeowners, notes: codeowners.notes };
}

/** Reads the base, where a damaged config must not block the pull request that fixes it. */
export function readBaseSettings(read: ReadFile, given?: string): Settings {
  const codeowners = readCodeowners(read);
  const found = findConfig(read, given);
  try {
    const config = found ? parseConfig(found.text, found.file) : defaultConfig();
    return { config, codeowners, notes: codeowners.notes };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const note = `The config on the base branch is damaged, so the defaults apply until it is mended. ${error.message}`;
    return { config: defaultConfig(), codeowners, notes: [note, ...codeowners.notes] };
  }
}

/** Refuses a config that the pull request damages, and notes a sound change to it. */
export function reviewConfigChange(readBase: ReadFile, readHead: ReadFile, given?: string): string[] {
  const [base, head] = [findConfig(readBase, given), findConfig(readHead, given)];
  const file = (head ?? base)?.file;
  if (given && file === undefined) throw missing(given);
  if (base?.text.replaceAll('\r', '') === head?.text.replaceAll('\r', '')) return [];
  if (head) parseConfig(head.text, head.file);
  return [`This pull request changes \`${file ?? ''}\`. That takes effect once it is merged.`];
}

function findConfig(read: ReadFile, given?: string): { file: string; text: string } | undefined {
  for (const file of configFiles(given)) {
    const text = read(file);
    if (text !== undefined) return { file, text };
  }
  return undefined;
}

function missing(file: string): InputError {
  return new InputError(file, 'there is no such config file', 'Correct the path, or leave the setting out.');
}
