import { quote } from '../../model/change.js';
import { asFields, isFields, asText, type Fields } from '../../support/json.js';
import { findStrategy, type Strategy } from '../../warehouses/stored.js';
import { aboutEach, nameSome, type RunEffect } from './effect.js';
import {
  cannotRetype,
  convertValues,
  describeRetyping,
  retypingEffect,
  writeIntoOldType,
} from './retyping.js';
import type { Retyping } from './shape.js';
import { isInSetting, lackColumns, recomputeKey, type StoredTable } from './table.js';

const SETTINGS = ['fail', 'append_new_columns', 'sync_all_columns'];
const MATCHED_BY = { key: 'unique_key', time: 'event_time', partitions: undefined };
/** What BigQuery's `partition_by` has where nothing is written. */
const PARTITION_DEFAULTS: Fields = {
  data_type: 'date',
  granularity: 'day',
  time_ingestion_partitioning: false,
};

/** What the next ordinary run of an incremental model does to its table. */
export function runIncremental(table: StoredTable): RunEffect[] {
  const { after, stored } = table;
  const strategy = findStrategy(after, stored);
  // dbt takes any other word for `ignore`.
  const setting =
    strategy?.onSchemaChange ?? SETTINGS.find((it) => it === after.on_schema_change) ?? 'ignore';
  const unreadable = aboutEach('fails', table.gained.filter(table.isReadBack), (names) => [
    `The next run fails: its query reads ${names} from its own table, which has no such column yet`,
    `add ${names}`,
  ]);
  const stale = aboutEach('fails', table.lost.filter(table.isReadBack), (names) => [
    `Its query still reads ${names} from its own table, and no longer gives it. Edit that first, since a full refresh does not help`,
    `drop ${names}`,
  ]);
  const refusals = unreadable.length > 0 ? unreadable : checkSchema(table, setting);
  const writes = refusals.length > 0 || !strategy ? [] : write({ ...table, strategy, setting });
  const keys =
    strategy?.replaces === 'key'
      ? recomputeKey(table, 'a row that is seen again is added a second time')
      : [];
  return [...stale, ...refusals, ...writes, ...keys, ...changeLayout(table, strategy)];
}

/** Where `on_schema_change` itself stops the run. */
function checkSchema(
  { lost, gained, retyped, stored, warehouse }: StoredTable,
  setting: string,
): RunEffect[] {
  const start = `The next run fails under ${quote(`on_schema_change: ${setting}`)}`;
  const isStrict =
    setting === 'fail' || (setting === 'append_new_columns' && stored.appendsStrictly === true);
  const isSync = setting === 'sync_all_columns';
  // Text of another length is no difference to dbt.
  const types = retyped
    .filter(({ before, after }) => before.family !== 'text' || after.family !== 'text')
    .filter((retyping) => isStrict || (isSync && cannotRetype(retyping, warehouse, stored)));
  const unable = isSync ? ', which the adapter cannot do to the table' : '';
  return [
    ...aboutEach('fails', isStrict || (isSync && stored.cannotDropColumns) ? lost : [], (names) => [
      `${start}: the query loses ${names}${unable}`,
      `drop ${names}`,
    ]),
    ...aboutEach('fails', setting === 'fail' ? gained : [], (names) => [
      `${start}: the query gains ${names}`,
      `add ${names}`,
    ]),
    ...types.map((it) => retypingEffect(it, 'fails', `${start}: ${describeRetyping(it)}${unable}`)),
  ];
}

/** A column that the base had, and the name that the head gives it. */
interface Rename {
  from: string;
  to: string;
}

/** A table that the run goes on to write to. `setting` is the `on_schema_change` that holds. */
interface WrittenTable extends StoredTable {
  strategy: Strategy;
  setting: string;
}

function write(table: WrittenTable): RunEffect[] {
  const { lost, gained, order, strategy, setting } = table;
  const types = table.retyped.flatMap((it) => writeRetyped(it, table));
  const isIgnored = setting === 'ignore';
  if (strategy.writes === 'by position' && (order || (isIgnored && lost.length !== gained.length))) {
    const kept = order?.before.filter((name) => setting !== 'sync_all_columns' || !lost.includes(name));
    const columns = kept ? [...kept, ...(isIgnored ? [] : gained)] : lost;
    const misfits = fillByPosition(columns, order?.after ?? gained, table);
    if (misfits.length > 0) return [...misfits, ...types];
  }
  const renames = lost.flatMap((from): Rename[] => {
    const to = gained.find((name) => table.compareValues(from, name) === 'same');
    return to === undefined ? [] : [{ from, to }];
  });
  return [...loseColumns(table, renames), ...gainColumns(table, renames), ...types];
}

function writeRetyped(retyping: Retyping, table: WrittenTable): RunEffect[] {
  const { strategy, setting } = table;
  if (setting === 'sync_all_columns') return convertValues(retyping, 'stored', table);
  const isKey = strategy.replaces === 'key' && isInSetting(table.after, 'unique_key', retyping.name);
  const stored = strategy.needsKeyKind ? { ...table.stored, comparesAnyKinds: false } : table.stored;
  return writeIntoOldType(retyping, isKey, { ...table, stored });
}

function loseColumns(table: WrittenTable, renames: Rename[]): RunEffect[] {
  const { setting, strategy } = table;
  const { writes } = strategy;
  const [olds, news] = [renames.map((it) => it.from), renames.map((it) => it.to)];
  const [from, to] = [nameSome(olds), nameSome(news)];
  const renamed = (outcome: RunEffect['outcome'], text: string): RunEffect[] =>
    aboutEach(outcome, outcome === 'omits' ? news : olds, () => [text, `rename ${from} to ${to}`]);
  const dropped = table.lost.filter((name) => !olds.includes(name));
  if (setting === 'sync_all_columns')
    return renamed(
      'erases',
      `Past values are erased: ${quote(setting)} drops ${from}, and adds ${to} with nulls in the stored rows`,
    );
  if (writes === 'every column' || (writes === 'by name' && setting === 'ignore'))
    return [
      ...renamed(
        'fails',
        `The next run fails: it still selects ${from}, which the table has and the query now calls ${to}`,
      ),
      ...aboutEach('fails', dropped, (names) => [
        `The next run fails: it still selects ${names}, which the table has and the query no longer gives`,
        `drop ${names}`,
      ]),
    ];
  return [
    ...aboutEach('fails', table.lost.filter(table.isRequired), (names) => [
      `The next run fails: the query no longer gives ${names}, which is ${quote('not null')} in the table`,
      `let ${names} be null`,
    ]),
    ...(setting !== 'ignore'
      ? renamed('omits', `Past values never appear in ${to}: they stay in ${from}, which is null in new rows`)
      : writes === 'given columns'
        ? renamed('fails', `The next run fails: it writes ${to}, which the table still calls ${from}`)
        : renamed('omits', `${to} never appears: the table still calls it ${from}`)),
    ...aboutEach('harmless', dropped, (names) => [
      `${names} is no longer filled: it stays in the table, and is null in new rows`,
    ]),
  ];
}

function gainColumns(table: WrittenTable, renames: Rename[]): RunEffect[] {
  const { gained, after, strategy, setting } = table;
  const matching = strategy.replaces && MATCHED_BY[strategy.replaces];
  const matched = matching ? gained.filter((name) => isInSetting(after, matching, name)) : [];
  const added = gained.filter((name) => !matched.includes(name) && !renames.some(({ to }) => to === name));
  if (setting !== 'ignore')
    return [
      ...aboutEach('doubles', matched, (names) => [
        `Rows are doubled: ${names} in its ${quote(matching ?? '')} is null in the stored rows, so a row that is seen again is added a second time`,
        `add ${names} and fill it in the stored rows`,
      ]),
      ...aboutEach('harmless', added, (names) => [
        `${names} is added to the table, and is null in the stored rows`,
      ]),
    ];
  const isWritten = (name: string): boolean =>
    strategy.writes === 'given columns' ||
    (matching === 'unique_key' &&
      after.incremental_strategy !== 'delete+insert' &&
      isInSetting(after, 'merge_update_columns', name));
  const under = `under ${quote('on_schema_change: ignore')}, the default`;
  return [
    ...(matching ? lackColumns(table, matching) : []),
    ...aboutEach('fails', added.filter(isWritten), (names) => [
      `The next run fails: it writes ${names}, which is not added to the table ${under}`,
      `add ${names}`,
    ]),
    ...aboutEach(
      'omits',
      added.filter((name) => !isWritten(name)),
      (names) => [
        `${names} never appears in the table: ${under}, a run fills only the columns that are there`,
        `add ${names}`,
      ],
    ),
  ];
}

/** For a run that pairs the given columns with the table's by their places. A rename in place does no harm here. */
export function fillByPosition(
  columns: string[],
  given: string[],
  { lost, gained }: Pick<StoredTable, 'lost' | 'gained'>,
): RunEffect[] {
  const byHand = 'give the table the same columns in the same order';
  if (columns.length !== given.length) {
    const edits = [
      gained.length > 0 && `gains ${nameSome(gained)}`,
      lost.length > 0 && `loses ${nameSome(lost)}`,
    ];
    const text = `The next run fails: it fills the table's columns by position, and ${edits.filter(Boolean).join(' and ')}`;
    return [{ outcome: 'fails', subjects: [...lost, ...gained], text, byHand }];
  }
  const moved = given.filter((name, place) => columns.includes(name) && columns[place] !== name);
  return aboutEach('misplaces', moved, (names) => [
    `Values land in the wrong columns, or the run fails: it fills the table's columns by position, and ${names} moved`,
    byHand,
  ]);
}

function changeLayout({ before, after, stored }: StoredTable, strategy: Strategy | undefined): RunEffect[] {
  const read = (config: Fields, path: string): string =>
    spell(path.split('.').reduce<unknown>((value, key) => asFields(value)[key], config));
  return [...stored.layout, ...(stored.fixed ?? [])].flatMap((path): RunEffect[] => {
    const now = read(after, path);
    // `default` is Snowflake's word for no setting.
    if (read(before, path).replace(/^default$/, '') === now.replace(/^default$/, '')) return [];
    const name = quote(path);
    const say = (outcome: RunEffect['outcome'], text: string): RunEffect[] => [
      {
        outcome,
        text,
        subjects: [`${path} ${now}`],
        byHand: `copy its rows into a table with the new ${name}`,
      },
    ];
    if (stored.fixed?.includes(path))
      return say('fails', `The next run fails: the adapter cannot give a table another ${name}`);
    if (strategy?.replaces !== 'partitions' || !stored.partitioning?.includes(path))
      return say('ignores', `The new ${name} never takes effect: it applies only when the table is created`);
    return say(
      'erases',
      `Rows are erased or doubled, or the run fails: it replaces partitions by the new ${name}, and the table keeps the old one`,
    );
  });
}

/** One text for each way of writing a setting. */
function spell(value: unknown): string {
  if (Array.isArray(value)) return value.map(spell).join();
  if (!isFields(value))
    return (asText(value) ?? (value === true ? 'true' : '')).toLowerCase().replace(/[\s"`]/g, '');
  return Object.entries(value)
    .filter(([key, inner]) => key !== 'copy_partitions' && spell(inner) !== spell(PARTITION_DEFAULTS[key]))
    .map(([key, inner]) => `${key}:${spell(inner)}`)
    .sort()
    .join();
}
