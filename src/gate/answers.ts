import { parseCommands, type SlashCommand } from './commands.js';
import { byTime } from './time.js';

/** A comment or a submitted review. */
export interface Post {
  /** `@login`. */
  author: string;
  isBot: boolean;
  body: string;
  url: string;
  at: string;
  isEdited: boolean;
}

export interface Review extends Post {
  state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'DISMISSED';
}

/** One thing that a person said to the gate. */
export interface Answer extends SlashCommand, Omit<Post, 'body'> {
  /** Given by approving or requesting changes, not by a slash command. */
  byReview: boolean;
}

/** Oldest first. Within one second an objection counts as the later answer. */
export function collectAnswers(comments: Post[], reviews: Review[]): Answer[] {
  const posts = [...comments, ...reviews.filter((review) => review.state !== 'DISMISSED')];
  const commands = posts.flatMap(({ body, ...post }) =>
    parseCommands(body).map((command): Answer => ({ ...post, ...command, byReview: false })),
  );
  const objects = (answer: Answer): number => Number(answer.intent === 'nack');
  return [...commands, ...latestReviews(reviews)].sort((a, b) => byTime(a, b) || objects(a) - objects(b));
}

/** As on GitHub, a dismissed review does not bring back an older one. */
function latestReviews(reviews: Review[]): Answer[] {
  const latest = new Map(
    reviews
      .filter((review) => review.state !== 'COMMENTED')
      .sort(byTime)
      .map((review) => [review.author.toLowerCase(), review]),
  );
  return [...latest.values()]
    .filter((review) => review.state !== 'DISMISSED')
    .map(({ body, state, ...review }) => ({
      ...review,
      intent: state === 'APPROVED' ? 'ack' : 'nack',
      reason: body.trim(),
      isEdited: false,
      byReview: true,
    }));
}
