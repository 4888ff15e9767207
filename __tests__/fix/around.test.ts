import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { isReached } from '../../src/model/analysis.js';
import { fixed, judged, parseProject, withRefs, type Files, type FixScene } from '../support/fixing.js';
import { entry } from '../support/manifest-files.js';

const PROJECT = {
  'models/sales.sql': 'select 1 as id, 2 as amount, 3 as tax',
  'models/refunds.sql': 'select 1 as id, 2 as amount',
  'macros/test_holds.sql':
    '{% test holds(model, rule) %}select 1 from {{ model }} where not ({{ rule }}){% endtest %}',
};

/** `‹old|new›` marks each edit. Every file must come out so, with nothing left to do. */
async function expectEdits(marked: Files, scene?: FixScene, name = 'gross') {
  const side = (index: number) =>
    Object.fromEntries(
      Object.entries(marked).map(([file, text]) => [file, text.replace(/‹(.*?)\|(.*?)›/gs, `$${index}`)]),
    );
  const { files, left } = await fixed({ ...PROJECT, ...side(1) }, ['sales', 'amount', name], scene);
  expect(left).toEqual([]);
  expect(files).toMatchObject(withRefs(side(2)));
}

describe('YAML', () => {
  test("the column's entry and the tests that name it, and no other table's", () =>
    expectEdits({
      'models/shop.yml': `models:
  - name: sales
    constraints: [{ type: check, expression: "‹amount|gross› > 0 and note != 'amount'" }]
    data_tests:
      - holds: { rule: "‹amount|gross› >= tax" }
      - holds: { rule: id > 0, config: { where: ‹amount|gross› > 1 } }
    columns:
      - name: '‹AMOUNT|GROSS›' # amount
        description: The amount.
        data_tests: [unique, { accepted_values: { values: [amount] } }]
  - name: refunds
    data_tests: [{ holds: { rule: amount > 0 } }]
    columns:
      - name: amount
        data_tests:
          - relationships: { to: ref('sales'), field: ‹amount|gross› }
          - relationships: { to: ref('refunds'), field: amount }`.replaceAll('\n', '\r\n'),
    }));

  test('a time spine', () =>
    expectEdits({
      'models/shop.yml': `models:
  - name: sales
    time_spine:
      standard_granularity_column: ‹amount|gross›
      custom_granularities: [{ name: amount‹|, column_name: gross› }, { name: a, column_name: ‹amount|gross› }]`,
    }));

  test('foreign keys in both forms, whose model is then not asked', async () => {
    const keys = (name: string) => [
      { type: 'foreign_key', columns: ['amount'], to: "ref('sales')", to_columns: [name] },
      { type: 'foreign_key', columns: ['amount'], expression: `prod.sales (${name})` },
      { type: 'foreign_key', columns: ['id'], expression: 'sales.other (amount_id)' },
    ];
    const yaml = (name: string) => JSON.stringify({ models: [{ name: 'refunds', constraints: keys(name) }] });
    const nodes = { refunds: { constraints: keys('amount'), depends_on: { nodes: ['model.shop.sales'] } } };
    const files = { ...PROJECT, 'models/shop.yml': yaml('amount') };
    const { changed, left, analysis } = await fixed(files, ['sales', 'amount', 'gross'], { nodes });
    expect([changed['models/shop.yml'], left]).toEqual([yaml('gross'), []]);
    expect(analysis.changes.flatMap(({ consumers }) => consumers.filter(isReached))).toEqual([]);
  });

  test("a test's filter that is set elsewhere is left to a person", async () => {
    const yaml = 'models: [{ name: sales, columns: [{ name: amount }, { name: id, data_tests: [unique] }] }]';
    const files = withRefs({ ...PROJECT, 'models/shop.yml': yaml });
    const [own] = Object.values<any>(parseProject(files).nodes).filter((it) => it.test_metadata);
    const entries = [{ ...own, config: { where: 'amount > 0' } }];
    expect((await fixed(files, ['sales', 'amount', 'gross'], { entries })).left).toEqual([
      expect.stringMatching(/shop.yml:1 .*`where` is set elsewhere/),
    ]);
  });

  test('a name that needs quotes stays text', () =>
    expectEdits(
      {
        'models/shop.yml': `models:
  - name: sales
    data_tests:
      - holds:
          rule: ‹amount > 0|"\\"a: #b\\" > 0"›
    columns:
      - name: ‹amount|"a: #b"› # euros‹|
        quote: true›
        description: x`,
      },
      {},
      'a: #b',
    ));

  test('so does one that YAML would take for a boolean', () =>
    expectEdits(
      { 'models/shop.yml': 'models: [{ name: sales, columns: [{ name: ‹amount|"no"› }] }]' },
      {},
      'no',
    ));

  test('what an anchor shares is left to a person', async () => {
    const yaml =
      'models:\n  - name: sales\n    columns: &both\n      - name: amount\n  - name: refunds\n    columns: *both';
    const { changed, left } = await fixed({ ...PROJECT, 'models/shop.yml': yaml }, [
      'sales',
      'amount',
      'gross',
    ]);
    expect([Object.keys(changed), left]).toEqual([
      ['models/sales.sql'],
      [expect.stringMatching(/shop.yml:4 .*anchor/)],
    ]);
  });

  test("a unit test's fixtures", () => {
    const rows = [{ amount: 1 }];
    const given = [
      { input: "ref('sales')", rows },
      { input: "ref('refunds')", rows },
    ];
    const unit = (name: string, model: string, more: object) =>
      entry('unit_test', name, {
        original_file_path: 'models/unit.yml',
        depends_on: { nodes: [`model.shop.${model}`] },
        ...more,
      });
    const inFile = { ...given[0], fixture: 'few' };
    return expectEdits(
      {
        'models/net.sql': 'select s.‹amount|gross as amount› from [sales] s cross join [refunds]',
        'tests/fixtures/few.csv': 'id,‹amount|gross›\n1,2',
        'models/unit.yml': `unit_tests:
  - name: a
    given:
      - { input: ref('sales'), rows: [{ ‹amount|gross›: 1 }, { "‹amount|gross›": 2 }] }
      - { input: ref('refunds'), rows: [{ amount: 1 }] }
    expect: { rows: [{ amount: 1 }] }
  - name: b
    expect:
      format: csv
      rows: |
        id,‹amount|gross›
        1,amount
  - name: c
    given: [{ input: ref('sales'), format: csv, fixture: few }]`,
      },
      {
        entries: [
          unit('a', 'net', { given, expect: { rows } }),
          unit('b', 'sales', { expect: { rows } }),
          unit('c', 'net', { given: [inFile] }),
        ],
      },
    );
  });

  test.each([
    ['few.sql', 'select 1 as amount', 'select 1 as amount'],
    ['amount.csv', 'amount\n1', [{ amount: 1 }]],
  ])('a fixture in a folder of its own, %s, is left by hand', async (file, text, rows) => {
    const [fixture, format] = file.split('.');
    const unit = entry('unit_test', 'a', {
      original_file_path: 'models/unit.yml',
      depends_on: { nodes: ['model.shop.sales'] },
      expect: { format, fixture, rows },
    });
    const files = {
      [`tests/fixtures/sales/${file}`]: text,
      'models/unit.yml': `unit_tests:\n  - name: a\n    expect: { format: ${format}, fixture: ${fixture} }`,
    };
    const { changed, left } = await fixed({ ...PROJECT, ...files }, ['sales', 'amount', 'gross'], {
      entries: [unit],
    });
    expect(Object.keys(changed)).toEqual(['models/sales.sql']);
    expect(left).toEqual(['models/unit.yml:3 this fixture names the column']);
  });

  test("a semantic model's elements keep their names", () => {
    const elements = {
      dimensions: [{ name: 'amount' }],
      measures: [{ name: 'total', expr: 'amount + tax' }],
    };
    const more = {
      original_file_path: 'models/layer.yml',
      depends_on: { nodes: ['model.shop.sales'] },
      ...elements,
    };
    const yaml = `semantic_models:
  - name: sold
    dimensions:
      - name: amount‹|
        expr: gross›
        type: categorical
    measures: [{ name: total, expr: ‹amount|gross› + tax }]`;
    return expectEdits({ 'models/layer.yml': yaml }, { entries: [entry('semantic_model', 'sold', more)] });
  });
});

describe('settings', () => {
  const config = {
    materialized: 'incremental',
    unique_key: ['id', 'amount'],
    cluster_by: 'amount',
    partition_by: { field: 'amount', data_type: 'int64' },
  };
  const scene = { warehouse: 'bigquery', nodes: { sales: { config } } };

  test('in the config block, the YAML entry and the project file', () =>
    expectEdits(
      {
        'models/sales.sql': `{{ config(unique_key=['id', "‹amount|gross›"], tags=['amount']) }}\nselect 1 as id, 2 as ‹amount|gross›`,
        'models/shop.yml': 'models: [{ name: sales, config: { cluster_by: ‹amount|gross› } }]',
        'dbt_project.yml':
          'models:\n  shop:\n    sales:\n      +partition_by: { field: ‹amount|gross›, data_type: int64 }',
      },
      scene,
    ));

  test("a folder's setting and a hook are left to a person", async () => {
    const nodes = {
      sales: { config: { cluster_by: 'amount', 'post-hook': [{ sql: 'update {{ this }} set amount = 0' }] } },
    };
    const files = { ...PROJECT, 'dbt_project.yml': 'models:\n  shop:\n    +cluster_by: amount' };
    expect((await fixed(files, ['sales', 'amount', 'gross'], { nodes })).left).toEqual([
      'dbt_project.yml:3 other models share this `cluster_by`',
      'models/sales.sql:1 a hook names `amount`',
    ]);
  });

  test.each([
    ['select amount from [sales]', 'delete from {{ this }} where amount < 0', 0],
    ['select amount from [sales]', "delete from {{ ref('sales') }} where amount < 0", 1],
    ['select * from [sales]', '{{ tidy() }}', 1],
  ])("a consumer's hook is listed only where it can mean the column: %s; %s", async (sql, hook, count) => {
    const macro = '{% macro tidy() %}delete from {{ this }} where amount < 0{% endmacro %}';
    const files = { ...PROJECT, 'models/it.sql': sql, 'macros/tidy.sql': macro };
    const nodes = { it: { config: { 'post-hook': [{ sql: hook }] } } };
    expect((await fixed(files, ['sales', 'amount', 'gross'], { nodes })).left).toHaveLength(count);
  });
});

describe('consumers outside dbt', () => {
  test('LookML', () =>
    expectEdits({
      'looker/all.lkml': `view: sales {
  sql_table_name: prod.sales ;;
  # amount
  dimension: amount {
    type: number‹|
    sql: \${TABLE}.gross ;;›
  }
  measure: twice { type: sum  sql: \${amount} + \${TABLE}."‹amount|gross›" ;; }
}
view: listed {
  derived_table: { sql: select ‹amount|gross as amount› from prod.sales ;; }
  dimension: amount { sql: \${TABLE}.amount ;; }
}
view: starred {
  derived_table: { sql: select * from \${sales.SQL_TABLE_NAME} where ‹amount|gross› > 0 ;; }
  dimension: amount {‹| sql: \${TABLE}.gross ;; ›}
}
view: refunds {
  sql_table_name: prod.refunds ;;
  dimension: amount { sql: \${TABLE}.amount ;; }
}
explore: refunds {
  join: sales { sql_on: sales.‹amount|gross› = refunds.amount and \${sales.amount} > 0 ;; }
}`,
    }));

  test('Cube, in YAML and in JavaScript', () =>
    expectEdits({
      'model/cubes/sales.yml': `cubes:
  - name: sales
    sql_table: prod.sales
    dimensions:
      - name: amount
        sql: ‹amount|gross›
    measures:
      - name: total
        sql: "{CUBE}.‹amount|gross› + {amount}"`,
      'model/cubes/sold.js':
        "cube('sold', {\n  sql: `select * from prod.sales`,\n  dimensions: { amount: { sql: `${CUBE}.‹amount|gross›` } },\n});",
    }));

  test("a SQL file's queries, an analysis and a singular test", () =>
    expectEdits({
      'jobs/a.sql':
        "select amount from prod.refunds;\r\ninsert into x.y (amount) select ‹amount|gross as amount› from prod.sales where day = '{{ ds }}';",
      'analyses/a.sql': 'select max(‹amount|gross›) from [sales]',
      'tests/a.sql': 'select 1 from [sales] where ‹amount|gross› < 0',
    }));

  test('any other code that names it is listed', async () => {
    const jobs = {
      'jobs/a.sql': 'update prod.sales set amount = 0',
      'jobs/b.py': 'run("select amount from prod.sales")',
      'jobs/c.py': 'run("select id from prod.sales")',
    };
    const { changed, left } = await fixed({ ...PROJECT, ...jobs }, ['sales', 'amount', 'gross']);
    expect(Object.keys(changed)).toEqual(['models/sales.sql']);
    expect(left).toEqual([
      expect.stringMatching(/^jobs\/a.sql:1 .*no plain query/),
      'jobs/b.py:1 it may use `amount`',
    ]);
  });
});

describe('the old name can stay, with a date', () => {
  const board = entry('exposure', 'board', {
    meta: { columns: ['amount'] },
    depends_on: { nodes: ['model.shop.sales'] },
  });
  const NOTICE = 'remove_after: "2030-03-02"';

  test.each([
    ['select x + 1 as NAME, id‹|, x + 1 as amount› from raw.t group by 1, 2', undefined],
    ['with a as (select x as NAME from raw.t) SELECT NAME‹|, gross AS amount› FROM a', undefined],
    ['with a as (select x as NAME from raw.t) select a.NAME‹|, a.gross as amount› from a', undefined],
    [
      'select\n  f(x, y) as NAME,\n  id‹|,› -- key‹|\n  f(x, y) as amount›\nfrom raw.t',
      `models:\n  - name: sales‹|\n    columns:\n      - name: amount\n        config:\n          meta:\n            ${NOTICE}›\n`,
    ],
    [
      'select\n  id\n  , x as NAME‹|\n  , x as amount›\nfrom raw.t',
      `models:\n  - name: sales\n    columns:\n      - name: amount\n        config:\n          tags: [a]‹|\n          meta:\n            ${NOTICE}›\n`,
    ],
    [
      'with a as (select x as NAME‹|, x as amount› from raw.t) select * from a',
      `models: [{name: sales, columns: [{name: gross}‹|, {name: amount, config: {meta: {${NOTICE}}}}›]}]\n`,
    ],
  ])('%s', async (sql, yaml) => {
    const files = (name: string, index: number): Files =>
      Object.fromEntries(
        Object.entries({
          'models/sales.sql': sql.replaceAll('NAME', name),
          ...(yaml && { 'models/sales.yml': yaml }),
        }).map(([file, text]) => [file, text.replace(/‹(.*?)\|(.*?)›/gs, `$${index}`)]),
      );
    const { propose, root, read } = await judged(files('amount', 1), files('gross', 1), { entries: [board] });
    execFileSync('git', ['apply'], { cwd: root, input: propose()!.keepOldNames });
    const after = {
      'models/sales.sql': read('models/sales.sql'),
      'models/sales.yml': read('models/sales.yml'),
    };
    expect(after).toMatchObject(files('gross', 2));
    const { analysis } = await judged(files('amount', 1), after, { entries: [board] });
    expect(analysis.changes.filter(({ severity }) => severity !== 'info').map(({ rule }) => rule)).toEqual([
      'deprecation-announced',
    ]);
  });

  test('it is not offered where every consumer can be edited', async () => {
    const before = { ...PROJECT, 'models/it.sql': 'select amount from [sales]' };
    const { propose } = await judged(before, {
      ...before,
      'models/sales.sql': 'select 1 as id, 2 as gross, 3 as tax',
    });
    expect(propose()).toMatchObject({ files: 1, byHand: 0, keepOldNames: undefined });
  });
});
