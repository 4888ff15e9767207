import type { Api } from '../github/api.js';
import type { Upload } from '../github/upload.js';
import type { Event } from './event.js';
import type { GateOptions } from './inputs.js';

/** All that a step knows of the world outside it. */
export interface ActionJob {
  api: Api;
  /** With `org-token`, which can read teams. */
  orgApi?: Api;
  event: Event;
  options: GateOptions;
  upload: Upload;
  warn: (message: string) => void;
}
