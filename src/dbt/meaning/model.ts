import { isDeepStrictEqual } from 'node:util';
import {
  compareQueries,
  compareWhole,
  mergeMeanings,
  type MeaningDifference,
} from '../../sql/meaning/compare.js';
import { identify } from '../../sql/fingerprint/id.js';
import type { BoundQuery } from '../../sql/bind/bound.js';
import type { ModelSql, RenderedVariant } from '../analyzer/read.js';
import type { ProjectPair } from '../pairing/projects.js';
import type { DbtNode } from '../project.js';
import { keyOnHead, modelsToInline, sideTables } from './tables.js';
import { runSettings, sourceText } from './text.js';

/** How a model's contents differ because of its own code, and not because of what its parents now hold. */
export function compareModelMeaning(
  base: DbtNode,
  head: DbtNode,
  projects: ProjectPair,
): MeaningDifference | undefined {
  const { sql } = projects;
  const settings = sql.head.edits?.mayDiffer(head)
    ? compareWhole(
        runSettings(base, projects.base),
        runSettings(head, projects.head, (text) => sql.withFormerNames(head.id, text)),
        'its hooks, or how a run merges rows, changed',
      )
    : undefined;
  const inCode = sql.touched(head.id) ? compareCode(base, head, projects) : undefined;
  // A `*` over unknown columns may give any name, so both names of a renamed column seem to be on both sides.
  for (const name of inCode?.columns.size ? [...sql.formerNames(head.id)].flat() : [])
    inCode?.columns.delete(name);
  return mergeMeanings([inCode?.rows !== undefined || inCode?.columns.size ? inCode : undefined, settings]);
}

function compareCode(base: DbtNode, head: DbtNode, projects: ProjectPair): MeaningDifference | undefined {
  const [before, after] = [projects.sql.base.readSql(base), projects.sql.head.readSql(head)];
  const [olds, news] = comparableVariants(before, after);
  if (!olds || !news) {
    // Python's layout is part of its meaning.
    const isSql = head.code?.language === 'sql';
    const texts = isSql
      ? [sourceText(before.raw, projects.base), sourceText(after.raw, projects.head)]
      : [base.code?.digest, head.code?.digest];
    const reason = (after.doubt ?? before.doubt)?.reason ?? 'its Jinja could not be run';
    return compareWhole(texts[0], texts[1], `its code changed, and ${reason}`);
  }
  const conditions = [olds, news].map((variants) =>
    variants.map(({ condition }) => (variants.length > 1 ? condition : '')),
  );
  if (olds.length !== news.length || !isDeepStrictEqual(conditions[0], conditions[1])) {
    return compareBranches(olds, news, base, head, projects);
  }
  return mergeMeanings(
    olds.map((old, index) => compareVariants(old, news[index] ?? old, base, head, projects)),
  );
}

/** Compiled code stands in only where both sides have it, since dbt and we write the same query in other words. */
function comparableVariants(before: ModelSql, after: ModelSql): (RenderedVariant[] | undefined)[] {
  const rendered = [before.rendered(), after.rendered()];
  if (!rendered.includes(undefined) || before.doubt || after.doubt) return rendered;
  const isCompiled = [before, after].every(({ isCompiled }) => isCompiled);
  return isCompiled
    ? [before, after].map(({ variants }) => variants.map((variant) => ({ ...variant, condition: '' })))
    : rendered;
}

/** Where the branches differ, any run of one side may stand against any of the other. */
function compareBranches(
  olds: RenderedVariant[],
  news: RenderedVariant[],
  base: DbtNode,
  head: DbtNode,
  projects: ProjectPair,
): MeaningDifference | undefined {
  const [old, now] = [olds[0], news[0]];
  if (!old || !now) return undefined;
  const all = [
    ...olds.map((each) => compareVariants(each, now, base, head, projects)),
    ...news.slice(1).map((each) => compareVariants(old, each, base, head, projects)),
  ];
  const difference = mergeMeanings(all);
  const conditions = (variants: RenderedVariant[]): string[] => variants.map(({ condition }) => condition);
  return (
    difference && {
      ...difference,
      before: identify(difference.before, conditions(olds)),
      after: identify(difference.after, conditions(news)),
    }
  );
}

function compareVariants(
  old: RenderedVariant,
  now: RenderedVariant,
  base: DbtNode,
  head: DbtNode,
  projects: ProjectPair,
): MeaningDifference | undefined {
  const { sql } = projects;
  const readsSameTables = head.parents.every((id) => keyOnHead(id, sql) === id);
  if (old.sql === now.sql && readsSameTables && !sql.touched(head.id)?.causes.size) return undefined;
  const [before, after] = [sql.base.bound(base, old.query), sql.head.bound(head, now.query)];
  // To name a column that a parent has lost is a failure, and no change of this model's logic.
  const namesLost = Boolean(sql.touched(head.id)?.causes.size) && countMissing(after) > countMissing(before);
  const bound = [before, namesLost ? sql.restored.boundWith(head, now.query) : after];
  const difference = compareQueries(old.query, now.query, sideTables(base, head, projects), bound);
  const inlined =
    difference && base.code?.digest !== head.code?.digest ? modelsToInline(base, head, projects) : undefined;
  if (!difference || !inlined?.size) return difference;

  // A step may have moved between this model and its parents. What is the same either way has not changed here.
  const overall = compareQueries(old.query, now.query, sideTables(base, head, projects, inlined));
  if (!overall) return undefined;
  if (difference.rows && overall.rows) return difference;
  const columns = new Map(
    [...overall.columns].flatMap(([key, column]) =>
      difference.rows
        ? [[key, column]]
        : difference.columns.has(key)
          ? [[key, difference.columns.get(key) ?? column]]
          : [],
    ),
  );
  return columns.size > 0 ? { ...difference, rows: undefined, columns } : undefined;
}

function countMissing(bound: BoundQuery | undefined): number {
  return bound?.references.filter(({ binding }) => binding === 'missing').length ?? 0;
}
