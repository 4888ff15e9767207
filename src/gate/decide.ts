import type { Assignment, Finding } from '../owners/assign.js';
import { sameHandle } from '../owners/handle.js';
import {
  attachCoverage,
  dropSuperseded,
  findInvalidity,
  speaksFor,
  type AnswerWithCoverage,
  type RejectionReason,
} from './answer-validity.js';
import type { Answer } from './answers.js';
import { answerKeys, isInGap, wasWithdrawnSince, type Ledger } from './ledger.js';
import { expandTeams, findUnresolvedTeams, isAuthorAlone, type People } from './people.js';
import { isAfter } from './time.js';

/** What the gate needs a yes to. */
export interface Questions {
  assignments: Assignment[];
  /** The key of a head whose analysis failed or is missing. */
  unanalysed?: string;
  /** The key of a fork's report. */
  vouch?: string;
}

export interface Acknowledgement extends Assignment {
  state: 'pending' | 'acknowledged' | 'objected' | 'overridden';
  /** The answers behind that state; while pending, those that cover only some findings. */
  answers: Answer[];
  unanswered: Finding[];
  /** Those who can answer. */
  people: string[];
  unresolvedTeams: string[];
  isAuthorAlone: boolean;
}

export interface Decision {
  state: 'passed' | 'waiting' | 'objected' | 'unanalysed';
  acknowledgements: Acknowledgement[];
  vouch?: { by?: Answer };
  overrides: Answer[];
  rejected: { answer: Answer; reason: RejectionReason }[];
}

export function isOpen({ state }: Acknowledgement): boolean {
  return state === 'pending' || state === 'objected';
}

export function decide(questions: Questions, answers: Answer[], ledger: Ledger, people: People): Decision {
  const all = attachCoverage(answers, ledger);
  const valid = dropSuperseded(all.filter((answer) => !findInvalidity(answer, people)));
  const overrides = valid.filter((answer) => answer.intent === 'override');
  const counted = new Set<Answer>();
  const firstCovering = (key: string, candidates: AnswerWithCoverage[]): Answer | undefined => {
    const covering = candidates.filter((answer) => answer.covers(key));
    for (const answer of covering) counted.add(answer);
    return covering[0];
  };

  const acknowledgements = questions.assignments.map((each) => acknowledge(each, valid, people, counted));
  const vouchers = valid.filter((answer) => isVouch(answer) && mayVouch(answer, people));
  const vouch = questions.vouch
    ? { by: firstCovering(questions.vouch, [...vouchers, ...overrides]) }
    : undefined;
  const { unanalysed } = questions;
  // Once the head has had an analysis, an override of its lack is spent, even if that report is lost again.
  const isUnanalysed =
    unanalysed !== undefined &&
    !firstCovering(
      unanalysed,
      overrides.filter(({ at }) => !wasWithdrawnSince(ledger, unanalysed, at)),
    );
  const has = (state: Acknowledgement['state']): boolean => acknowledgements.some((a) => a.state === state);

  let state: Decision['state'] = 'passed';
  if (has('pending') || (vouch && !vouch.by)) state = 'waiting';
  if (has('objected')) state = 'objected';
  if (isUnanalysed) state = 'unanalysed';
  return {
    state,
    acknowledgements,
    vouch,
    overrides: overrides.filter((answer) => counted.has(answer)),
    rejected: lastOfEachKind(all)
      .filter((answer) => !counted.has(answer) && isRelevant(answer, questions))
      .map((answer) => ({ answer, reason: explainRejection(answer, questions, ledger, people) })),
  };
}

function acknowledge(
  assignment: Assignment,
  valid: AnswerWithCoverage[],
  people: People,
  counted: Set<Answer>,
): Acknowledgement {
  const { owners, findings } = assignment;
  const keys = findings.map(answerKeys);
  const relevant = (intent: Answer['intent']): AnswerWithCoverage[] =>
    valid.filter(
      (answer) =>
        answer.intent === intent &&
        (intent === 'override' || speaksFor(answer, owners, people)) &&
        keys.some((each) => each.some(answer.covers)),
    );
  const [yeses, objections, overrides] = [relevant('ack'), relevant('nack'), relevant('override')];
  for (const answer of [...yeses, ...objections, ...overrides]) counted.add(answer);

  const leftBy = (answers: AnswerWithCoverage[]): Finding[] =>
    findings.filter((_, index) => !answers.some((answer) => keys[index]?.some(answer.covers)));
  const unanswered = leftBy([...yeses, ...overrides]);
  const inForce = objections.filter((no) => !overrides.some(({ at }) => isAfter(at, no.at)));
  const outcome = (): Pick<Acknowledgement, 'state' | 'answers'> => {
    if (inForce.length > 0) return { state: 'objected', answers: inForce };
    if (unanswered.length > 0) return { state: 'pending', answers: yeses };
    if (objections.length === 0 && leftBy(yeses).length === 0)
      return { state: 'acknowledged', answers: yeses };
    return { state: 'overridden', answers: [...objections, ...overrides] };
  };
  const alone = isAuthorAlone(owners, people);
  return {
    ...assignment,
    ...outcome(),
    unanswered,
    people: expandTeams(owners, people).filter((person) => alone || !sameHandle(person, people.author)),
    unresolvedTeams: findUnresolvedTeams(owners, people),
    isAuthorAlone: alone,
  };
}

function isVouch(answer: Answer): boolean {
  return answer.intent === 'vouch' || (answer.intent === 'ack' && answer.byReview);
}

function mayVouch(answer: Answer, people: People): boolean {
  return !sameHandle(answer.author, people.author) && people.canWrite(answer.author);
}

/** Only a person's last try at each kind of answer is worth explaining. */
function lastOfEachKind(answers: AnswerWithCoverage[]): AnswerWithCoverage[] {
  const kindOf = ({ author, intent }: Answer): string =>
    `${author.toLowerCase()} ${intent === 'nack' ? 'ack' : intent}`;
  return [...new Map(answers.map((answer) => [kindOf(answer), answer])).values()];
}

function isRelevant(answer: Answer, { assignments, unanalysed, vouch }: Questions): boolean {
  if (vouch !== undefined && isVouch(answer)) return true;
  if (answer.intent === 'override') return assignments.length > 0 || (unanalysed ?? vouch) !== undefined;
  return answer.intent !== 'vouch' && assignments.length > 0;
}

function explainRejection(
  answer: Answer,
  { assignments, vouch }: Questions,
  ledger: Ledger,
  people: People,
): RejectionReason {
  const invalidity = findInvalidity(answer, people);
  if (invalidity) return invalidity;
  const hasSay =
    answer.intent === 'override' ||
    (vouch !== undefined && isVouch(answer) && mayVouch(answer, people)) ||
    (answer.intent !== 'vouch' && assignments.some(({ owners }) => speaksFor(answer, owners, people)));
  if (!hasSay) {
    if (sameHandle(answer.author, people.author)) return 'author';
    if (answer.intent === 'vouch' || assignments.length === 0) return 'may-not-vouch';
    const mayBeMember = assignments.some(({ owners }) => findUnresolvedTeams(owners, people).length > 0);
    return mayBeMember ? 'team-unknown' : 'not-an-owner';
  }
  if (isInGap(ledger, answer.at)) return 'record-lost';
  return answer.intent === 'nack' ? 'lapsed' : 'too-early';
}

/** The decision before anyone has answered, as the CLI and the analyze step show it. */
export function undecided(assignments: Assignment[]): Decision {
  return {
    state: assignments.length > 0 ? 'waiting' : 'passed',
    acknowledgements: assignments.map((assignment) => ({
      ...assignment,
      state: 'pending',
      answers: [],
      unanswered: assignment.findings,
      people: [],
      unresolvedTeams: [],
      isAuthorAlone: false,
    })),
    overrides: [],
    rejected: [],
  };
}
