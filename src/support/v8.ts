import { setFlagsFromString } from 'node:v8';

/** Optimising the SQL parser's WebAssembly costs seconds and hundreds of MiB, far more than one run wins back. */
const FOR_WEBASSEMBLY = '--no-wasm-dynamic-tiering --no-wasm-tier-up --wasm-lazy-validation';

/** Left alone, the heap grows to four times what is in use, and new memory is slow to get. */
const FOR_MEMORY = '--heap-growing-percent=50';

/** By Node's version. These would spend a third of a short run on optimising code that it hardly runs again. */
const FOR_JAVASCRIPT: Record<number, string> = {
  20: '--interrupt-budget=700000',
  22: '--invocation-count-for-turbofan=30000',
};

/** The settings hold for the whole process, so they are for a program to make, and not for the parser. */
export function tuneV8(): void {
  setFlagsFromString(
    `${FOR_WEBASSEMBLY} ${FOR_MEMORY} ${FOR_JAVASCRIPT[parseInt(process.versions.node)] ?? ''}`,
  );
}
