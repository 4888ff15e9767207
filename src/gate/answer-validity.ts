import { sameHandle } from '../owners/handle.js';
import type { Answer } from './answers.js';
import { isInGap, shownBefore, withoutOwners, type Ledger } from './ledger.js';
import { belongsTo, isAuthorAlone, mayOverride, type People } from './people.js';

/** Why an answer does not count. */
export type RejectionReason =
  | 'bot'
  | 'edited'
  | 'author'
  | 'no-reason'
  | 'may-not-override'
  | 'may-not-vouch'
  | 'not-an-owner'
  | 'team-unknown'
  | 'too-early'
  | 'record-lost'
  | 'lapsed';

/** An answer, with what was shown when it was given. */
export interface AnswerWithCoverage extends Answer {
  covers: (key: string) => boolean;
}

export function attachCoverage(answers: Answer[], ledger: Ledger): AnswerWithCoverage[] {
  return answers.map((answer) => {
    // Where it cannot be told what an objection was about, it holds until that person speaks again.
    if (answer.intent === 'nack' && isInGap(ledger, answer.at)) return { ...answer, covers: () => true };
    // An override is about the findings themselves, whoever comes to own them.
    const normal = answer.intent === 'override' ? withoutOwners : (key: string): string => key;
    let shown: Set<string> | undefined;
    return {
      ...answer,
      covers: (key) => (shown ??= new Set([...shownBefore(ledger, answer.at)].map(normal))).has(normal(key)),
    };
  });
}

/** What voids an answer whatever it is about. */
export function findInvalidity(answer: Answer, people: People): RejectionReason | undefined {
  if (answer.isBot) return 'bot';
  // Anyone with write access can edit anyone's comment, so an edit can only ever hold a merge.
  if (answer.isEdited && answer.intent !== 'nack') return 'edited';
  if (answer.intent === 'override') {
    if (!mayOverride(answer.author, people)) return 'may-not-override';
    if (answer.reason === '') return 'no-reason';
  }
  return undefined;
}

export function speaksFor(answer: Answer, owners: string[], people: People): boolean {
  if (sameHandle(answer.author, people.author)) return isAuthorAlone(owners, people);
  return belongsTo(answer.author, owners, people);
}

/** A person's latest answer counts: an objection voids their earlier yeses, and any later yes lifts it. */
export function dropSuperseded(answers: AnswerWithCoverage[]): AnswerWithCoverage[] {
  const byPerson = new Map<string, AnswerWithCoverage[]>();
  const overrides: AnswerWithCoverage[] = [];
  for (const answer of answers) {
    const person = answer.author.toLowerCase();
    const earlier = byPerson.get(person) ?? [];
    if (answer.intent === 'override') overrides.push(answer);
    else if (answer.intent === 'nack') byPerson.set(person, [answer]);
    else if (answer.intent === 'vouch') byPerson.set(person, [...earlier, answer]);
    else byPerson.set(person, [...earlier.filter(({ intent }) => intent !== 'nack'), answer]);
  }
  const kept = new Set([...overrides, ...[...byPerson.values()].flat()]);
  return answers.filter((answer) => kept.has(answer));
}
