import type { Assignment, Finding } from '../owners/assign.js';
import { sameHandle } from '../owners/handle.js';
import { speaksFor, type AnswerWithCoverage } from './answer-validity.js';
import { ANY_FINDING, findingId, objectionKey, type Ledger } from './ledger.js';
import type { People } from './people.js';

/** An objection, and the findings that it holds. */
export interface Objection {
  answer: AnswerWithCoverage;
  findings: Set<Finding>;
}

/**
 * An objection belongs to the person and the finding. It takes an owner to make one, but once the ledger has it, it
 * stays when the owners change or the person's login does.
 */
export function findObjections(
  assignments: Assignment[],
  valid: AnswerWithCoverage[],
  ledger: Ledger,
  people: People,
): Objection[] {
  const recorded = new Set(ledger.objections);
  return valid
    .filter(({ intent }) => intent === 'nack')
    .map((answer) => {
      const owned = assignments
        .filter(({ owners }) => speaksFor(answer, owners, people))
        .flatMap(({ findings }) => findings.filter(answer.coversFinding));
      const ownedIds = new Set(owned.map(findingId));
      const mayHaveOwnedAny =
        owned.length === 0 &&
        recorded.has(objectionKey(answer.id, ANY_FINDING)) &&
        !sameHandle(answer.author, people.author) &&
        people.canWrite(answer.author);
      const wasOwned = (id: string): boolean =>
        !ownedIds.has(id) && (mayHaveOwnedAny || recorded.has(objectionKey(answer.id, id)));
      const kept = assignments.flatMap(({ findings }) =>
        findings.filter((finding) => wasOwned(findingId(finding)) && answer.coversFinding(finding)),
      );
      return { answer, findings: new Set([...owned, ...kept]) };
    });
}

export function objectionKeys(objections: Objection[]): string[] {
  return objections.flatMap(({ answer, findings }) =>
    [...findings].map((finding) => objectionKey(answer.id, findingId(finding))),
  );
}
