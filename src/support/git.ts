import { AsyncLocalStorage } from 'node:async_hooks';
import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { InputError } from './error.js';
import { createRedactor } from './redact.js';

const MAX_OUTPUT_BYTES = 2 ** 31;
const LFS_POINTER = 'version https://git-lfs.github.com/spec/';

const environment = new AsyncLocalStorage<NodeJS.ProcessEnv>();

/** Gives these variables to every git call of `work`. They stay out of `process.env`, which dbt inherits. */
export function withGitEnvironment<Result>(variables: NodeJS.ProcessEnv, work: () => Result): Result {
  return environment.run(variables, work);
}

export interface GitOptions {
  env?: NodeJS.ProcessEnv;
  input?: Buffer | string;
}

function runGit(root: string, args: string[], { env, input }: GitOptions = {}): SpawnSyncReturns<Buffer> {
  return spawnSync('git', args, {
    cwd: root,
    env: { ...process.env, GIT_TERMINAL_PROMPT: '0', ...environment.getStore(), ...env },
    input,
    maxBuffer: MAX_OUTPUT_BYTES,
  });
}

export function gitBytes(root: string, args: string[], options?: GitOptions): Buffer {
  const result = runGit(root, args, options);
  if (result.status === 0) return result.stdout;
  const redact = createRedactor(Object.entries({ ...process.env, ...environment.getStore() }));
  const cause = result.error?.message ?? redact(result.stderr.toString().trim());
  throw new InputError(
    root,
    `git ${args[0] ?? ''} failed (${cause})`,
    'Check that git 2.18 or later is installed, and that it can read this checkout and its remote.',
  );
}

export function git(root: string, args: string[], options?: GitOptions): string {
  return gitBytes(root, args, options).toString().replace(/\n$/, '');
}

/** For questions to which git answers "no" by failing. */
export function tryGit(root: string, args: string[], options?: GitOptions): string | undefined {
  const { status, stdout } = runGit(root, args, options);
  return status === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
}

/** Swaps a Git LFS pointer for its file. It stays a pointer where Git LFS cannot fetch that. */
export function resolveLfs(root: string, bytes: Buffer): Buffer {
  if (bytes.toString('latin1', 0, LFS_POINTER.length) !== LFS_POINTER) return bytes;
  try {
    return gitBytes(root, ['lfs', 'smudge'], { input: bytes, env: { GIT_LFS_SKIP_SMUDGE: '0' } });
  } catch {
    return bytes;
  }
}

/** A file as it is committed. With no commit, as it is in the index. */
export function readCommitted(root: string, commit: string, file: string): Buffer {
  return resolveLfs(root, gitBytes(root, ['cat-file', 'blob', `${commit}:./${file}`]));
}
