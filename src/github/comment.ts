import { postOfObjection } from '../gate/ledger.js';
import { DUPLICATES_DELETED } from '../gate/recover.js';
import { groupBy } from '../support/maps.js';
import { retry } from '../support/retry.js';
import { attempt, unlessStatus, type Api } from './api.js';
import { readPull, type Comment, type Pull } from './pull.js';
import { serverFaultWait } from './retry.js';

/** This many fit in what the comment's budget leaves of GitHub's limit. */
const MOST_OBJECTION_KEYS = 150;

export interface Written {
  id: number;
  /** When GitHub took the text; absent if it was there already. */
  at?: string;
}

/** Our comment starts with a marker that names the gate, and has a label for what it shows. */
export function readLabel(body: string, gate: string): string | undefined {
  const [, name, label] = /^<!-- (\S+) findings:(\S+)/.exec(body) ?? [];
  return name === gate ? label : undefined;
}

export function readObjections(body: string): string[] | undefined {
  return /^<!-- \S+ findings:\S+ objections:(\S+)/.exec(body)?.[1]?.split(',');
}

/** Each objection gets the same share of the room. */
function listObjections(keys: string[]): string {
  const byPost = [...groupBy(keys, postOfObjection).values()].slice(-MOST_OBJECTION_KEYS);
  const listed = byPost.flatMap((own) => own.slice(0, MOST_OBJECTION_KEYS / byPost.length));
  return listed.length > 0 ? ` objections:${listed.join(',')}` : '';
}

export function markedComments(pull: Pull, gate: string): Comment[] {
  return pull.comments.filter(({ isOurs, body }) => isOurs && readLabel(body, gate));
}

/** Leaves exactly one comment of ours, with this text. */
export function writeComment(
  api: Api,
  number: number,
  [kept, ...duplicates]: Comment[],
  {
    gate,
    label,
    objections = [],
    text,
  }: { gate: string; label: string; objections?: string[]; text: string },
): Promise<Written> {
  const marked = (mark: string): string =>
    `<!-- ${gate} findings:${mark}${listObjections(objections)} -->\n${text}`;
  return attempt('comment on the pull request', 'pull-requests: write', async () => {
    if (kept && duplicates.length > 0) {
      await update(api, kept, marked(DUPLICATES_DELETED));
      kept = { ...kept, body: marked(DUPLICATES_DELETED) };
    }
    for (const { id } of duplicates) {
      await unlessStatus(api.octokit.issues.deleteComment({ ...api.repo, comment_id: id }), 404);
    }
    return (kept && (await update(api, kept, marked(label)))) ?? create(api, number, gate, marked(label));
  });
}

async function update(api: Api, { id, body: before }: Comment, body: string): Promise<Written | undefined> {
  if (before.trim() === body.trim()) return { id };
  const request = api.octokit.issues.updateComment({ ...api.repo, comment_id: id, body });
  const response = await unlessStatus(request, 404);
  return response && { id, at: response.data.updated_at };
}

function create(api: Api, number: number, gate: string, body: string): Promise<Written> {
  const send = async (isRetry: boolean): Promise<Written> => {
    // The request that failed may have made the comment all the same.
    const [made] = isRetry ? markedComments(await readPull(api, number), gate) : [];
    const written = made && (await update(api, made, body));
    if (written) return { id: written.id, at: written.at ?? made.writtenByUsAt };
    const options = { issue_number: number, body, request: { isRepeatable: false } };
    const { data } = await api.octokit.issues.createComment({ ...api.repo, ...options });
    return { id: data.id, at: data.created_at };
  };
  return retry(send, serverFaultWait, api.backoffMs);
}
