import type { Revision } from '../gate/recover.js';
import { byTime, isAfter } from '../gate/time.js';
import { attempt, query, type Api } from './api.js';
import { readLabel } from './comment.js';
import { isViewer, type Actor, type Comment, type Pull } from './pull.js';

/** Past this many, GitHub drops the oldest edits but for the original text. */
const MOST_EDITS = 100;
const EDITS = `query ($ids: [ID!]!) {
  nodes(ids: $ids) {
    ... on IssueComment {
      userContentEdits(first: ${MOST_EDITS}) { nodes { editedAt diff editor { __typename login } } }
    }
  }
}`;

/** Despite its name, `diff` is the whole text. */
type Edit = { editedAt: string; diff: string | null; editor: Actor } | null;
type EditsReply = { nodes: ({ userContentEdits: { nodes: Edit[] } | null } | null)[] };

export interface GateComment extends Comment {
  revisions: Revision[];
}

/** This gate's comments, oldest first. One whose marker has been edited away is known by its history. */
export async function readGateComments(api: Api, pull: Pull, gate: string): Promise<GateComment[]> {
  const candidates = pull.comments.filter(
    ({ isOurs, body, writtenByUsAt }) => isOurs && (readLabel(body, gate) || !writtenByUsAt),
  );
  const ids = candidates.filter(({ isEdited }) => isEdited).map(({ nodeId }) => nodeId);
  const reply = await attempt("read the comment's edits", 'pull-requests: read', async () =>
    ids.length > 0 ? query<EditsReply>(api, EDITS, { ids }) : undefined,
  );

  return candidates.flatMap((comment) => {
    const { at, body, writtenByUsAt, nodeId } = comment;
    const edits = reply?.nodes[ids.indexOf(nodeId)]?.userContentEdits?.nodes ?? [];
    const written = edits
      .filter((edit) => edit !== null)
      .filter(({ editor, editedAt }) => isViewer(editor, pull.viewer) && editedAt !== writtenByUsAt)
      .map(({ editedAt, diff }): Revision => ({ at: editedAt, label: readLabel(diff ?? '', gate) }))
      .concat(writtenByUsAt ? { at: writtenByUsAt, label: readLabel(body, gate) } : [])
      .sort(byTime);
    const isWhole = edits.length < MOST_EDITS && written[0]?.at === at;
    const revisions = isWhole ? written : [{ at }, ...written.filter((each) => isAfter(each.at, at))];
    return readLabel(body, gate) || written.some(({ label }) => label) ? [{ ...comment, revisions }] : [];
  });
}
