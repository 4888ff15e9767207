/** A fault in what the user gave us. It is shown as one message, with no stack trace. */
export class InputError extends Error {
  constructor(
    readonly file: string,
    readonly problem: string,
    readonly nextStep: string,
    readonly line?: number,
  ) {
    super(`${file}${line === undefined ? '' : `:${line}`}: ${problem.replace(/\.$/, '')}. ${nextStep}`);
  }
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What a user is shown of any error: never a stack trace. */
export function explain(error: unknown): string {
  return error instanceof InputError ? error.message : `Unexpected failure: ${errorMessage(error)}`;
}

/** Gives `otherwise` where the input is nested so deeply that the stack overflows. */
export function withinStack<T, U>(work: () => T, otherwise: U): T | U {
  try {
    return work();
  } catch (error) {
    if (error instanceof RangeError) return otherwise;
    throw error;
  }
}

/** Nothing where the input is at fault, for a file that is only a help. */
export function unlessInvalid<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** For work whose failure does no harm, whatever its cause. */
export function unlessFailing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
