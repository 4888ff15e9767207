import { describe, expect, test } from 'vitest';
import { edit } from '../support/edited-project.js';
import { macro } from '../support/jinja.js';
import { contracted, exposure, model, source } from '../support/lineage.js';

const raw = [source('raw.orders', 'raw.orders'), source('raw.people', 'raw.people')];
const orders = (list = 'id, amount, status', more = {}) =>
  model('orders', `select ${list} from [raw.orders]`, more);
const renamed = orders('id, amount as gross, status');

/** Each failure as "file:line:column message". */
function failuresOf(nodes: any[], edits: any[], options = {}) {
  return edit([...raw, ...nodes], edits, options).analysis.failures!.map(
    ({ location, message }) =>
      `${[location?.file.slice(7), location?.line, location?.column].filter(Boolean).join(':')} ${message}`,
  );
}

const inNewModel = (sql: string, more = {}, options = {}) =>
  failuresOf([orders()], [model('m', sql, more)], options);

describe('a change upstream', () => {
  test('is reported where the text must be edited, with the rename that caused it', () => {
    const nodes = [
      orders(),
      model('all', 'select * from [orders]'),
      model('revenue', 'select\n  sum(amount) as total\nfrom [all]\nwhere amount > 0'),
      model('below', 'select total from [revenue]'),
    ];
    expect(edit([...raw, ...nodes], [renamed]).analysis.failures).toEqual([
      {
        node: 'model.shop.revenue',
        kind: 'unknown-column',
        severity: 'breaking',
        message: '`all` has no column `amount`. It was renamed to `gross` in `orders`.',
        location: { file: 'models/revenue.sql', line: 2, column: 7, lineText: '  sum(amount) as total' },
        otherLocations: [{ file: 'models/revenue.sql', line: 4, column: 7, lineText: 'where amount > 0' }],
        cause: { dataset: 'model.shop.orders', field: 'amount' },
      },
    ]);
  });

  test("is named in place of another table's column of the old name", () => {
    const people = model('people', 'select id, amount from [raw.people]');
    const joined = model('m', 'select o.amount from [orders] o join [people] p on o.id = p.id');
    const start = 'm.sql:1:10 `orders` has no column `amount`.';
    expect(failuresOf([orders(), people, joined], [renamed])).toEqual([
      `${start} It was renamed to \`gross\` in \`orders\`.`,
    ]);
    expect(failuresOf([renamed, people], [joined])).toEqual([`${start} Did you mean \`p.amount\`?`]);
  });

  test('can make a name ambiguous', () => {
    const people = (list: string) => model('people', `select ${list} from [raw.people]`);
    const joined = model('m', 'select status from [orders] o join [people] p on o.id = p.id');
    expect(failuresOf([orders(), people('id'), joined], [people('id, status')])).toEqual([
      'm.sql:1:8 `status` is ambiguous: `orders` and `people` each have it. Say whose it is, as in `o.status`. It was added to `people`.',
    ]);
  });

  test('is proved beside a table whose columns are not known, since the base would have been ambiguous', () => {
    const joined = model('m', 'select amount from [orders] o join [raw.people] p on o.id = p.id');
    expect(failuresOf([orders(), joined], [renamed])).toHaveLength(1);
    expect(failuresOf([renamed], [joined])).toEqual([]);
  });

  test('leaves asked only those whom no fix of a model helps', () => {
    const nodes = [
      orders(),
      model('revenue', 'select amount from [orders]'),
      exposure('below', ['revenue']),
      exposure('direct', ['orders'], ['amount']),
    ];
    const [{ consumers }] = edit([...raw, ...nodes], [renamed]).analysis.changes;
    expect(consumers.filter((it) => it.untilFixed).map(({ id }) => id)).toEqual([
      'model.shop.revenue',
      'exposure.shop.below',
    ]);
    expect(consumers.map(({ id }) => id)).toContain('exposure.shop.direct');
  });

  test.each([
    'select *, gross as amount from [orders]',
    'with a as (select *, gross as amount from [orders]) select amount from a',
  ])('fails nothing and asks nobody where a model gives the old name again: %s', (sql) => {
    const nodes = [orders(), model('m', 'select * from [orders]'), model('below', 'select amount from [m]')];
    const { analysis, lines } = edit([...raw, ...nodes], [renamed, model('m', sql)]);
    expect([analysis.failures, lines.filter((line) => !line.startsWith('info'))]).toEqual([[], []]);
  });
});

describe("a model's own SQL", () => {
  test.each([
    ['select amuont from [orders]', '1:8 `orders` has no column `amuont`. Did you mean `amount`?'],
    ['select x.id from [orders] o', '1:8 No table here is called `x`. The tables here are called `o`.'],
    ['with a as (select id from [orders])\nselect status from a', '2:8 `a` has no column `status`.'],
    [
      'with paid as (select id from [orders])\nselect id from piad',
      '2:16 No CTE is called `piad`. Did you mean `paid`, which nothing reads?',
    ],
    [
      'select id, sum(amount) as s\nfrom [orders] group by status',
      '1:8 `id` is neither grouped nor aggregated. Add it to `group by`, or aggregate it.',
    ],
    [
      'select id, status from [orders]\nunion all select id from [orders]',
      '2:18 The branches of its `union` have different numbers of columns (2, 1). Not all of them have `status`.',
    ],
    ['select sum(amount as s from [orders]', '1:11 A `(` is never closed, here or within it.'],
    [
      "select amuont from [orders] where id > {{ env_var('LEAST') }}",
      '1:8 `orders` has no column `amuont`. Did you mean `amount`?',
    ],
  ])('%s', (sql, failure) => {
    expect(inNewModel(sql)).toEqual([`m.sql:${failure}`]);
  });

  test.each([
    'select anything from [raw.orders]',
    'select id from a_table_of_the_default_schema',
    'with idle as (select nothing from [orders]) select id from [orders]',
    'select id, current_user as u, normalize(status, nfd) as n, rowid as r from [orders]',
    'select status, my_aggregate(amount) as a from [orders] group by status',
    'with sums as (select status, sum(amount) as s from [orders] group by 1) select *, s + 1 as t from sums where s > 0 order by 2',
    "with a as (select {{ env_var('COLUMNS') }} from [orders]) select anything from a",
    "select anything from [orders] {{ env_var('JOINS') }}",
    'select id from [orders] this is no sql that we know',
  ])('is no failure: %s', (sql) => {
    expect(inNewModel(sql)).toEqual([]);
  });

  test('a typo is told once, and not again where the right name is then missing', () => {
    const nodes = [
      orders(),
      model('m', 'select amount from [orders]'),
      model('below', 'select amount from [m]'),
    ];
    const typo = model('m', 'with a as (select amuont from [orders]) select amount from a');
    expect(failuresOf(nodes, [typo])).toHaveLength(1);
    expect(failuresOf(nodes, [model('m', 'select amuont from [orders]')])).toHaveLength(1);
  });

  test('a CTE that the base had is no table of the default schema, unless a model has its name', () => {
    const [before, after] = ['paid', 'settled'].map((name) =>
      model('m', `with ${name} as (select id from [orders])\nselect id from paid`),
    );
    expect(failuresOf([orders(), before], [after])).toEqual(['m.sql:2:16 No CTE is called `paid`.']);
    expect(failuresOf([orders(), model('paid', 'select 1 as id'), before], [after])).toEqual([]);
  });

  test('BigQuery has no default schema, though a header may make a temporary table', () => {
    const options = { base: { warehouse: 'bigquery' } };
    const header = { config: { sql_header: 'create temp table paid as select 1 as id;' } };
    expect(inNewModel('select id from paid', {}, options)).toHaveLength(1);
    expect(inNewModel('select id from paid', header, options)).toEqual([]);
  });

  test('a semicolon fails only where dbt puts the query in brackets', () => {
    const sql = 'select id from [orders]; -- done';
    expect(inNewModel(sql, { config: { materialized: 'table' } })).toHaveLength(1);
    expect(inNewModel(sql, { config: { materialized: 'script' } })).toEqual([]);
    expect(inNewModel(sql, { config: { materialized: 'table' } }, { base: { warehouse: 'spark' } })).toEqual(
      [],
    );
  });

  test('a name that a rename took from under a `*` is missed below it', () => {
    const staged = (name: string) => model('staged', `select *, id as ${name} from [orders]`);
    const nodes = [orders(), staged('key'), model('m', 'select key from [staged]')];
    expect(failuresOf(nodes, [staged('order_key')])).toEqual([
      'm.sql:1:8 `staged` has no column `key`. It was renamed to `order_key` in `staged`.',
    ]);
  });

  test('so is one beside a `*` over a source, where the base would have had it twice', () => {
    const staged = (name: string) => model('staged', `select *, cents as ${name} from [raw.orders]`);
    const nodes = [staged('amount'), model('m', 'select amount from [staged]')];
    const on = (warehouse: string, head = staged('gross')) =>
      failuresOf(nodes, [head], { base: { warehouse } });
    expect(on('postgres')).toEqual([
      'm.sql:1:8 `staged` has no column `amount`. It was renamed to `gross` in `staged`.',
    ]);
    expect(on('duckdb')).toEqual([]);
    expect(on('postgres', model('staged', 'select * from [raw.orders]'))).toEqual([]);
    expect(on('postgres', model('staged', 'select *, cents as gross from [raw.people]'))).toEqual([]);
  });

  test('a mistake that the base has is not reported', () => {
    const broken = (start: string) => model('m', `select ${start} nothing from [orders]`);
    expect(failuresOf([orders(), broken('')], [broken('id,')])).toEqual([]);
  });

  test('what a macro wrote is placed at its call', () => {
    const base = { macros: () => [macro('shop.is_big()', 'cost > 9')] };
    const [failure] = edit(
      [...raw, orders()],
      [model('m', 'select id from [orders]\nwhere {{ is_big() }}')],
      { base },
    ).analysis.failures!;
    expect(failure!.location).toMatchObject({ line: 2, column: 7, inMacro: true });
  });
});

describe('a branch', () => {
  const incremental = { config: { materialized: 'incremental' } };
  test.each([
    ['{% if is_incremental() %} where nothing {% endif %}', 1],
    ['{% if is_incremental() %} where id > (select max(t.nothing) from {{ this }} t) {% endif %}', 1],
    ["{% if target.name == 'prod' %} where nothing {% endif %}", 1],
    ["{% if target.name == 'prod' %}{% if target.schema == 'dev' %} where nothing {% endif %}{% endif %}", 0],
    ["{% if env_var('LINTING', '') %} where nothing {% endif %}", 0],
    ['{% if load_relation(this) %} where nothing {% endif %}', 0],
    ['{% if false %} where nothing {% endif %}', 0],
  ])('fails only if a run is sure to take it: %s', (branch, count) => {
    expect(inNewModel(`select id from [orders] ${branch}`, incremental)).toHaveLength(count);
  });

  test('on `is_incremental()` is never taken in a table', () => {
    const sql = 'select id from [orders] {% if is_incremental() %} and nothing {% endif %}';
    expect(inNewModel(sql, { config: { materialized: 'table' } })).toEqual([]);
    expect(inNewModel(sql, incremental)).toHaveLength(1);
  });
});

describe("a macro's list of a source's columns", () => {
  const macros = [macro('dbt_utils.default__star(from, relation_alias=false, except=[])')];
  const base = { warehouse: 'postgres', macros: () => macros };
  const star = "{{ dbt_utils.default__star(source('raw', 'people')) }}";

  test.each([
    `select ${star}, o.amount from [raw.people] cross join [orders] o`,
    `with p as (select *, 1 as one from [raw.people]) select one, ${star} from p`,
  ])('does not repeat what else is in sight: %s', (sql) => {
    expect(inNewModel(sql, {}, { base })).toEqual([]);
  });

  test('keeps the known columns of a model whose other columns are not known', () => {
    const open = model('open', 'select *, 1 as one from [raw.people]');
    const sql = "select {{ dbt_utils.default__star(ref('open')) }}, 2 as one from [open]";
    expect(failuresOf([open], [model('m', sql)], { base })).toEqual([
      expect.stringContaining('2 columns called `one`'),
    ]);
  });

  test('hides no name that is written twice', () => {
    const sql = `select ${star}, o.amount, o.amount from [raw.people] cross join [orders] o`;
    expect(inNewModel(sql, {}, { base })).toEqual([expect.stringContaining('2 columns called `amount`')]);
  });
});

describe('what may be out of date proves nothing', () => {
  test('a catalog', () => {
    const base = { catalog: new Map([['source.shop.raw.orders', [{ name: 'id' }]]]) };
    expect(inNewModel('select added_since from [raw.orders]', {}, { base })).toEqual([]);
  });

  test('the query of a model whose hook adds a column', () => {
    const hooked = orders('id', { config: { 'post-hook': ['alter table {{ this }} add column extra int'] } });
    expect(failuresOf([hooked], [model('m', 'select extra from [orders]')])).toEqual([]);
  });
});

describe('a contract', () => {
  const typed = {
    columns: { id: { name: 'id', data_type: 'int' }, amount: { name: 'amount', data_type: 'int' } },
  };
  const mart = (sql: string) => contracted('mart', [], sql, typed);
  const select = (list: string) => mart(`select ${list} from [raw.orders]`);

  test.each([
    [
      'id, amount as price',
      [
        'The SQL gives `price`, which the contract does not declare.',
        'The SQL does not give `amount`, which the contract declares.',
      ],
    ],
    [
      'id, cast(amount as text) as amount',
      ['The SQL gives `amount` as `varchar`, but the contract declares `integer`.'],
    ],
    ['amount, id', []],
    ['id, cast(amount as integer) as amount', []],
    ["id, case amount when 'a' then 1 end as amount", []],
  ])('select %s', (list, messages) => {
    expect(
      failuresOf([select('id, amount')], [select(list)])
        .map((it) => it.replace(/\S+ /, ''))
        .sort(),
    ).toEqual(messages.toSorted());
  });

  test.each([
    ['integer', 'bigint', 1],
    ['integer', 'smallint', 0],
    ['real', 'double precision', 0],
    ['our_own_domain', 'text', 0],
  ])('that declares %s, over a %s, has %i failures', (declared, given, count) => {
    const columns = { id: { name: 'id', data_type: declared } };
    const added = contracted('mart', [], `select cast(id as ${given}) as id from [raw.orders]`, { columns });
    expect(failuresOf([], [added], { base: { warehouse: 'postgres' } })).toHaveLength(count);
  });

  test('may be left through a star by an edit upstream, which is named as the cause', () => {
    expect(failuresOf([orders('id, amount'), mart('select * from [orders]')], [orders('id')])).toEqual([
      'mart.sql The SQL does not give `amount`, which the contract declares. It was removed from `orders`.',
    ]);
  });

  test('is not reported again where the base had it', () => {
    expect(failuresOf([select('id')], [select('id + 1 as id')])).toEqual([]);
  });
});

test.each([
  [{}, ['breaking', 'breaking']],
  [{ rules: { 'build-fails': 'warning' } }, ['warning', 'warning']],
  [{ rules: { 'union-mismatch': 'warning' } }, ['breaking', 'warning']],
  [{ rules: { 'build-fails': 'off' } }, []],
  [{ ignore: ['b'] }, ['breaking']],
])('the config %j gives the severities %j', (config, severities) => {
  const added = [
    model('a', 'select nothing from [orders]'),
    model('b', 'select * from [orders] union all select 1'),
  ];
  expect(
    edit([...raw, orders()], added, { config }).analysis.failures!.map(({ severity }) => severity),
  ).toEqual(severities);
});
