// Seeded edits of DuckDB queries: some that may change what they compute, and some that never do.
import type { Generated, Random } from './sql-generator.js';

type Replacement = [RegExp, string[] | ((match: string) => string)];

function replaceOne(sql: string, [pattern, by]: Replacement, random: Random) {
  const matches = [...sql.matchAll(pattern)];
  if (matches.length === 0) return sql;
  const { 0: match, index } = random.pick(matches);
  return (
    sql.slice(0, index) + (Array.isArray(by) ? random.pick(by) : by(match)) + sql.slice(index + match.length)
  );
}

const MUTATIONS: Replacement[] = [
  [/\b(id|a|b|c|d|e|f|g|k|x|y)\b/gi, 'id a b c d e f g k x y'.split(' ')],
  [/\b\d\b/g, ['0', '1', '2', '3']],
  [/ (>|<>|<=|=) /g, [' > ', ' <> ', ' <= ', ' >= ', ' = ']],
  [/ [+*] /g, [' - ', ' * ', ' + ']],
  [/\b((left|full|semi|anti) )?join\b/g, ['join', 'left join', 'right join', 'full join']],
  [/\b(union all|union|except|intersect)\b/g, ['union all', 'union', 'except', 'except all', 'intersect']],
  [/\b(sum|max|coalesce|rank)\(/g, ['min(', 'count(', 'greatest(', 'dense_rank(']],
  [/\bselect( +distinct\b)?/g, ['select', 'select distinct']],
  [/ desc\b/g, ['', ' desc nulls first']],
  [/\b(distinct|include nulls|rollup|by name|natural|limit 4|else 0)\b/g, ['']],
  [/\bexists\b| in \(select/g, (match) => ` not ${match}`],
  [/\bpartition by\b/g, ['order by']],
  [/\bq\d+\./g, (match) => `q${Math.max(0, parseInt(match.slice(1)) - 1)}.`],
  [/\bt\d\b/g, ['t1', 't2', 't3']],
];

export function mutate(sql: string, random: Random) {
  for (;;) {
    const edited = replaceOne(sql, random.pick(MUTATIONS), random);
    // A recursion must still end.
    const counts = (text: string) =>
      text.match(/\(select 0, |union all select n \+ 1, q|where n < 3/g)?.length;
    if (edited !== sql && counts(edited) === counts(sql)) return edited;
  }
}

const REWRITES: ((query: Generated, random: Random) => string)[] = [
  ({ sql }) =>
    sql.replace(
      /\b(select|from|where|sum|coalesce|join|case|when)\b/g,
      (word) => `\n  ${word.toUpperCase()}`,
    ),
  ({ sql }) => `-- checked\n${sql.replaceAll(' from t', ' /* input */ from t')}`,
  ({ sql }) => sql.replace(/\b([qw])(\d+)\b/g, 'other_$1$2'),
  ({ sql }) => `with final as (${sql}) select * from final`,
  ({ sql }) => `with spare as (select max(k) from t3) select * from (${sql}) as inner_query`,
  ({ sql }) =>
    `with imported as (select * from t2) select * from (${/with t2 as/.test(sql) ? sql : sql.replace(/\bt2\b/g, 'imported')})`,
  ({ sql, columns }) => `select ${columns.map(({ name }) => name).reverse()} from (${sql})`,
  ({ sql, columns }) =>
    `select ${columns.map(({ name }) => `new_${name} as ${name}`)} from (select ${columns.map(({ name }) => `${name} as new_${name}`)} from (${sql}))`,
  ({ sql }) => `select *, 1 as added from (${sql})`,
  ({ sql }) => `select * from (${sql}) where true`,
  ({ sql }) =>
    sql.replaceAll('<>', '!=').replaceAll('left join', 'left outer join').replaceAll('count(*)', 'count(1)'),
  ({ sql }) => sql.replaceAll('coalesce(', 'ifnull(').replaceAll('as bigint)', 'as int8)'),
  ({ sql }) =>
    sql
      .replace(/(where|when) ([\w."]+) > 2/g, '$1 2 < $2')
      .replace(/\(([\w."]+) \+ ([\w."]+)\)/g, '($2 + $1)'),
  ({ sql }) =>
    sql.replace(/ on ([\w."]+) = ([\w."]+)(?=[ )]|$)/g, ' on ($2 = $1)').replace(/ as (q\d)/g, ' $1'),
];

export function rewrite(query: Generated, random: Random) {
  for (;;) {
    const sql = random
      .some(REWRITES, 3)
      .reduce((text, edit) => edit({ ...query, sql: text }, random), query.sql);
    if (sql !== query.sql) return sql;
  }
}

/** Each keeps the columns `a`, `b` and `c`, so that steps can change places. `?` is its input. */
const STEPS = [
  'select * from ? where a > 1',
  'select * from ? where b is null or c < 3',
  'select a, coalesce(b, 0) as b, c from ?',
  'select a + 1 as a, b, c from ?',
  'select b as a, a as b, c from ?',
  'select a, b, 1 as c from ?',
  'select a, b, sum(c) over (partition by a) as c from ?',
  'select * from ? qualify rank() over (order by b) < 5',
  'select distinct * from ?',
  'select a, b, count(*) as c from ? group by a, b',
  'select a, max(b) as b, max(c) as c from ? group by rollup (a)',
  'select * from ? order by a, b, c limit 5',
  'select * from ? union all select a, b, c from t1',
  'select * from ? except select id, a, d from t2',
  'select a, b, (select max(o.b) from t1 o where o.a = i.a) as c from ? i',
  ...['join', 'left join', 'right join', 'full join'].flatMap((join) => [
    `select l.a, r.b, r.c from (select a, d as b, e as c from t2) l ${join} ? r on l.a = r.a`,
    `select l.a, l.b, r.c from ? l ${join} (select k as a, g as c from t3) r on l.a = r.a`,
    `select l.a, r.b, l.c from t1 l ${join} ? r on l.a = r.c`,
    `select a, r.b, l.c from t1 l ${join} ? r using (a)`,
  ]),
];

/** One chain of steps, and the same with two of them swapped, one dropped or one repeated. */
export function reorderedSteps(random: Random): [string, string] {
  const steps = Array.from(
    { length: 2 + random.below(3) },
    () => STEPS[random.below(random.chance(60) ? 15 : STEPS.length)]!,
  );
  const at = random.below(steps.length - 1);
  const [one, next] = [steps[at]!, steps[at + 1]!];
  const other = steps.toSpliced(
    at,
    2,
    ...random.pick([[next, one], [next, one], [next, one], [next], [one, one, next]]),
  );
  const chain = (all: string[]) =>
    all.reduce((input, step) => step.replace('?', `(${input})`), 'select a, b, c from t1');
  return [chain(steps), chain(other)];
}
