/** One run of the real gate, over real HTTP, that moves one request at a time and only when told to. */
import fs from 'node:fs';
import path from 'node:path';
import { runGate } from '../../src/action/gate/step.js';
import type { ActionJob } from '../../src/action/job.js';
import { connect } from '../../src/github/api.js';
import type { Fault } from '../stand-in/faults.js';
import type { GitHub } from '../stand-in/server.js';
import { type Run, OWNER, REPO } from '../stand-in/state.js';
import { GATE_PERMISSIONS, WORKFLOW_FILE } from '../stand-in/workflows.js';

const UPLOAD = 'upload';

const anyRequest = () => true;

/** Changes nothing, and is not tried again: all that a cancelled run can still do. */
const DEAD: Fault = { status: 401, body: { message: 'The run was cancelled.' } };

export class GateRun {
  /** The operation that it is about to make; none once it has ended. */
  next?: string;
  hasFailed = false;
  private readonly record: Run;
  private proceed!: (fault?: Fault) => void;
  private stopped!: () => void;

  constructor(private readonly github: GitHub) {
    const details = { event: 'issue_comment', path: WORKFLOW_FILE, headSha: '', headBranch: 'main' };
    this.record = github.startRun(details);
    this.proceed = () =>
      void runGate(this.job(), { number: 1 })
        .catch(() => (this.hasFailed = true))
        .then(() => {
          this.next = undefined;
          this.stopped();
        });
  }

  /** Lets the waiting request through, and holds the one after it. Only one run moves at a time. */
  async step(fault?: Fault) {
    const { github } = this;
    github.pause(anyRequest, async ({ operation }) => {
      const injected = await this.hold(operation);
      if (injected) github.fail(anyRequest, injected);
    });
    await new Promise<void>((resolve) => {
      this.stopped = resolve;
      this.proceed(fault);
    });
    github.recover();
  }

  async cancel() {
    while (this.next) await this.step(DEAD);
  }

  private hold(operation: string) {
    return new Promise<Fault | undefined>((resolve) => {
      this.next = operation;
      this.proceed = resolve;
      this.stopped();
    });
  }

  /** As the Action's own upload does, this replaces the run's earlier artifact of that name. */
  private async upload(name: string, file: string) {
    const fault = await this.hold(UPLOAD);
    if (!fault || fault === 'error-after' || fault === 'drop-after') {
      this.github.deleteArtifacts((artifact) => artifact.run === this.record && artifact.name === name);
      this.github.addArtifact(this.record, name, { [path.basename(file)]: fs.readFileSync(file) });
    }
    if (fault) throw new Error('The upload failed.');
  }

  private job(): ActionJob {
    const { api: apiUrl, graphql: graphqlUrl, server: serverUrl } = this.github.urls;
    const endpoints = { apiUrl, graphqlUrl, serverUrl, repo: { owner: OWNER, repo: REPO }, backoffMs: 0 };
    return {
      api: connect(this.github.issueToken(GATE_PERMISSIONS), endpoints),
      event: { name: this.record.event, payload: {}, runId: this.record.id, workflow: WORKFLOW_FILE },
      options: { name: 'contract-gate', isEnforced: true, alwaysComment: false },
      upload: (name, file) => this.upload(name, file),
      warn: () => undefined,
    };
  }
}
