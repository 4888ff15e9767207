/** Ends a rendering. The message is a phrase about the model: "it reads the environment variable X". */
export class Refusal extends Error {}

export function fail(problem: string): never {
  throw new Refusal(`its Jinja could not be run (${problem})`);
}

const MAX_STEPS = 2_000_000;
const MAX_DEPTH = 100;
const MAX_SIZE = 2_000_000;
const CHARACTERS_PER_STEP = 32;

// Held here, not passed around, so that every helper that builds or walks a value can be charged for it.
let budget = { steps: 0, depth: 0 };

/** Runs with a fresh budget. One rendering can start another, by asking for an upstream model's columns. */
export function withinLimits<T>(work: () => T): T {
  const outer = budget;
  budget = { steps: 0, depth: 0 };
  try {
    return work();
  } finally {
    budget = outer;
  }
}

export function spend(steps: number): void {
  budget.steps += steps;
  if (budget.steps > MAX_STEPS) throw new Refusal('its Jinja takes too many steps');
}

/** To be called before text of this length is built. */
export function allowText(length: number): void {
  if (length > MAX_SIZE) throw new Refusal('its Jinja builds too much text');
  spend(Math.max(0, length) / CHARACTERS_PER_STEP);
}

export function nested<T>(work: () => T): T {
  if (budget.depth >= MAX_DEPTH) throw new Refusal('its Jinja is nested too deeply');
  budget.depth++;
  try {
    return work();
  } finally {
    budget.depth--;
  }
}
