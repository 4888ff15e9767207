import type { Answer } from '../../gate/answers.js';
import { isOpen, type Acknowledgement } from '../../gate/decide.js';
import { nodeIn } from '../../model/analysis.js';
import { ownersKey } from '../../owners/handle.js';
import { markdownCode, markdownLink, markdownText } from '../escape.js';
import { count, describeOwnership, formatNumber, groupByNode, listFirst } from '../words.js';
import { branchLine, findingLine, groupIntoBranches } from './consumers.js';
import { bullets, fold, withItems, type Page } from './page.js';

const ORDER: Acknowledgement['state'][] = ['objected', 'pending', 'overridden', 'acknowledged'];
const ICONS = { objected: '❌', pending: '⏳', overridden: '⏭️', acknowledged: '✅' };
const MOST_MENTIONS = 10;
/** How many lines of consumers the owners share, so that the list fits a screen. */
const SHARED_LINES = 9;

/** A list and not a table, which would scroll sideways on a phone, or wherever a name is long. */
export function ownersList(
  acknowledgements: Acknowledgement[],
  page: Page,
): { shown: string[]; folded: string[] } {
  const { ownerRows, consumersPerOwner } = page.limits;
  const sorted = acknowledgements.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state));
  const most = Math.max(1, Math.floor(SHARED_LINES / sorted.length));
  const entries = sorted.slice(0, ownerRows).map((each) => {
    const consumers = groupByNode(each.state === 'pending' ? each.unanswered : each.findings);
    return { each, consumers, branches: groupIntoBranches(consumers) };
  });
  const shown = entries.map(({ each, branches }) => {
    const left = branches.slice(most).flatMap(({ top, below }) => (top ? [top, ...below] : below)).length;
    const lines = branches.slice(0, most).map((branch) => branchLine(branch, page));
    return withItems(
      `${ICONS[each.state]} ${nameOwners(each)}: ${describeAnswer(each, page)}${describeSource(each, page)}`,
      lines.map((line, index) =>
        left > 0 && index === most - 1 ? `${line} · **${formatNumber(left)} more**` : line,
      ),
    );
  });
  const waiting = sorted
    .slice(ownerRows)
    .filter(isOpen)
    .map(({ owners }) => markdownCode(owners.join(' or ') || 'no owner'));
  const cut = entries.filter(({ consumers, branches }) => consumers.length > Math.min(most, branches.length));
  const whole = cut.map(({ each, consumers }) =>
    withItems(
      `${nameOwners(each)}: ${count(consumers.length, 'consumer')}`,
      listFirst(consumers, consumersPerOwner, (consumer) => findingLine(consumer, page)),
    ),
  );
  return {
    shown: [...bullets(shown), ...(waiting.length > 0 ? [`Also waiting for ${waiting.join(' ')}`] : [])],
    folded: consumersPerOwner > 0 ? fold("Each owner's consumers, one by one", bullets(whole)) : [],
  };
}

/** Handles have passed `HANDLE` or come from GitHub, so they are safe to write bare. */
export function mention(people: string[], page: Page): string {
  return listFirst(people, MOST_MENTIONS, (person) => (page.mentions ? person : markdownCode(person))).join(
    ', ',
  );
}

function nameOwners({ owners }: Acknowledgement): string {
  return `**${owners.map(markdownCode).join(' or ') || 'no owner'}**`;
}

/** Where the gate found these owners, in small print. */
function describeSource({ owners, findings }: Acknowledgement, page: Page): string {
  const { from, unmapped } = describeOwnership(findings);
  const isProducer = findings.every(
    ({ change, consumer }) =>
      consumer &&
      ownersKey(page.directory.findOwners(nodeIn(page.analysis, change.dataset)).owners) ===
        ownersKey(owners),
  );
  const details = [
    ...(owners.length > 0 ? [from] : []),
    ...(owners.length > 0 && isProducer ? ["only the producer's own team"] : []),
    ...(unmapped.length > 0 ? [`no GitHub user for ${listFirst(unmapped, 2, markdownCode).join(', ')}`] : []),
  ];
  return details.length > 0 ? ` <sub>${details.join('; ')}</sub>` : '';
}

function describeAnswer(acknowledgement: Acknowledgement, page: Page): string {
  const { state, answers, owners, people, unresolvedTeams, isAuthorAlone, isReworded } = acknowledgement;
  const who = (answer: Answer): string => markdownLink(markdownCode(answer.author), answer.url);
  const withReason = (answer: Answer): string =>
    answer.reason ? `${who(answer)}: “${markdownText(answer.reason, 200)}”` : who(answer);
  const latest = (intent: Answer['intent']): string => {
    // A bare approval does not take back what the person wrote with an earlier yes.
    const given = answers.filter((answer) => answer.intent === intent);
    const byPerson = new Map([...given, ...given.filter(({ reason }) => reason)].map((a) => [a.author, a]));
    const wordsFirst = [...byPerson.values()].sort((a, b) => Number(!a.reason) - Number(!b.reason));
    return listFirst(wordsFirst, 3, withReason).join(', ');
  };
  const alone = isAuthorAlone ? ' (the author, who is the only owner)' : '';

  if (state === 'acknowledged') return `yes from ${latest('ack')}${alone}`;
  if (state === 'objected') return `**Objects**, ${latest('nack')}`;
  if (state === 'overridden') {
    const objectors = latest('nack');
    return `Overridden${objectors ? ` over the objection of ${objectors}` : ''}`;
  }
  const whom = owners.length === 0 ? 'anyone with write access' : mention(people, page) + alone;
  const waiting = page.decision.state === 'failing' ? 'not yet answered' : `waiting${whom && ` for ${whom}`}`;
  return [
    waiting,
    ...(unresolvedTeams.length > 0 ? ["the team's members are not known"] : []),
    ...(answers.length > 0 ? [`${latest('ack')} answered before the newest break`] : []),
    ...(isReworded ? ['asked again: a new release of the gate may word the same findings differently'] : []),
  ].join('; ');
}
