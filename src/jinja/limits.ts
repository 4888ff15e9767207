import { AsyncLocalStorage } from 'node:async_hooks';
import type { Unknown } from './values.js';

/** Ends a rendering. The message is a phrase about the model: "it reads the environment variable X". */
export class Refusal extends Error {
  macro?: string;

  constructor(message: string) {
    // Each test of an unknown value throws one, and a stack trace would cost more than the rest of the test.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
    this.macro = runningMacro();
  }
}

export function fail(problem: string): never {
  throw new Refusal(`its Jinja could not be run (${problem})`);
}

const MAX_STEPS = 2_000_000;
/** What an ordinary model stays within. Any more comes out of the project's reserve. */
const FREE_STEPS = 20_000;
const RESERVE_STEPS = 30_000_000;
const MAX_DEPTH = 100;
const MAX_SIZE = 2_000_000;
const CHARACTERS_PER_STEP = 32;

/** The steps that all the renderings of a project share, so that many runaway models cost little more than a few. */
export class Reserve {
  steps = RESERVE_STEPS;
}

interface Running {
  steps: number;
  limit: number;
  depth: number;
  /** The macro that a reason would name. */
  macro?: string;
  /** The unknown lists that are being looped over, the innermost last. */
  loops: Unknown[];
}

// Carried by the call, not passed around, so that every helper that builds or walks a value can be charged for it.
// Outside a rendering there is no limit, so that no work counts against later work.
const current = new AsyncLocalStorage<Running>();

/** Runs with a fresh budget. One rendering can start another, by asking for an upstream model's columns. */
export function withinLimits<T>(reserve: Reserve, work: () => T): T {
  const limit = Math.min(MAX_STEPS, FREE_STEPS + Math.max(0, reserve.steps));
  const running: Running = { steps: 0, limit, depth: 0, loops: [] };
  try {
    return current.run(running, work);
  } finally {
    reserve.steps -= Math.max(0, Math.min(running.steps, limit) - FREE_STEPS);
  }
}

export function spend(steps: number): void {
  const running = current.getStore();
  if (!running) return;
  running.steps += steps;
  if (running.steps <= running.limit) return;
  const whose = running.limit < MAX_STEPS ? "the whole project's" : 'its';
  throw new Refusal(`${whose} Jinja takes too many steps`);
}

export function openLoops(): Unknown[] {
  return current.getStore()?.loops ?? [];
}

export function runningMacro(): string | undefined {
  return current.getStore()?.macro;
}

export function inMacro<T>(name: string | undefined, work: () => T): T {
  const running = current.getStore();
  if (!running) return work();
  const outer = running.macro;
  running.macro = name;
  try {
    return work();
  } finally {
    running.macro = outer;
  }
}

/** To be called before text of this length is built. */
export function allowText(length: number): void {
  if (length > MAX_SIZE) throw new Refusal('its Jinja builds too much text');
  spend(Math.max(0, length) / CHARACTERS_PER_STEP);
}

export function nested<T>(work: () => T): T {
  const running = current.getStore();
  // A template can be parsed outside a rendering, and its depth is limited there too.
  if (!running) return current.run({ steps: 0, limit: Infinity, depth: 1, loops: [] }, work);
  if (running.depth >= MAX_DEPTH) throw new Refusal('its Jinja is nested too deeply');
  running.depth++;
  try {
    return work();
  } finally {
    running.depth--;
  }
}
