/** What it takes to run the gate step in the test's own process, with no git and no analysis. */
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { ActionJob } from '../../src/action/job.js';
import { REPORT_FILE, reportName } from '../../src/action/store/report.js';
import { connect } from '../../src/github/api.js';
import type { Analysis } from '../../src/model/analysis.js';
import type { GitHub } from './server.js';
import { type Commits, type Pull, type Run, OWNER, REPO } from './state.js';
import { GATE_PERMISSIONS, WORKFLOW_FILE } from './workflows.js';

export const shaOf = (label: string) => createHash('sha1').update(label).digest('hex');

const MAIN = shaOf('main');

type Files = Record<string, string>;

/** The gate reads only these files, so this stands in for git. A branch with none of its own has main's. */
export const commitsWith = (onMain: Files, onBranch: Record<string, Files> = {}): Commits => ({
  resolve: (ref) => (/^[0-9a-f]{40}$/.test(ref) ? ref : shaOf(ref.replace('refs/heads/', ''))),
  read(sha, file) {
    const files = Object.entries(onBranch).find(([branch]) => shaOf(branch) === sha)?.[1] ?? onMain;
    return file in files ? Buffer.from(files[file]) : undefined;
  },
  parents: () => [],
  ancestors: (sha) => [sha, MAIN],
  changedFiles: () => [],
});

export const startRun = (github: GitHub, { head, headBranch, fork }: Pull, details: Partial<Run> = {}) =>
  github.startRun({
    event: 'pull_request',
    path: WORKFLOW_FILE,
    headSha: head,
    headBranch,
    fork,
    ...details,
  });

/** As the Action's own upload does, this replaces the run's earlier artifact of that name. */
function upload(github: GitHub, run: Run, name: string, files: Record<string, string | Buffer>) {
  github.deleteArtifacts((artifact) => artifact.run === run && artifact.name === name);
  github.addArtifact(run, name, files);
}

/** Saves what the analyze step would. With no analysis, that step failed. */
export function saveReport(
  github: GitHub,
  run: Run,
  { number: pull, baseBranch }: Pick<Pull, 'number' | 'baseBranch'>,
  analysis?: Analysis,
) {
  const head = run.headSha;
  const result = analysis
    ? { baseCommit: shaOf(baseBranch), checkoutCommit: head, analysis }
    : { error: 'dbt could not parse the project.' };
  const report = JSON.stringify({ formatVersion: 1, pull, head, baseBranch, ...result });
  upload(github, run, reportName('contract-gate', head), { [REPORT_FILE]: report });
}

export function connectTo({ urls }: GitHub, token: string) {
  const { api: apiUrl, graphql: graphqlUrl, server: serverUrl } = urls;
  return connect(token, { apiUrl, graphqlUrl, serverUrl, repo: { owner: OWNER, repo: REPO }, backoffMs: 0 });
}

export function gateJob(github: GitHub, run: Run, permissions = GATE_PERMISSIONS): ActionJob {
  return {
    api: connectTo(github, github.issueToken(permissions)),
    event: { name: run.event, payload: {}, runId: run.id, workflow: run.path },
    options: { name: 'contract-gate', isEnforced: true, alwaysComment: false },
    upload: async (name, file) => upload(github, run, name, { [path.basename(file)]: fs.readFileSync(file) }),
    warn: () => undefined,
  };
}
