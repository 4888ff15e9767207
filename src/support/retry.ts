import { setTimeout as sleep } from 'node:timers/promises';

const RETRIES = 3;

/**
 * Tries again up to three times, with a backoff that grows fourfold.
 * `waitAfter` gives the milliseconds to wait after an error, or nothing if trying again cannot help.
 */
export async function retry<Result>(
  work: (isRetry: boolean) => Promise<Result>,
  waitAfter: (error: unknown, backoffMs: number) => number | undefined,
  firstBackoffMs = 500,
): Promise<Result> {
  for (let tries = 0; ; tries++) {
    try {
      return await work(tries > 0);
    } catch (error) {
      const wait = tries < RETRIES ? waitAfter(error, firstBackoffMs * 4 ** tries) : undefined;
      if (wait === undefined) throw error;
      await sleep(wait);
    }
  }
}
