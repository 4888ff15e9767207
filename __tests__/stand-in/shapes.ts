/** The stand-in's state as REST replies and webhook payloads spell it. */
import type { Urls } from './http.js';
import type { Artifact, Comment, Pull, Role, Run, State, Status } from './state.js';
import { FORK_ID, isoTime, OWNER, REPO, REPOSITORY_ID } from './state.js';

const FORK_OWNER = 'outside-contributor';
const ROLES: Role[] = ['none', 'read', 'triage', 'write', 'maintain', 'admin'];
const RETENTION_SECONDS = 90 * 24 * 3600;

export const pullUrl = (urls: Urls, { number }: Pull) => `${urls.server}/${OWNER}/${REPO}/pull/${number}`;
export const headLabel = ({ fork, headBranch }: Pull) => `${fork ? FORK_OWNER : OWNER}:${headBranch}`;

export const user = (login: string) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });

export function repository(fork = false) {
  const login = fork ? FORK_OWNER : OWNER;
  const id = fork ? FORK_ID : REPOSITORY_ID;
  return {
    id,
    private: true,
    name: REPO,
    full_name: `${login}/${REPO}`,
    owner: { login },
    fork,
    default_branch: 'main',
  };
}

export const commit = (state: State, sha: string) => ({
  sha,
  parents: state.commits.parents(sha).map((parent) => ({ sha: parent })),
});

export const pull = (state: State, urls: Urls, it: Pull) => ({
  number: it.number,
  html_url: pullUrl(urls, it),
  state: it.state === 'OPEN' ? 'open' : 'closed',
  draft: it.draft,
  user: user(it.author),
  head: { sha: it.head, ref: it.headBranch, label: headLabel(it), repo: repository(it.fork) },
  // As on GitHub, this is not the branch's tip, nor always the merge commit's first parent.
  base: { sha: forkPoint(state, it), ref: it.baseBranch, repo: repository() },
  ...(it.trunk && { stack: { base: { ref: it.trunk, sha: state.commits.resolve(it.trunk) } } }),
});

function forkPoint({ commits }: State, it: Pull) {
  const base = commits.ancestors(commits.resolve(it.baseBranch)!);
  return commits.ancestors(it.head).find((sha) => base.includes(sha));
}

export const comment = (urls: Urls, on: Pull, it: Comment) => ({
  id: it.id,
  html_url: `${pullUrl(urls, on)}#issuecomment-${it.id}`,
  body: it.body,
  user: user(it.author),
  created_at: isoTime(it.createdAt),
  updated_at: isoTime(it.editedAt ?? it.createdAt),
});

export const status = (it: Status) => ({
  id: it.id,
  state: it.state,
  context: it.context,
  description: it.description,
  target_url: it.targetUrl,
  creator: user(it.creator),
  created_at: isoTime(it.createdAt),
  updated_at: isoTime(it.createdAt),
});

export function collaborator(login: string, role: Role) {
  const atLeast = (least: Role) => ROLES.indexOf(role) >= ROLES.indexOf(least);
  const permissions: Record<string, boolean> = {
    pull: atLeast('read'),
    triage: atLeast('triage'),
    push: atLeast('write'),
    maintain: atLeast('maintain'),
    admin: atLeast('admin'),
  };
  return { ...user(login), role_name: role, permissions };
}

export const permission = (login: string, role: Role) => ({
  permission: role === 'maintain' ? 'write' : role === 'triage' ? 'read' : role,
  role_name: role,
  user: collaborator(login, role),
});

export const artifact = (it: Artifact) => ({
  id: it.id,
  name: it.name,
  size_in_bytes: it.bytes.length,
  expired: it.expired,
  created_at: isoTime(it.createdAt),
  updated_at: isoTime(it.createdAt),
  expires_at: isoTime(it.createdAt + RETENTION_SECONDS),
  workflow_run: {
    id: it.run.id,
    repository_id: REPOSITORY_ID,
    head_repository_id: repository(it.run.fork).id,
    head_branch: it.run.headBranch,
    head_sha: it.run.headSha,
  },
});

export const job = ({ name, conclusion, lastStep }: Run['jobs'][number]) => ({
  name,
  status: 'completed',
  conclusion,
  steps: [
    { number: 1, name: 'Set up job', status: 'completed', conclusion: 'success' },
    { number: 2, name: lastStep, status: 'completed', conclusion },
  ],
});

export const run = (state: State, urls: Urls, it: Run) => ({
  id: it.id,
  run_attempt: it.attempt,
  event: it.event,
  path: it.path,
  head_sha: it.headSha,
  head_branch: it.headBranch,
  status: it.conclusion ? 'completed' : 'in_progress',
  conclusion: it.conclusion ?? null,
  html_url: `${urls.server}/${OWNER}/${REPO}/actions/runs/${it.id}`,
  created_at: isoTime(it.createdAt),
  repository: repository(),
  head_repository: repository(it.fork),
  // These are the pull requests as they are now, not as the run saw them, and never a fork's.
  pull_requests: state.pulls
    .filter((open) => open.state === 'OPEN' && !open.fork && !it.fork && open.headBranch === it.headBranch)
    .map((open) => ({
      number: open.number,
      head: { ref: open.headBranch, sha: open.head, repo: { id: REPOSITORY_ID } },
      base: {
        ref: open.baseBranch,
        sha: state.commits.resolve(open.baseBranch),
        repo: { id: REPOSITORY_ID },
      },
    })),
});
