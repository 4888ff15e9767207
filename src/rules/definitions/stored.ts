import { isNamedBelow, isOwnEdit, listEditedAbove } from '../../dbt/stored/next-run.js';
import type { RunEffect } from '../../dbt/stored/effect.js';
import type { DbtNode } from '../../dbt/project.js';
import { NOBODY, type Remedy } from '../../model/change.js';
import { displayName } from '../../model/project.js';
import { quoteAll } from '../../model/text.js';
import type { RuleContext } from '../dbt/context.js';
import type { ModelDifference, Rule } from '../rule.js';

/** How many effects and causes a message spells out. */
const MOST_SHOWN = 4;

export const refreshNeeded: Rule<'refresh-needed'> = {
  id: 'refresh-needed',
  severity: 'breaking',
  reach: NOBODY,
  needsNoContract: true,
  summary:
    'The next ordinary run of an incremental model, a snapshot or a seed fails or goes wrong over [the table that the base built](stored.md). That page says when it is only a warning.',
  example: 'An incremental model selects `*` from a parent that loses a column.',
  dbt: 'Passes in CI, which builds from nothing.',
  belowEdit(base, head, context) {
    const effects = context.predictRun(base, head).filter(({ outcome }) => outcome !== 'harmless');
    if (effects.length === 0) return [];
    const harmsOwner = ({ outcome, subjects }: RunEffect): boolean =>
      outcome === 'omits'
        ? subjects.some((column) => isNamedBelow(head, column, context.sql))
        : !['risks', 'rounds', 'ignores'].includes(outcome);
    const severity = !isOwnEdit(base, head, context) && effects.some(harmsOwner) ? 'breaking' : 'warning';
    return [{ ...describe(base, head, effects, context), remedy: advise(head, effects, context), severity }];
  },
};

export const pastRowsDiffer: Rule<'past-rows-differ'> = {
  id: 'past-rows-differ',
  severity: 'info',
  reach: NOBODY,
  needsNoContract: true,
  summary: 'The next run of such a table works, but leaves it unlike one that is built from nothing.',
  example: '`append_new_columns` adds a column, which is null in the stored rows.',
  dbt: 'Reports nothing.',
  belowEdit(base, head, context) {
    const effects = context.predictRun(base, head);
    // The worst comes first.
    return effects[0]?.outcome === 'harmless' ? [describe(base, head, effects, context)] : [];
  },
};

function describe(base: DbtNode, head: DbtNode, effects: RunEffect[], context: RuleContext): ModelDifference {
  const causes = isOwnEdit(base, head, context) ? [] : listEditedAbove(head, context.sql);
  const left = effects.length - MOST_SHOWN;
  const names = causes.slice(0, MOST_SHOWN).map(displayName);
  const sentences = [
    ...effects.slice(0, MOST_SHOWN).map(({ text }) => text),
    ...(left > 0 ? [`And ${left} more`] : []),
    ...(names.length > 0
      ? [
          `This follows from the edit of ${quoteAll(names)}${causes.length > names.length ? ', among others' : ''}`,
        ]
      : []),
  ];
  return {
    after: effects
      .map(({ outcome, subjects }) => `${outcome}: ${subjects.toSorted().join(', ')}`)
      .sort()
      .join('; '),
    text: sentences.join('. '),
    causes: causes.map(({ id }) => id),
    at: { inCode: true },
  };
}

function advise(head: DbtNode, effects: RunEffect[], { refreshing }: RuleContext): Remedy {
  const obstacle = refreshing.findObstacle(head);
  if (obstacle === undefined)
    return {
      advice: 'Give it a full refresh after merging, before its next run.',
      refresh: refreshing.select(head),
    };
  const steps = [...new Set(effects.map(({ byHand }) => byHand))].join('; ');
  return {
    advice: `It cannot be refreshed: ${obstacle}. Alter its table by hand before its next run: ${steps}.`,
  };
}
