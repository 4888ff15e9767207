import { describe, expect, test } from 'vitest';
import { macro, reasonOf, render, readSql } from '../support/jinja.js';

const LISTING = `{{ adapter.get_columns_in_relation(from) | map(attribute='name') | reject('in', except) | join(', ') }}`;
const macros = [
  macro(`dbt_utils.default__star(from, relation_alias=false, except=[], prefix='', rename={})`, LISTING),
  macro(
    `dbt_utils.default__union_relations(relations, include=[], exclude=[], source_column_name='origin', where=none)`,
  ),
  macro(
    `dbt_utils.default__unpivot(relation, exclude=none, remove=none, field_name='field', value_name='value')`,
  ),
  macro(
    'fivetran_utils.fill_staging_columns(source_columns, staging_columns)',
    `{% for c in staging_columns %}{{ c.name if c.name in source_columns | map(attribute='name') else 'null' }} {% endfor %}`,
  ),
];
const world = { macros, columns: { known: ['id', 'amount', 'note'] } };
const utils = (name: string, args: string) => `{{ adapter.dispatch('${name}', 'dbt_utils')(${args}) }}`;
const NO_COLUMNS = 'it asks the warehouse for the columns of open';

describe('get_columns_in_relation', () => {
  const each = (table: string, body: string) =>
    `{% for c in adapter.get_columns_in_relation(ref('${table}')) %}${body} {% endfor %}`;

  test('known columns are listed, and compiled code is not to be trusted', () => {
    expect(readSql(each('known', '{{ c.quoted }}'), world)).toEqual(['"id" "amount" "note"']);
    expect(render(each('known', '{{ c.name }}'), world).dependsOnRun).toBe(true);
  });

  test('Snowflake lists plain names in upper case', () => {
    expect(readSql(each('known', '{{ c.name }}'), { ...world, warehouse: 'snowflake' })).toEqual([
      'ID AMOUNT NOTE',
    ]);
  });

  test('a type, which is not known, does no harm in a cast', () => {
    const one = { columns: { known: ['id'] } };
    expect(readSql(each('known', 'cast({{ c.name }} as {{ c.data_type }})'), one)).toEqual([
      'cast(id as __unknown__)',
    ]);
    expect(reasonOf(each('known', 'total_{{ c.data_type }}'), one)).toContain('the type of a column');
  });

  test('unknown columns are a reason', () => {
    expect(render(each('open', '{{ c.name }}'), world)).toMatchObject({
      reason: NO_COLUMNS,
      dependsOnRun: true,
    });
  });
});

describe('star', () => {
  test('with known columns, the macro itself runs', () => {
    expect(readSql(`select ${utils('star', `ref('known'), except=['note']`)}`, world)).toEqual([
      'select id, amount',
    ]);
  });

  test.each([
    ['', '* except ("contract gate list")'],
    [`, 'o', ['note']`, 'o.* except ("skip:note", "contract gate list")'],
    [`, rename={'id': 'order_id'}`, '* except ("skip:id", "contract gate list"), "id" as order_id'],
  ])('with unknown columns and (ref%s) it is %s', (args, sql) => {
    expect(readSql(`select f(a), ${utils('star', `ref('open')${args}`)}`, world)).toEqual([
      `select f(a), ${sql}`,
    ]);
  });

  test.each([
    `select ${utils('star', `ref('open'), prefix='o_'`)}`,
    `select count(${utils('star', `ref('open')`)})`,
    `select concat(a, ${utils('star', `ref('open')`)})`,
    `select a from t group by a, ${utils('star', `ref('open')`)}`,
    `select ${utils('star', `ref('open')).split(','`)}`,
  ])('a star cannot stand for the columns in %s', (code) => {
    expect(reasonOf(code, world)).toBe(`${NO_COLUMNS}, in the macro \`dbt_utils.default__star\``);
  });

  test("a project's own implementation is used", () => {
    const own = [...macros, macro('shop.default__star(from)', 'mine')];
    expect(readSql(utils('star', `ref('open')`), { macros: own })).toEqual(['mine']);
  });
});

describe('union_relations', () => {
  const union = (args: string) =>
    readSql(utils('union_relations', `[ref('known'), ref('open')], ${args}`), world);

  test('it matches by name, and lists the columns that are known', () => {
    expect(union(`exclude=['NOTE'], where='id > 0'`)).toEqual([
      `(select 'relation' as origin, "id", "amount" from "known" where id > 0 ) union all by name ` +
        `(select 'relation' as origin, * except ("skip:NOTE") from "open" where id > 0 )`,
    ]);
  });

  test('it names no column where none is left out', () => {
    expect(union(`source_column_name=none`)).toEqual([
      '(select * from "known" ) union all by name (select * from "open" )',
    ]);
  });

  test('include needs no knowledge of the columns', () => {
    expect(union(`include=['id', 'tax'], source_column_name=none`)).toEqual([
      '(select "id" from "known" ) union all by name (select "id", "tax" from "open" )',
    ]);
  });
});

test.each([
  ['known', '"amount"'],
  ['open', '* except ("skip:id", "skip:note")'],
])('every column that unpivot turns into rows of %s decides rows', (table, others) => {
  expect(readSql(utils('unpivot', `ref('${table}'), exclude=['id'], remove=['note']`), world)).toEqual([
    `select kept.id, null as field, null as value from "${table}" as kept cross join (select distinct ${others} from "${table}") as others`,
  ]);
});

test.each([
  ['known', 'id null'],
  ['open', 'id tax'],
])('a staging model over the %s table reads each column that might exist', (table, sql) => {
  const code = `{{ fivetran_utils.fill_staging_columns(adapter.get_columns_in_relation(ref('${table}')), [{'name': 'id'}, {'name': 'tax'}]) }}`;
  expect(readSql(code, world)).toEqual([sql]);
});
