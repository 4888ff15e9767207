import type { Post, Review } from '../gate/answers.js';
import { isAfter } from '../gate/time.js';
import { InputError } from '../support/error.js';
import { allNodes, attempt, PAGE_INFO, query, type Api, type Connection } from './api.js';

export interface Comment extends Post {
  id: number;
  nodeId: string;
  isOurs: boolean;
  /** When we last wrote its text; absent if anyone has edited it since. */
  writtenByUsAt?: string;
}

/** A pull request as it is now, whatever the event said. */
export interface Pull {
  number: number;
  url: string;
  isOpen: boolean;
  isDraft: boolean;
  isFork: boolean;
  author: string;
  head: string;
  headRepositoryId?: number;
  baseBranch: string;
  comments: Comment[];
  reviews: Review[];
  /** When someone last deleted a comment that may have been ours. */
  commentDeletedAt?: string;
  /** The login of our own token. */
  viewer: string;
}

export type Actor = { __typename?: string; login: string } | null;

interface RawPost {
  url: string;
  body: string;
  lastEditedAt: string | null;
  author: Actor;
}

interface RawComment extends RawPost {
  id: string;
  fullDatabaseId: string;
  createdAt: string;
  editor: Actor;
}

interface RawReview extends RawPost {
  state: Review['state'] | 'PENDING';
  submittedAt: string | null;
}

interface RawPull {
  state: string;
  isDraft: boolean;
  url: string;
  author: Actor;
  headRefOid: string;
  baseRefName: string;
  isCrossRepository: boolean;
  headRepository: { databaseId: number } | null;
  comments: Connection<RawComment>;
  reviews: Connection<RawReview>;
  timelineItems: { nodes: ({ createdAt: string; deletedCommentAuthor: Actor } | null)[] };
}

interface PullReply {
  viewer: { login: string };
  repository: { pullRequest: RawPull | null } | null;
}

const POST = 'url body lastEditedAt author { __typename login }';
const PULL = `query ($owner: String!, $repo: String!, $number: Int!, $comments: String, $reviews: String) {
  viewer { login }
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      state isDraft url headRefOid baseRefName isCrossRepository
      author { __typename login }
      headRepository { databaseId }
      comments(first: 100, after: $comments) {
        ${PAGE_INFO} nodes { ${POST} id fullDatabaseId createdAt editor { __typename login } }
      }
      reviews(first: 100, after: $reviews) { ${PAGE_INFO} nodes { ${POST} state submittedAt } }
      timelineItems(last: 100, itemTypes: [COMMENT_DELETED_EVENT]) {
        nodes { ... on CommentDeletedEvent { createdAt deletedCommentAuthor { __typename login } } }
      }
    }
  }
}`;

export function readPull(api: Api, number: number): Promise<Pull> {
  const page = async (cursors: object): Promise<RawPull & { viewer: string }> => {
    const data = await query<PullReply>(api, PULL, { ...api.repo, number, ...cursors });
    const pull = data.repository?.pullRequest;
    if (!pull)
      throw new InputError('GitHub', `there is no pull request ${number}`, "Check the token's access.");
    return { ...pull, viewer: data.viewer.login };
  };
  return attempt('read the pull request', 'pull-requests: read', async () => {
    const raw = await page({});
    const comments = await allNodes(
      raw.comments,
      async (after) => (await page({ comments: after })).comments,
    );
    const reviews = await allNodes(raw.reviews, async (after) => (await page({ reviews: after })).reviews);
    return {
      number,
      url: raw.url,
      isOpen: raw.state === 'OPEN',
      isDraft: raw.isDraft,
      isFork: raw.isCrossRepository,
      author: `@${loginOf(raw.author)}`,
      head: raw.headRefOid,
      headRepositoryId: raw.headRepository?.databaseId,
      baseBranch: raw.baseRefName,
      comments: comments.map((comment) => toComment(comment, raw.viewer)),
      reviews: reviews.flatMap(toReview),
      viewer: raw.viewer,
      commentDeletedAt: raw.timelineItems.nodes.findLast(
        (event) => event && (!event.deletedCommentAuthor || isViewer(event.deletedCommentAuthor, raw.viewer)),
      )?.createdAt,
    };
  });
}

/** A bot's login ends in `[bot]` in some replies and not in others. */
export function isViewer(actor: Actor, viewer: string): boolean {
  return [viewer, `${viewer}[bot]`].includes(loginOf(actor));
}

function loginOf(actor: Actor): string {
  if (!actor) return 'ghost';
  return actor.__typename === 'Bot' ? actor.login.replace(/(\[bot\])?$/, '[bot]') : actor.login;
}

function toPost({ url, body, author, lastEditedAt }: RawPost, at: string): Post {
  // A review's draft can be edited before it is submitted.
  const isEdited = lastEditedAt !== null && !isAfter(at, lastEditedAt);
  return { url, body, at, isEdited, author: `@${loginOf(author)}`, isBot: author?.__typename === 'Bot' };
}

function toComment(raw: RawComment, viewer: string): Comment {
  const isOurs = isViewer(raw.author, viewer);
  const isUntouched = raw.lastEditedAt === null || isViewer(raw.editor, viewer);
  return {
    ...toPost(raw, raw.createdAt),
    nodeId: raw.id,
    id: Number(raw.fullDatabaseId),
    isOurs,
    writtenByUsAt: isOurs && isUntouched ? (raw.lastEditedAt ?? raw.createdAt) : undefined,
  };
}

function toReview(raw: RawReview): Review[] {
  if (raw.state === 'PENDING' || raw.submittedAt === null) return [];
  return [{ ...toPost(raw, raw.submittedAt), state: raw.state }];
}

/** For a fork's run, whose event names no pull request. */
export async function openPullsAt(
  api: Api,
  head: { sha: string; branch?: string; repositoryId?: number },
): Promise<number[]> {
  const pulls = await attempt('list pull requests', 'pull-requests: read', () =>
    api.octokit.paginate(api.octokit.pulls.list, { ...api.repo, state: 'open', per_page: 100 }),
  );
  return pulls
    .filter(
      ({ head: { sha, ref, repo } }) =>
        sha === head.sha || (ref === head.branch && repo?.id === head.repositoryId),
    )
    .map((pull) => pull.number);
}
