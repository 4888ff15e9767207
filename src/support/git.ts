import { spawnSync } from 'node:child_process';
import { InputError } from './error.js';

const MAX_OUTPUT_BYTES = 2 ** 31;

export function gitBytes(root: string, args: string[], env: NodeJS.ProcessEnv = {}): Buffer {
  // In a container job the workspace belongs to another user, and git would refuse it.
  const workspace = process.env.GITHUB_WORKSPACE;
  const trust = workspace ? ['-c', `safe.directory=${workspace}`] : [];
  const result = spawnSync('git', [...trust, ...args], {
    cwd: root,
    env: { ...process.env, GIT_TERMINAL_PROMPT: '0', ...env },
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  if (result.status === 0) return result.stdout;
  const cause = result.error?.message ?? result.stderr.toString().trim();
  throw new InputError(
    root,
    `git ${args[0] ?? ''} failed (${cause})`,
    'Check that git is installed and that this is a git checkout.',
  );
}

export function git(root: string, args: string[], env?: NodeJS.ProcessEnv): string {
  return gitBytes(root, args, env).toString().replace(/\n$/, '');
}

/** For questions to which git answers "no" by failing. */
export function tryGit(root: string, args: string[]): string | undefined {
  try {
    return git(root, args);
  } catch {
    return undefined;
  }
}
