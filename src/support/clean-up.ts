/** Takes something that must be done when the work ends, however it ends. */
export type OnEnd = (cleanUp: () => void | Promise<void>) => void;

export async function withCleanUp<Result>(work: (onEnd: OnEnd) => Promise<Result>): Promise<Result> {
  const cleanUps: Parameters<OnEnd>[0][] = [];
  try {
    return await work((cleanUp) => cleanUps.unshift(cleanUp));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
