import { quote } from '../../model/change.js';
import { daysBetween, readDate } from '../../model/date.js';
import { displayName, type Node } from '../../model/project.js';
import { isModel, type Model } from '../../dbt/versions.js';
import { fairDate, isWritten } from '../notice.js';
import type { Pair } from '../../dbt/pairing/pair.js';
import type { Scope } from '../../dbt/pairing/projects.js';
import type { Declared } from '../../dbt/pairing/declared-columns.js';
import { quoteAll, shown } from '../../model/text.js';
import { aboutColumn, EVERY_READER, NOBODY, type DbtRule, type Found } from '../rule.js';

interface Dated {
  subject: string;
  before: unknown;
  after: unknown;
  about: Pick<Found, 'field' | 'reach' | 'at'>;
}

/** The dates that are new or moved, on the model and on its columns. */
function announcements(pair: Pair, scope: Scope): (Found & { isFair: boolean })[] {
  const model: Dated = {
    subject: pair.head.dataset.version === undefined ? 'The model' : `Version ${pair.head.dataset.version}`,
    before: pair.base.dataset.deprecationDate,
    after: pair.head.dataset.deprecationDate,
    about: { reach: EVERY_READER, at: { setting: 'deprecation_date' } },
  };
  const columns = pair.annotated().map(({ base, head }) => datedColumn(base, head));
  // A new column has no readers to tell, but a date that is too soon would let it go unasked once it has.
  const arrivals = pair
    .differences()
    .flatMap(({ kind, key }) => (kind === 'added' && scope.shapeOf(pair.head).declared.get(key)) || [])
    .flatMap((added) => announcement(datedColumn(undefined, added), scope) ?? []);
  return [
    ...[model, ...columns].flatMap((dated) => announcement(dated, scope) ?? []),
    ...arrivals.filter(({ isFair }) => !isFair),
  ];
}

function datedColumn(base: Declared | undefined, head: Declared): Dated {
  return {
    subject: `Column ${quote((base ?? head).path.join('.'))}`,
    before: base?.column.meta.remove_after,
    after: head.column.meta.remove_after,
    about: aboutColumn(base ?? head, 'meta'),
  };
}

function announcement(dated: Dated, scope: Scope): (Found & { isFair: boolean }) | undefined {
  const { subject, about } = dated;
  if (!isWritten(dated.after) || shown(dated.before) === shown(dated.after)) return undefined;
  const before = readDate(dated.before).day;
  const { day: after, problem } = readDate(dated.after);
  const unfair = (message: string, advice: string): Found & { isFair: boolean } => ({
    ...about,
    before,
    after: after ?? shown(dated.after),
    isFair: false,
    message,
    remedy: { advice },
  });
  if (after === undefined) {
    const message = `${subject} has a removal date, ${quote(shown(dated.after))}, that ${problem}.`;
    return unfair(message, `Write it as year, month and day, such as ${quote(fairDate(scope))}.`);
  }
  if (after === before) return undefined;
  const going = `${subject} may be removed after ${after}`;
  if (before !== undefined && after < before) {
    return unfair(
      `${going}, which is earlier than the ${before} that was promised.`,
      `Keep ${quote(before)}.`,
    );
  }
  const days = daysBetween(scope.today, after);
  const { noticeDays } = scope.policy;
  if (before === undefined && days < noticeDays) {
    const why = days < 0 ? 'which is already past' : `which gives less than ${noticeDays} days' notice`;
    return unfair(`${going}, ${why}.`, `Choose a later date, such as ${quote(fairDate(scope))}.`);
  }
  const message = `${going}${before === undefined ? '' : `, instead of ${before}`}.`;
  return { ...about, before, after, isFair: true, message };
}

function whereFair(wanted: boolean): DbtRule['kept'] {
  return (pair, scope) =>
    announcements(pair, scope).flatMap(({ isFair, ...found }) => (isFair === wanted ? found : []));
}

const deprecationTooSoon: DbtRule = {
  id: 'deprecation-too-soon',
  severity: 'breaking',
  summary:
    "A `deprecation_date`, or a column's `meta.remove_after`, is set with less than `notice-days` to go, is moved earlier, or cannot be read as one day.",
  example:
    '`deprecation_date` is set to yesterday, which would let the next pull request delete the model unasked.',
  dbt: 'Accepts any date.',
  kept: whereFair(false),
};

const deprecationAnnounced: DbtRule = {
  id: 'deprecation-announced',
  severity: 'warning',
  summary: 'A removal date is set with fair notice, or is moved later. The owners of its consumers are told.',
  example: '`deprecation_date` is set to six months from now.',
  dbt: 'Warns whoever parses a model that refs it. Has no dates for columns.',
  kept: whereFair(true),
};

const deprecatedReference: DbtRule = {
  id: 'deprecated-reference',
  severity: 'warning',
  summary:
    'A new ref points at a deprecated model. It is reported on the model or exposure that has the ref.',
  example: 'A new model selects from `fct_refunds`, which has a `deprecation_date`.',
  dbt: 'Warns of every such ref on every parse, old and new alike.',
  onHead(head, base, scope) {
    const targets = head.parents
      .map((id) => scope.head.project.nodes.get(id))
      .filter((parent): parent is Model => parent?.dataset?.deprecationDate !== undefined && isModel(parent))
      .filter((parent) => !(base && readAlready(base, head, parent, scope)));
    if (targets.length === 0) return [];
    const names = targets.map(displayName).sort();
    const [first] = targets.flatMap(({ dataset }) => readDate(dataset.deprecationDate).day ?? []).sort();
    return [
      {
        after: names.join(','),
        message: `It now reads ${quoteAll(names)}, which ${names.length > 1 ? 'are' : 'is'} deprecated${first ? ` and may be removed after ${first}` : ''}.`,
        reach: NOBODY,
        at: { inCode: true },
      },
    ];
  },
};

/** A ref is not new because its model took up versions, or because the latest version moved under it. */
function readAlready(base: Node, head: Node, parent: Model, scope: Scope): boolean {
  const follows = ({ refs }: Node): boolean =>
    refs.some(({ name, version }) => name === parent.name && version === undefined);
  if (follows(base) && follows(head) && parent.dataset.version === parent.dataset.latestVersion) return true;
  return base.parents.some((id) => {
    const old = scope.base.project.nodes.get(id);
    return id === parent.id || (old !== undefined && scope.successorOf(old) === parent);
  });
}

export const DEPRECATION_RULES = [deprecationTooSoon, deprecationAnnounced, deprecatedReference];
