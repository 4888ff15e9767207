import { groupBy } from '../support/maps.js';
import { parseCommands, type SlashCommand } from './commands.js';
import { byTime, latest } from './time.js';

/** A comment or a submitted review. */
export interface Post {
  id: number;
  /** `@login`. */
  author: string;
  isBot: boolean;
  body: string;
  url: string;
  at: string;
  isEdited: boolean;
  /** The texts of an edited post, oldest first, as far as they are known. */
  versions?: { at: string; body: string }[];
}

export interface Review extends Post {
  state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'DISMISSED';
}

/** One thing that a person said to the gate. */
export interface Answer extends SlashCommand, Omit<Post, 'body' | 'versions'> {
  /** Given by approving or requesting changes, not by a slash command. */
  byReview: boolean;
}

/** Oldest first. Within one second an objection counts as the later answer. */
export function collectAnswers(comments: Post[], reviews: Review[]): Answer[] {
  const posts = [...comments, ...reviews.filter((review) => review.state !== 'DISMISSED')];
  const commands = posts.flatMap(({ body, versions = [], ...post }) =>
    parseCommands(body).map((command): Answer => {
      // An objection dates from the edit that made it one.
      const first = versions[versions.findLastIndex((version) => !hasObjection(version.body)) + 1];
      const at = command.intent === 'nack' ? latest(post.at, (first ?? versions.at(-1))?.at) : post.at;
      return { ...post, ...command, at, byReview: false };
    }),
  );
  const objects = (answer: Answer): number => Number(answer.intent === 'nack');
  return [...commands, ...latestReviews(reviews)].sort((a, b) => byTime(a, b) || objects(a) - objects(b));
}

export function hasObjection(body: string): boolean {
  return parseCommands(body).some(({ intent }) => intent === 'nack');
}

/** As on GitHub, a dismissed review does not bring back an older one. Repeated requests for changes all stand. */
function latestReviews(reviews: Review[]): Answer[] {
  const decisive = reviews.filter(({ state }) => state !== 'COMMENTED').sort(byTime);
  return [...groupBy(decisive, ({ author }) => author.toLowerCase()).values()]
    .flatMap((own) => {
      const last = own.findLastIndex(({ state }) => state !== 'CHANGES_REQUESTED');
      return own.slice(Math.min(last + 1, own.length - 1));
    })
    .filter(({ state }) => state !== 'DISMISSED')
    .map(({ id, author, isBot, url, at, body, state }) => ({
      id,
      author,
      isBot,
      url,
      at,
      intent: state === 'APPROVED' ? 'ack' : 'nack',
      reason: body.trim(),
      isEdited: false,
      byReview: true,
    }));
}
