import { quote } from '../../model/change.js';
import type { Fields } from '../../support/json.js';
import type { StoredTables } from '../../warehouses/stored.js';
import { compareInferred, writtenType, type InferredType } from '../../warehouses/types/inferred.js';
import type { ModelAnalyzer } from '../analyzer/analyzer.js';
import { readSeed } from '../analyzer/listed.js';
import type { SqlPair } from '../pairing/sql-pair.js';
import type { DbtNode } from '../project.js';
import { aboutEach, type RunEffect } from './effect.js';
import { fillByPosition } from './incremental.js';
import { describeRetyping, retypingEffect } from './retyping.js';

interface SeedColumn {
  /** The family that dbt guesses from its values. Absent where it has none. */
  guessed?: string;
  declared?: InferredType;
}

/** The first that every value fits. A column that fits none is text. */
const GUESSES: [family: string, values: RegExp][] = [
  ['integer', /^[+-]?\d+$/],
  ['decimal', /^[+-]?[$€£]?(\d[\d,]*\.?\d*|\.\d+)(e[+-]?\d+)?%?$/i],
  ['date', /^\d{4}-\d\d?-\d\d?$/],
  ['timestamp', /^\d{4}-\d\d?-\d\d?([ T]\d.*)?$/],
  ['boolean', /^(true|false)$/i],
];

export function isSeedOverView(base: DbtNode | undefined, head: DbtNode): boolean {
  return head.kind === 'seed' && base?.dataset?.materialization === 'view';
}

/** What the next `dbt seed` does: it empties the table, and loads the file into the columns that are there. */
export function runSeed(
  base: DbtNode,
  head: DbtNode,
  config: Fields,
  sql: SqlPair,
  stored: StoredTables,
): RunEffect[] {
  if (stored.seeds === 'rebuilt') return [];
  const [old, now] = [readColumns(base, sql.base), readColumns(head, sql.head)];
  if (!old || !now) return [];
  const lost = [...old.keys()].filter((name) => !now.has(name));
  const gained = [...now.keys()].filter((name) => !old.has(name));
  // `fast: false` turns DuckDB's COPY off.
  const isByPosition = stored.seeds === 'by position' && config.fast !== false;
  const misfits = isByPosition ? fillByPosition([...old.keys()], [...now.keys()], { lost, gained }) : [];
  const header = isByPosition
    ? aboutEach('omits', gained, (names) => [
        `${names} never appears in the table, which keeps its old names`,
        `rename its columns`,
      ])
    : [
        ...aboutEach('fails', gained, (names) => [
          `The next run fails: the table has no column ${names} to load`,
          `add ${names}`,
        ]),
        ...aboutEach('harmless', lost, (names) => [`${names} stays in the table, and is null in every row`]),
      ];
  const types = [...now].flatMap(([name, column]) => {
    const before = old.get(name);
    return before ? loadIntoOldType(name, before, column, sql.head) : [];
  });
  return [...(misfits.length > 0 ? misfits : header), ...types];
}

function loadIntoOldType(
  name: string,
  old: SeedColumn,
  now: SeedColumn,
  { warehouse }: ModelAnalyzer,
): RunEffect[] {
  // dbt makes an `integer` of whole numbers, and of a column that has no values.
  const guess = (family = 'integer'): InferredType =>
    family === 'integer' ? writtenType(family, warehouse) : { family };
  const before = old.declared ?? guess(old.guessed);
  const after = now.declared ?? (now.guessed === undefined ? before : guess(now.guessed));
  const retyping = { name, before, after };
  const differences = compareInferred(before, after, warehouse).map(({ kind }) => kind);
  const say = (outcome: RunEffect['outcome'], start: string, end: string): RunEffect[] => [
    retypingEffect(retyping, outcome, `${start}: ${describeRetyping(retyping)}, and ${end}`),
  ];
  if (differences.length === 0) return [];
  const isDeclared = Boolean(old.declared ?? now.declared);
  const isFiner = ['integer decimal', 'date timestamp'].includes(`${before.family} ${after.family}`);
  const isMisfit =
    now.guessed === 'text'
      ? old.guessed !== 'text' && before.family !== 'text'
      : !isDeclared && before.family === 'integer' && !isFiner;
  if (isMisfit) return say('fails', 'The next run fails', 'its values do not fit the stored column');
  const kept = 'the table keeps the old type';
  if (!isDeclared) return isFiner ? say('rounds', 'New values are cut to fit', kept) : [];
  const isOnlyShorter =
    before.family === 'text' && after.family === 'text' && !differences.includes('widened');
  return isOnlyShorter ? [] : say('ignores', `The edit of ${quote('column_types')} never takes effect`, kept);
}

/** By name in lower case. Nothing where the file cannot be read. */
function readColumns(node: DbtNode, analyzer: ModelAnalyzer): Map<string, SeedColumn> | undefined {
  const { seed } = node;
  const text = analyzer.seedText(node);
  const [header, ...rows] = (seed && text !== undefined && readSeed(text, seed)) || [];
  const columns = header?.map((written, place): [string, SeedColumn] => {
    const name = written.trim().toLowerCase();
    const values = rows.map((row) => row[place]?.trim() ?? '').filter((value) => !/^(null)?$/i.test(value));
    const [family = 'text'] =
      GUESSES.find(([, pattern]) => values.every((value) => pattern.test(value))) ?? [];
    const type = seed?.types.get(name);
    const declared = type ? writtenType(type, analyzer.warehouse) : undefined;
    return [name, { guessed: values.length > 0 ? family : undefined, declared }];
  });
  return columns && new Map(columns);
}
