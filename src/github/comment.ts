import { retry } from '../support/retry.js';
import { attempt, httpStatus, type Api } from './api.js';
import { readPull, type Comment, type Pull } from './pull.js';
import { serverFaultWait } from './retry.js';

export interface Written {
  id: number;
  /** When GitHub took the text; absent if it was there already. */
  at?: string;
}

/** Starts our comment, and names the findings in it. */
export function marker(name: string, digest: string): string {
  return `<!-- ${name} findings:${digest} -->`;
}

/** Oldest first. Known by author and marker, or by id if someone has edited the marker away. */
export function ownComments(pull: Pull, name: string, knownId?: number): Comment[] {
  return pull.comments.filter(
    ({ isOurs, id, body }) => isOurs && (id === knownId || body.startsWith(`<!-- ${name} findings:`)),
  );
}

/** Leaves exactly one comment of ours, with this body. */
export function writeComment(
  api: Api,
  pull: Pull,
  name: string,
  own: Comment[],
  body: string,
): Promise<Written> {
  return attempt('comment on the pull request', 'pull-requests: write', async () => {
    const [kept, ...extra] = own;
    for (const { id } of extra) {
      await unlessGone(api.octokit.issues.deleteComment({ ...api.repo, comment_id: id }));
    }
    return (kept && (await update(api, kept, body))) ?? create(api, pull.number, name, body);
  });
}

async function update(api: Api, comment: Comment, body: string): Promise<Written | undefined> {
  if (comment.body.trim() === body.trim()) return { id: comment.id };
  const response = await unlessGone(
    api.octokit.issues.updateComment({ ...api.repo, comment_id: comment.id, body }),
  );
  return response && { id: comment.id, at: response.data.updated_at };
}

function create(api: Api, number: number, name: string, body: string): Promise<Written> {
  const send = async (isRetry: boolean): Promise<Written> => {
    // The request that failed may have made the comment all the same.
    const [made] = isRetry ? ownComments(await readPull(api, number), name) : [];
    const written = made && (await update(api, made, body));
    if (written) return { id: written.id, at: written.at ?? made.writtenByUsAt };
    const options = { issue_number: number, body, request: { isRepeatable: false } };
    const { data } = await api.octokit.issues.createComment({ ...api.repo, ...options });
    return { id: data.id, at: data.created_at };
  };
  return retry(send, serverFaultWait, api.backoffMs);
}

async function unlessGone<Response>(request: Promise<Response>): Promise<Response | undefined> {
  try {
    return await request;
  } catch (error) {
    if (httpStatus(error) === 404) return undefined;
    throw error;
  }
}
