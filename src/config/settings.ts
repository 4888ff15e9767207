import { InputError } from '../support/error.js';
import { readCodeowners, type Codeowners } from '../owners/codeowners.js';
import { defaultConfig, parseConfig, parseValidPart, type Config } from './config.js';

export const CONFIG_FILE = '.github/contract-gate.yml';

const IGNORED = 'A setting on the base branch is wrong, and is ignored until it is fixed.';
const UNTIL_FIXED =
  'Merge a pull request that fixes it, then update this branch. Until then, others need an `/override`.';

type ReadFile = (file: string) => string | undefined;

/** What the repository says about how it is gated. */
export interface Settings {
  config: Config;
  codeowners: Codeowners;
  notes: string[];
  /** Whether anything in the base's config is wrong. */
  isDamaged?: boolean;
  /** Set where no setting in it can be read. Only a pull request that fixes it can then be judged. */
  unreadable?: InputError;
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
  const { file, text } = findConfig(read, given) ?? { file: CONFIG_FILE, text: '' };
  try {
    const { config, errors } = parseValidPart(text, file);
    const notes = errors.map(({ message }) => `${IGNORED} ${message}`);
    return { config, codeowners, notes: [...notes, ...codeowners.notes], isDamaged: errors.length > 0 };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const problem = `no setting in it can be read on the base branch, because of this: ${error.problem}`;
    const unreadable = new InputError(file, problem, `${error.nextStep} ${UNTIL_FIXED}`, error.line);
    return { config: defaultConfig(), codeowners, notes: codeowners.notes, isDamaged: true, unreadable };
  }
}

/**
 * The config by which a pull request is judged: the base's. A pull request that changes it must leave it valid, and
 * one that leaves an unreadable config as it is cannot be judged.
 */
export function reviewConfigChange(
  { config, isDamaged, unreadable }: Settings,
  readBase: ReadFile,
  readHead: ReadFile,
  given?: string,
): { config: Config; notes: string[]; fixesConfig?: boolean } {
  const [base, head] = [findConfig(readBase, given), findConfig(readHead, given)];
  const file = (head ?? base)?.file;
  if (given && file === undefined) throw missing(given);
  if (base?.text.replaceAll('\r', '') === head?.text.replaceAll('\r', '')) {
    if (unreadable) throw unreadable;
    return { config, notes: [] };
  }
  const next = head ? parseConfig(head.text, head.file) : defaultConfig();
  const notes = [`This pull request changes \`${file ?? ''}\`. That takes effect once it is merged.`];
  if (!isDamaged) return { config, notes };
  if (unreadable) notes.push('The config on the base branch cannot be read, so the defaults apply here.');
  // The damage may have cost the base some of its contracts, and more of them can only find more changes.
  const regained = next.contracts.filter(({ files }) => !config.contracts.some((it) => it.files === files));
  return { config: { ...config, contracts: [...config.contracts, ...regained] }, notes, fixesConfig: true };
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
