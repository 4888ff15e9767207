/** One run of the real gate, over real HTTP, that moves one request at a time and only when told to. */
import { runGate } from '../../src/action/gate/step.js';
import type { Fault } from '../stand-in/faults.js';
import { gateJob } from '../stand-in/in-process.js';
import type { GitHub } from '../stand-in/server.js';
import type { Run } from '../stand-in/state.js';

const UPLOAD = 'upload';

const anyRequest = () => true;

/** Changes nothing, and is not tried again: all that a cancelled run can still do. */
const DEAD: Fault = { status: 401, body: { message: 'The run was cancelled.' } };

export class GateRun {
  /** The operation that it is about to make; none once it has ended. */
  next?: string;
  hasFailed = false;
  private proceed!: (fault?: Fault) => void;
  private stopped!: () => void;

  constructor(
    private readonly github: GitHub,
    record: Run,
  ) {
    const job = gateJob(github, record);
    const upload = async (name: string, file: string) => {
      const fault = await this.hold(UPLOAD);
      if (!fault || fault === 'error-after' || fault === 'drop-after') await job.upload(name, file);
      if (fault) throw new Error('The upload failed.');
    };
    this.proceed = () =>
      void runGate({ ...job, upload }, { number: 1 })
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
}
