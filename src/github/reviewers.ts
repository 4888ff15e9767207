import { attempt, unlessStatus, type Api } from './api.js';

/** GitHub takes no more reviewers than this in one request. */
export const MOST_REVIEWERS = 15;

export function requestReviews(api: Api, number: number, people: string[]): Promise<void> {
  const request = (handles: string[]): Promise<unknown> => {
    const options = { pull_number: number, reviewers: handles.map((handle) => handle.slice(1)) };
    return unlessStatus(api.octokit.pulls.requestReviewers({ ...api.repo, ...options }), 422);
  };
  return attempt('request reviews', 'pull-requests: write', async () => {
    if (people.length === 0 || (await request(people)) || people.length === 1) return;
    // One person who is no collaborator fails the whole request.
    for (const person of people) await request([person]);
  });
}
