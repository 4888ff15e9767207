import type { Merge } from '../report/history.js';
import { git } from '../support/git.js';

/** Which part of a branch's first-parent line is wanted. */
export interface Period {
  last?: number;
  /** A day. */
  since?: string;
}

/** Oldest first. The repository's first commit has no parent to be judged against, nor has a shallow clone's. */
export function listMerges(root: string, tip: string, { last, since = '' }: Period): Merge[] {
  const limit = last === undefined ? [] : [`--max-count=${last}`];
  const format = ['--format=%H%x1f%P%x1f%cd%x1f%s%x1f%b', '--date=short', '--no-show-signature', '-z'];
  const log = git(root, ['log', '--first-parent', ...format, ...limit, tip, '--']);
  const merges = log.split('\0').flatMap((record) => {
    const [commit = '', parents = '', date = '', subject = '', body = ''] = record.split('\x1f');
    const [parent] = parents.split(' ');
    // GitHub puts the pull request's title under its own subject.
    const [, number] = /^Merge pull request (#\d+) from /.exec(subject) ?? [];
    const [title] = body.trim().split('\n');
    return parent
      ? { commit, parent, date, subject: number && title ? `${title} (${number})` : subject }
      : [];
  });
  // Dates need not be in order, and the line must have no gaps.
  return merges.slice(0, merges.findLastIndex(({ date }) => date >= since) + 1).reverse();
}
