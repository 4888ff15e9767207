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

export interface Word {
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

/** Which columns a word is taken to cover. */
export type Reading = (word: Word) => string[];

export const exactly: Reading = (word) => word.saw;

/** Where the record was lost, a yes may have to be given again, and an objection may hold for too much. */
export const atLeast: Reading = (word) => {
  if (word.isOnRecord) return word.saw;
  return word.kind === 'no' ? Object.keys(READERS) : [];
};

export function wordsThatStand(words: Word[]): Word[] {
  const laterBy = (word: Word, among: Word[]) =>
    among.slice(among.indexOf(word) + 1).filter((later) => later.by === word.by && later.kind !== 'override');
  const valid = words
    .filter((word) => !word.isReview || !laterBy(word, words).some((later) => later.isReview))
    .filter((word) => !word.isTakenBack && (!word.isEdited || word.kind === 'no'))
    .filter((word) => (word.kind === 'override' ? word.by === ADMIN : word.by !== AUTHOR));
  return valid.filter(
    (word) =>
      word.kind === 'override' ||
      laterBy(word, valid).every((later) => word.kind === 'yes' && later.kind === 'yes'),
  );
}

export function verdictOf(dropped: string[], words: Word[], covered: Reading): Verdict {
  const standing = wordsThatStand(words);
  const verdicts = Object.entries(TEAMS).map(([team, members]) => {
    const columns = dropped.filter((column) => READERS[column].includes(team));
    const heard = standing
      .filter((word) => word.kind === 'override' || members.includes(word.by))
      .filter((word) => covered(word).some((column) => columns.includes(column)));
    const sinceOverride = heard.slice(heard.findLastIndex((word) => word.kind === 'override') + 1);
    if (sinceOverride.some((word) => word.kind === 'no')) return 'failure';
    const answered = heard.filter((word) => word.kind !== 'no').flatMap(covered);
    return columns.every((column) => answered.includes(column)) ? 'success' : 'pending';
  });
  return (['failure', 'pending'] as const).find((verdict) => verdicts.includes(verdict)) ?? 'success';
}
