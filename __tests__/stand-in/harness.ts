/** What an end-to-end test imports. */
import { afterEach } from '@jest/globals';
import { type Setup, Repository } from './repository.js';

export * from './shop.js';
export * from './workflows.js';

const hosted: Repository[] = [];

afterEach(async () => {
  await Promise.all(hosted.splice(0).map((repo) => repo.close()));
});

/** examples/shop on a stand-in GitHub of its own. It is closed after the test, which any violation fails. */
export async function hostShop(setup?: Setup) {
  const repo = await Repository.host(setup);
  hosted.push(repo);
  return repo;
}
