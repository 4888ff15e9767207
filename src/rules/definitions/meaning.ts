import { findEmptied } from '../../dbt/meaning/seed.js';
import type { Pair } from '../../dbt/pairing/pair.js';
import { isEdited } from '../../dbt/pairing/settings.js';
import type { Model } from '../../dbt/versions.js';
import { EVERY_CONSUMER, EVERYONE_DOWNSTREAM, NOBODY, quote } from '../../model/change.js';
import type { Column } from '../../model/dataset.js';
import { displayName } from '../../model/project.js';
import { asWritten, prose, quoteAll } from '../../model/text.js';
import { DBT_STORED, findStrategy } from '../../warehouses/stored.js';
import type { RuleContext } from '../dbt/context.js';
import { aboutColumn, type ModelDifference, type Rule } from '../rule.js';

export const grainChanged: Rule<'grain-changed'> = {
  id: 'grain-changed',
  severity: 'warning',
  reach: EVERYONE_DOWNSTREAM,
  needsNoContract: true,
  summary: "A model's `unique_key` changes, or a key that it declares [loses its proof](stored.md#grain).",
  example: '`group by customer_id` gains `channel`, and `customer_id` is still tested as unique.',
  dbt: 'Reports nothing.',
  kept(pair, context) {
    const [before, after] = [readUniqueKey(pair.base), readUniqueKey(pair.head)];
    const [wasIncremental, isIncremental] = [pair.base, pair.head].map(
      ({ dataset }) => dataset.materialization === 'incremental',
    );
    // A table that becomes incremental gains a key only to say what its rows already were, and the other way round.
    const isFirstStated = before.length === 0 && !wasIncremental;
    const isNoLongerUsed = after.length === 0 && wasIncremental && !isIncremental;
    if (after.length > 0 && wasIncremental && isIncremental && stopsMatching(pair, context))
      return [
        {
          before: before.join(),
          after: '',
          text: 'The `incremental_strategy` is now `append`, which does not use the `unique_key`, so a row that is seen again is added a second time',
          at: { setting: 'incremental_strategy' },
        },
      ];
    const former = after.map((key) => context.sql.withFormerNames(pair.head.id, key)).sort();
    if ([after.join(), former.join()].includes(before.join()) || isFirstStated || isNoLongerUsed) return [];
    if (!isEdited(pair, 'unique_key', context)) return [];
    return [
      {
        before: before.join(),
        after: after.join(),
        text: `The \`unique_key\` changed from ${quoteAll(before) || 'none'} to ${quoteAll(after) || 'none'}, so a row may stand for something else`,
        at: { setting: 'unique_key' },
      },
    ];
  },
  belowEdit(base, head, context) {
    const lost = context.findLostKey(base, head);
    if (!lost) return [];
    const { keys, reason, cause } = lost;
    return [
      {
        before: keys
          .map((key) => key.join())
          .sort()
          .join('; '),
        text: `Nothing keeps it to one row for each ${keys.map(quoteAll).join(', or for each ')} any more: ${cause ? `in ${quote(displayName(cause))}, ` : ''}${reason}`,
        causes: cause && [cause.id],
        at: { inCode: true },
      },
    ];
  },
};

function stopsMatching(pair: Pair, context: RuleContext): boolean {
  const [before = {}, after = {}] = [pair.base, pair.head].map(({ code }) => code?.load().config);
  return (
    after.incremental_strategy === 'append' &&
    Boolean(before.unique_key) &&
    findStrategy(before, context.warehouse.stored ?? DBT_STORED)?.replaces === 'key' &&
    isEdited(pair, 'incremental_strategy', context)
  );
}

function readUniqueKey({ dataset: { uniqueKey = [] } }: Model): string[] {
  const columns = uniqueKey.flatMap((key) => (key.includes('(') ? key : key.split(',')));
  return [...new Set(columns.map((column) => column.trim().toLowerCase().replace(/\s+/g, ' ')))].sort();
}

export const seedEmptied: Rule<'seed-emptied'> = {
  id: 'seed-emptied',
  severity: 'warning',
  reach: EVERYONE_DOWNSTREAM,
  needsNoContract: true,
  summary: 'A seed loses all of its rows, or all the values of a column.',
  example: 'A failed export leaves only the header of `countries.csv`.',
  dbt: 'Marks the seed as modified.',
  kept({ base, head }, { sql }) {
    const emptied = base.seed && sql.isEdited(head) ? findEmptied(base, head, sql) : [];
    const at = { inCode: true };
    return emptied === 'all'
      ? [{ text: 'The seed has no rows left, so a join to it finds nothing', at }]
      : emptied.map((name) => ({
          field: name,
          columns: [[name]],
          text: `Column ${quote(name)} has no values left`,
          at,
        }));
  },
};

interface Notes {
  subject: string;
  before: Pick<Column, 'description' | 'meta'>;
  after: Pick<Column, 'description' | 'meta'>;
  about: Pick<ModelDifference, 'field' | 'columns' | 'at'>;
}

/** The descriptions and `meta` of the model, then of each column where they differ. */
function listNotes(pair: Pair, setting: string): Notes[] {
  const about = { at: { setting } };
  return [
    { subject: 'the model', before: pair.base.dataset, after: pair.head.dataset, about },
    ...pair.annotated().map(({ base, head }) => ({
      subject: quote(base.path.join('.')),
      before: base.column,
      after: head.column,
      about: aboutColumn(base, setting),
    })),
  ];
}

export const classificationChanged: Rule<'classification-changed'> = {
  id: 'classification-changed',
  severity: 'warning',
  reach: EVERY_CONSUMER,
  summary: '`meta.pii` or `meta.sensitivity` changes on a model or a column.',
  example: '`email` loses `pii: true`.',
  dbt: 'Reports nothing.',
  kept: (pair) =>
    listNotes(pair, 'meta').flatMap((notes) => {
      const [before, after] = [readClassification(notes.before.meta), readClassification(notes.after.meta)];
      if (before === after) return [];
      const [from, to] = [before, after].map((text) => (text === '' ? 'none' : quote(text)));
      return [
        {
          ...notes.about,
          before,
          after,
          text: `The classification of ${notes.subject} changed from ${from} to ${to}`,
        },
      ];
    }),
};

function readClassification(meta: Record<string, unknown>): string {
  return ['pii', 'sensitivity']
    .flatMap((key) => {
      if (meta[key] === undefined) return [];
      const values = [meta[key]]
        .flat()
        .map((value) => asWritten(value).trim().toLowerCase().replace(/^yes$/, 'true'));
      const text = values.sort().join(' ');
      return ['', 'null', 'false', 'no'].includes(text) ? [] : `${key}: ${text}`;
    })
    .join(', ');
}

export const descriptionChanged: Rule<'description-changed'> = {
  id: 'description-changed',
  severity: 'info',
  reach: EVERYONE_DOWNSTREAM,
  summary: 'The description of a model or a column changes. Spacing is ignored.',
  example: '"Gross of tax" becomes "Net of tax".',
  dbt: 'Reports nothing.',
  kept: (pair) =>
    listNotes(pair, 'description').flatMap(({ subject, about, ...notes }) => {
      if (notes.before.description === notes.after.description) return [];
      const [before, after] = [notes.before, notes.after].map(({ description }) => prose(description));
      if (before === after) return [];
      const verb = before === '' ? 'was added' : after === '' ? 'was removed' : 'changed';
      return [{ ...about, before, after, text: `The description of ${subject} ${verb}` }];
    }),
};

export const ownerChanged: Rule<'owner-changed'> = {
  id: 'owner-changed',
  severity: 'warning',
  reach: NOBODY,
  summary: 'A model gets another owner, in its `meta` or through its group.',
  example: '`meta.owner` goes from `@acme/core` to `@acme/finance`.',
  dbt: 'Reports nothing.',
  kept({ base, head }) {
    const [from, to] = [base.owners[0]?.names ?? [], head.owners[0]?.names ?? []];
    const [before, after] = [from, to].map((names) =>
      [...new Set(names.map((name) => name.trim().toLowerCase()))].sort().join(),
    );
    if (before === after) return [];
    const text = `The owner changed from ${quoteAll(from) || 'nobody'} to ${quoteAll(to) || 'nobody'}`;
    const setting = head.owners[0]?.origin === 'group' ? 'group' : 'meta';
    return [{ before, after, text, at: { setting } }];
  },
};
