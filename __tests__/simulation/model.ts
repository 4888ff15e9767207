/** What the gate should say, worked out from what people saw and said. It shares no code with the gate. */

/** Dropping a column breaks one consumer of each of these teams. */
export const READERS: Record<string, string[]> = {
  discount: ['finance', 'marketing'],
  order_total: ['finance'],
  promo_code: ['marketing'],
  customer_id: ['fulfilment'],
};

export const AUTHOR = 'core-engineer';
export const ADMIN = 'repo-admin';
export const TEAMS: Record<string, string[]> = {
  finance: ['finance-analyst', 'finance-lead'],
  marketing: ['marketing-analyst', 'finance-lead', AUTHOR],
  fulfilment: ['fulfilment-analyst'],
};

export type Verdict = 'success' | 'pending' | 'failure';

export interface Answer {
  by: string;
  kind: 'yes' | 'no' | 'override';
  isReview: boolean;
  /** The dropped columns that the comment showed when this was said. */
  saw: string[];
  /** How many heads had been pushed by then. */
  headCount: number;
  /** Whether a run had recorded what it saw, undisturbed, and that record still exists. */
  isOnRecord: boolean;
  /** Whether an undisturbed run has read it. Until then, the comment's history is part of that record. */
  isRead?: boolean;
  isEdited?: boolean;
  /** Deleted or dismissed. */
  isTakenBack?: boolean;
}

/** Which columns an answer is taken to cover. */
export type Coverage = (answer: Answer) => string[];

export const exactly: Coverage = (answer) => answer.saw;

/** Where the record was lost, a yes may have to be given again, and an objection may hold for too much. */
export const atLeast: Coverage = (answer) => {
  if (answer.isOnRecord) return answer.saw;
  return answer.kind === 'no' ? Object.keys(READERS) : [];
};

export function answersInForce(answers: Answer[]): Answer[] {
  const laterBy = (answer: Answer, among: Answer[]) =>
    among
      .slice(among.indexOf(answer) + 1)
      .filter((later) => later.by === answer.by && later.kind !== 'override');
  const valid = answers
    .filter((answer) => !answer.isReview || !laterBy(answer, answers).some((later) => later.isReview))
    .filter((answer) => !answer.isTakenBack && (!answer.isEdited || answer.kind === 'no'))
    .filter((answer) => (answer.kind === 'override' ? answer.by === ADMIN : answer.by !== AUTHOR));
  return valid.filter(
    (answer) =>
      answer.kind === 'override' ||
      laterBy(answer, valid).every((later) => answer.kind === 'yes' && later.kind === 'yes'),
  );
}

export function verdictOf(dropped: string[], answers: Answer[], covered: Coverage): Verdict {
  const standing = answersInForce(answers);
  const verdicts = Object.entries(TEAMS).map(([team, members]) => {
    const columns = dropped.filter((column) => READERS[column].includes(team));
    const relevant = standing
      .filter((answer) => answer.kind === 'override' || members.includes(answer.by))
      .filter((answer) => covered(answer).some((column) => columns.includes(column)));
    const sinceOverride = relevant.slice(relevant.findLastIndex((answer) => answer.kind === 'override') + 1);
    if (sinceOverride.some((answer) => answer.kind === 'no')) return 'failure';
    const answered = relevant.filter((answer) => answer.kind !== 'no').flatMap(covered);
    return columns.every((column) => answered.includes(column)) ? 'success' : 'pending';
  });
  return (['failure', 'pending'] as const).find((verdict) => verdicts.includes(verdict)) ?? 'success';
}
