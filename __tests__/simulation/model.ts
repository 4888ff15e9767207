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
  /** Those that it had ever shown by then. */
  everShown: string[];
  /** How many heads had been pushed by then. */
  headCount: number;
  /** Whether a run had recorded what it saw, undisturbed, and that record still exists. */
  isOnRecord: boolean;
  /** Off the record, and while overlapping runs could still overwrite every trace of what it saw. */
  isOverwritable: boolean;
  /** A later run wrote the comment and was disturbed, so the gate may no longer be sure what this saw. */
  isInDoubt?: boolean;
  isEdited?: boolean;
  /** Deleted or dismissed. */
  isTakenBack?: boolean;
}

/** Which columns a word is taken to cover. */
export type Reading = (word: Word) => string[];

export const exactly: Reading = (word) => word.saw;

/** Where the record was lost, a yes may be taken to cover a break that had been shown and then withdrawn. */
export const atMost: Reading = (word) => {
  if (word.kind === 'no') return word.isOverwritable ? [] : word.saw;
  return word.isOnRecord ? word.saw : word.everShown;
};

/** Where the record was lost, a yes may have to be given again, and an objection may hold for too much. */
export const atLeast: Reading = (word) => {
  if (word.kind !== 'no') return word.isOnRecord ? word.saw : [];
  return word.isOnRecord && !word.isInDoubt ? word.saw : Object.keys(READERS);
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
