import { expect, test } from 'vitest';
import { checkSyntax } from '../../src/sql/failures/syntax.js';
import { warehouseNamed } from '../../src/warehouses/find.js';
import { findMistakes } from '../support/mistakes.js';

const TABLES = { t: { id: 'int', a: 'int', b: 'int' }, u: { id: 'int', c: 'int' } };
const ALL = 'bigquery clickhouse duckdb postgres redshift snowflake spark sqlserver trino';
const but = (names: string) => ALL.replace(new RegExp(`\\b(${names.replaceAll(' ', '|')})\\b`, 'g'), '');

/** `»` marks where the mistake must be shown. */
test.each([
  ['select a as x »t.b from t', ALL],
  ['select t.a »t.b from t', ALL],
  ['select a x »b from t', ALL],
  ['select sum(a) »count(*) as n from t', ALL],
  ['select a »case when b > 0 then 1 end as x from t', ALL],
  ['select coalesce(a »b) as x from t', ALL],
  ['select a from t where a > 0 »b < 9', but('clickhouse')],
  ['select a from t »and a > 0', but('clickhouse')],
  ['select a from t where a > 0 »where b < 9', but('clickhouse')],
  ['select a from t group by a »where a > 0', but('clickhouse')],
  ['select a »+ from t', ALL],
  ['select case when a > 0 then 1», when a < 0 then 2 end as x from t', ALL],
  ['select case when a > 0 1 »end as x from t', ALL],
  ['select a from t »union all', ALL],
  ['select a», from t', 'postgres spark sqlserver trino'],
  ['select a from t order by a»,', 'bigquery postgres spark sqlserver trino'],
  ['with x as (select a from t)», select a from x', but('clickhouse duckdb snowflake')],
  ['with x as (select a from t), »with y as (select a from x) select a from y', ALL],
  ['with x as (select a from t), »x as (select a from t) select a from x', but('clickhouse snowflake')],
  ['with x as (select a from »y), y as (select a from t) select a from x', but('clickhouse snowflake')],
  ['select 1 as n from t x join u »x on 1 = 1', 'bigquery postgres redshift sqlserver'],
  ['select a from t left »join u where c > 0', but('clickhouse snowflake spark')],
  ['select a from t »order by a union all select c from u', but('clickhouse snowflake sqlserver')],
  ['select a from t join u on sum(»a) > c', ALL],
  ['select »row_number() as n from t', ALL],
  ['select count(a) as n from t where »count(*) > 1', ALL],
  ['select a as x »(a + b) as y from t', ALL],
  ['select a from t where a > 0», b > 0', but('clickhouse')],
  ['select sum(lag(»a) over (order by b)) as n from t', ALL],
  ['select a, sum(»b) from t group by a', 'bigquery sqlserver'],
  ['select »nothing from t', ALL],
  ['select »a, count(*) as n from t', ALL],
  ['select »id from t join u on a = c', but('clickhouse')],
  ['select »id from t join u using (id) join u v on a = v.c', but('clickhouse duckdb snowflake')],
  ['select t.id, u.»id from t join u on a = c', but('clickhouse duckdb')],
  ['with x as (select a from »paid), piad as (select a from t) select a from t', 'postgres spark trino'],
  ['select »a from t join t x using (id)', but('clickhouse snowflake')],
  ['select »c from t join u using (id) join u v on a = v.c', but('clickhouse')],
  ['select count(*) as n from t order by »a', but('snowflake')],
  ['select b, count(*) as n from t group by b order by »a', ALL],
])('%s fails on: %s', (marked, warehouses) => {
  const places = ALL.split(' ').flatMap((name) =>
    findMistakes(marked.replace('»', ''), name, TABLES).mistakes.map(({ span }) => `${name} ${span?.start}`),
  );
  expect(places).toEqual(warehouses.match(/\w+/g)!.map((name) => `${name} ${marked.indexOf('»')}`));
});

test.each([
  ['postgres', 'select a::double precision x, b is not distinct from c or d y from t'],
  ['postgres', "select interval '1' day d, date '2024-01-31' e, a at time zone 'utc' f from t"],
  ['postgres', 'select distinct on (a) a, b operator(public.+) c as d, 1 as from from t'],
  ['postgres', 'select 1 from t join u join v on v.a = u.a on u.a = t.a natural left join w cross join z'],
  ['postgres', '(select a from t order by a) union all select a from t order by a'],
  ['duckdb', 'select x: a, * exclude b, count(*) filter (where a > 0) n, from t group by all'],
  ['bigquery', 'select as struct * except (a), array<struct<a int64, b int64>>[] c from t left join t.items'],
  ['bigquery', 'select a from t |> where a > 0 |> where b > 0 |> select a'],
  ['snowflake', 'select top 5 a, nth_value(a, 2) from first over (order by b) c, v:end::int d from t'],
  ['snowflake', 'select a from t start with a = 1 connect by prior a = b and c = 1'],
  ['redshift', 'select approximate count(distinct a) n from t'],
  ['sqlserver', "select a from t for system_time from '2020-01-01' to '2021-01-01' where a > 0"],
  ['clickhouse', 'select a from t prewhere a = 1 and b = 2 order by a with fill from 0 to 5 step 1'],
  ['spark', 'select a div b c, a rlike b d from t lateral view explode(e) f as g where a > 0'],
  ['postgres', 'select case when a > 0 then .5 else .25 end as x from t where .5 < b'],
  ['snowflake', 'select a from t ->> select a from $1'],
  ['bigquery', 'select as value array_agg(t limit 1)[offset(0)] from t group by a'],
  ['bigquery', 'select with differential_privacy options(epsilon = 1) sum(a) as n from t'],
  ['bigquery', 'select a, b from t full union all by name on (a) select a from t'],
  ['bigquery', 'select a from t left join `t`.`items` i'],
  ['sqlserver', 'select a, [b]]c] from ..[#t]'],
  ['sqlserver', 'select a from .[#t]'],
  ['mysql', "select 'it\\'s' from t"],
])('on %s, this has no fault of syntax even if the parser refuses it: %s', (name, sql) => {
  expect(checkSyntax(sql, warehouseNamed(name).dialect, false)).toEqual([]);
});

test.each([
  'select u.id as n from (select t.id, u.id from t join u on a = c)',
  "select _part as p, inf as i, dictGet(names, 'name', a) as n from t",
  'select a + 1 as x, x * 2 as y, count() as n from t where y > 0 group by x settings max_threads = 1',
  'with a + b as total select total, arrayMap(v -> v + a, [1]) as m from t order by total limit 1 by a',
  'select (a + 1 as x) + x as y from t',
  'select v, any(a) as first, sumIf(a, b > 0) as s from t array join [1, 2] as v group by v with totals',
  'select later + 1 as x, a as later from t final',
  'select a from t where a in allowed_ids',
  'select untuple(a) from t union all select a, b from t',
  'select dummy',
])('ClickHouse takes %s', (sql) => {
  expect(findMistakes(sql, 'clickhouse', TABLES).mistakes).toEqual([]);
});

test.each([
  ['postgres', 'select a, uniq(b) as u from t'],
  ['postgres', 'select a from t where util.max(b) > 1'],
  ['bigquery', 'select a, util.median(b) as m from t'],
  ['bigquery', 'from t as x |> rename a as c |> select x.b'],
  ['bigquery', 'from t as x |> drop a |> select x.*'],
  ['bigquery', 'from t join u on a = c |> order by a |> select t.a, u.c'],
])('%s may take %s', (name, sql) => {
  expect(findMistakes(sql, name, TABLES)).toEqual({ isRead: true, mistakes: [] });
});

test('a star over a name that no table has says which tables there are', () => {
  expect(findMistakes('select x.* from t', 'snowflake', TABLES).mistakes).toMatchObject([
    { kind: 'unknown-table', message: 'No table here is called `x`. The tables here are called `t`.' },
  ]);
});

test.each([
  ['bigquery', 'select any_value(t).* from t group by id'],
  ['bigquery', 'select id, array_agg(struct(a, b) order by a limit 1)[offset(0)].* from t group by id'],
  ['bigquery', 'select mod(cast(a as numeric), 2.5) as x, div(cast(a as numeric), 0.5) as y from t'],
  ['bigquery', 'select (select as struct a, b union all select as struct 1, 2 limit 1) as x from t'],
  ['bigquery', "select range<date> '[2024-01-01, 2025-01-01)' as x from t"],
  ['redshift', 'select * exclude a, b from t'],
  ['trino', 'select a, count(*) as n from t group by auto'],
  ['sqlserver', "select x from (select 'X' = a + b from t) s"],
  ['sqlserver', 'select a, (select id, c from u for json path) as x from t'],
  ['sqlserver', 'select dbo.tax(a) as x, shop.dbo.tax(b) as y, isjson(a, scalar) as z from t'],
  ['duckdb', 'select main.tax(a) as x, b.abs() as y from t'],
  ['clickhouse', 'select arrayMap(x, y -> x + y, [a], [b]) as z from t'],
  ['databricks', 'select a from t where a > 0 limit all'],
  ['sqlserver', 'select t.a as x from t union all select c from u order by t.a'],
  ['sqlserver', 'select next value for order_numbers as x from t'],
])('%s takes %s', (name, sql) => {
  expect(findMistakes(sql, name, TABLES)).toEqual({ isRead: true, mistakes: [] });
});

test.each([
  ['bigquery', 'select mod(a / b, 2) as x from t', 'wrong-type'],
  ['bigquery', 'select a from t left join `p`.`d`.`u`', 'syntax'],
  ['bigquery', 'select t.* from t group by id, a', 'grouping'],
  ['clickhouse', 'select a from t where nothing in allowed_ids', 'unknown-column'],
  ['sqlserver', 'select dbo.tax(nothing) as x from t', 'unknown-column'],
  ['snowflake', 'select * exclude a, b from t', 'repeated-column'],
])('%s refuses %s', (name, sql, kind) => {
  expect(findMistakes(sql, name, TABLES).mistakes).toMatchObject([{ kind }]);
});

test.each(['a in (name)', "a not in (1, 'x')", 'a in (select name from people)'])(
  'Postgres will not compare a number with text in: %s',
  (condition) => {
    const tables = { ...TABLES, people: { name: 'text' } };
    const { mistakes } = findMistakes(`select a from t, people where ${condition}`, 'postgres', tables);
    expect(mistakes.map(({ kind }) => kind)).toEqual(['wrong-type']);
  },
);

test('on DuckDB, `nullif` of a text literal stays text', () => {
  expect(findMistakes("select lower(nullif('12', a > 0)) as x from t", 'duckdb', TABLES).mistakes).toEqual(
    [],
  );
});
