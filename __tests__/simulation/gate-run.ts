/** One run of the real gate, over real HTTP, that moves one request at a time and only when told to. */
import type { GateTarget } from '../../src/action/event.js';
import { runGate } from '../../src/action/gate/step.js';
import type { Fault } from '../stand-in/faults.js';
import { gateJob } from '../stand-in/in-process.js';
import type { GitHub } from '../stand-in/server.js';
import type { Run } from '../stand-in/state.js';
import { GATE_PERMISSIONS, readOnly } from '../stand-in/workflows.js';

const UPLOAD = 'upload';

const anyRequest = () => true;

/** Changes nothing, and is not tried again: all that a cancelled run can still do. */
const DEAD: Fault = { status: 401, body: { message: 'The run was cancelled.' } };

export class GateRun {
  /** The request that it is about to make; none once it has ended. */
  request?: { operation: string; variables: Record<string, string | undefined> };
  hasFailed = false;
  private proceed!: (fault?: Fault) => void;
  private stopped!: () => void;

  constructor(
    private readonly github: GitHub,
    record: Run,
    target: GateTarget = { number: 1 },
  ) {
    const job = gateJob(github, record, record.fork ? readOnly(GATE_PERMISSIONS) : GATE_PERMISSIONS);
    const upload = async (name: string, file: string) => {
      const fault = await this.hold({ operation: UPLOAD, variables: {} });
      if (!fault || fault === 'error-after' || fault === 'drop-after') await job.upload(name, file);
      if (fault) throw new Error('The upload failed.');
    };
    this.proceed = () =>
      void runGate({ ...job, upload }, target)
        .then(
          (outcome) => (this.hasFailed = outcome?.jobError !== undefined),
          () => (this.hasFailed = true),
        )
        .then(() => {
          this.request = undefined;
          this.stopped();
        });
  }

  get next() {
    return this.request?.operation;
  }

  /** Lets the waiting request through, and holds the one after it. Only one run moves at a time. */
  async step(fault?: Fault) {
    const { github } = this;
    github.pause(anyRequest, async ({ operation, body, url }) => {
      const variables = { ...body?.variables, sha: /[0-9a-f]{40}/.exec(url.pathname)?.[0] };
      const injected = await this.hold({ operation, variables });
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

  private hold(request: GateRun['request']) {
    return new Promise<Fault | undefined>((resolve) => {
      this.request = request;
      this.proceed = resolve;
      this.stopped();
    });
  }
}
