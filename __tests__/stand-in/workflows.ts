/** The layouts of workflows that users install, as data for the runner. */
import type { Edit } from './git.js';
import type { Permissions } from './state.js';

export interface Job {
  name?: string;
  /** A step before the Action's that fails, so that the Action never starts. */
  failsAt?: string;
  /** By default, all of its workflow's events. It runs even if an earlier job failed. */
  runsOn?: (eventName: string, payload: object) => boolean;
  checkout?: boolean;
  /** What other steps put into the workspace before the Action starts. */
  prepare?: Edit;
  permissions: Permissions;
  with?: Record<string, string>;
}

export interface Workflow {
  path: string;
  on: string[];
  jobs: Job[];
}

const ANALYZE_EVENTS = ['pull_request', 'merge_group'];
const ALL_EVENTS = [...ANALYZE_EVENTS, 'pull_request_review', 'issue_comment'];

export const GATE_PERMISSIONS: Permissions = {
  actions: 'read',
  contents: 'read',
  'pull-requests': 'write',
  statuses: 'write',
};

/** What a fork's run gets. */
export const readOnly = (permissions: Permissions): Permissions =>
  Object.fromEntries(Object.keys(permissions).map((scope) => [scope, 'read']));

const analyze: Job = {
  name: 'analyze',
  runsOn: (eventName) => ANALYZE_EVENTS.includes(eventName),
  checkout: true,
  permissions: { actions: 'read', contents: 'read' },
  with: { mode: 'analyze' },
};

const gate: Job = { name: 'gate', permissions: GATE_PERMISSIONS, with: { mode: 'gate' } };

export const WORKFLOW_FILE = '.github/workflows/contract-gate.yml';

export const TWO_JOBS: Workflow[] = [{ path: WORKFLOW_FILE, on: ALL_EVENTS, jobs: [analyze, gate] }];

export const ONE_JOB: Workflow[] = [
  { path: WORKFLOW_FILE, on: ALL_EVENTS, jobs: [{ checkout: true, permissions: GATE_PERMISSIONS }] },
];

/** For forks. A review starts the first workflow too, only so that its end starts the second. */
export const TWO_WORKFLOWS: Workflow[] = [
  { path: WORKFLOW_FILE, on: [...ANALYZE_EVENTS, 'pull_request_review'], jobs: [analyze] },
  {
    path: '.github/workflows/contract-gate-status.yml',
    on: ['workflow_run', 'issue_comment'],
    jobs: [{ ...gate, with: { mode: 'gate', 'analyze-workflow': WORKFLOW_FILE } }],
  },
];
