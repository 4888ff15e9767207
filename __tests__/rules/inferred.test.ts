import { describe, expect, test } from 'vitest';
import { edit } from '../support/edited-project.js';
import { macro } from '../support/jinja.js';
import { contracted, exposure, model, source } from '../support/lineage.js';

const raw = source('raw.orders', 'raw.orders');
const orders = (columns: string, more = {}) => model('orders', `select ${columns} from [raw.orders]`, more);
const [before, dropped] = [orders('id, amount'), orders('id')];
const revenue = model('revenue', 'select sum(amount) as total from [orders]');
const everything = model('everything', 'select * from [orders]');

describe('a column that is gone from a model with no contract', () => {
  test.each([
    ['nobody reads the model', [], 'info column-removed orders.amount'],
    [
      'its consumer takes another column',
      [model('ids', 'select id from [orders]')],
      'info column-removed orders.amount',
    ],
    ['a star only passes it on', [everything], 'info column-removed orders.amount'],
    [
      'a dashboard lists other columns',
      [exposure('board', ['orders'], ['id'])],
      'info column-removed orders.amount',
    ],
    ['a model still names it', [revenue], 'breaking column-removed orders.amount: revenue'],
    [
      'a dashboard may use it',
      [exposure('board', ['orders'])],
      'breaking column-removed orders.amount: board',
    ],
    [
      'it is named behind a star',
      [everything, model('big', 'select id from [everything] where amount > 9'), exposure('board', ['big'])],
      'breaking column-removed orders.amount: big, board',
    ],
  ])('where %s', (_, consumers, line) => {
    expect(edit([raw, before, ...consumers], [dropped]).lines).toEqual([line]);
  });

  test('is no break once its consumer is fixed in the same pull request', () => {
    const renamed = [
      orders('id, amount as price'),
      model('revenue', 'select sum(price) as total from [orders]'),
    ];
    const { lines, analysis } = edit([raw, before, revenue, exposure('board', ['revenue'])], renamed);
    expect(lines).toEqual(['info column-removed orders.amount']);
    expect(analysis.changes.find(({ field }) => field === 'amount')).toMatchObject({
      inferred: true,
      message: expect.stringContaining('probably renamed to `price`'),
      consumers: expect.arrayContaining([
        expect.objectContaining({ id: 'model.shop.revenue', updated: true }),
      ]),
    });
  });

  test('still breaks a dashboard whose exposure alone was edited', () => {
    const board = (columns: string[]) => exposure('board', ['orders'], columns);
    expect(edit([raw, before, board(['amount'])], [dropped, board(['id'])]).lines).toEqual([
      'breaking column-removed orders.amount: board',
    ]);
  });

  test("is not raised by a doubt about a consumer's code, which is counted", () => {
    const python = { ...model('forecast', 'dbt.ref([orders])'), language: 'python' };
    const { lines, comment } = edit(
      [raw, before, model('below', 'select 1 from [forecast]'), python],
      [dropped],
    );
    expect(lines).toEqual(['info column-removed orders.amount']);
    expect(comment).toContain('2 consumers may use what changed: `forecast`, `below`');
  });

  test.each([
    ['warning', ['warning column-removed orders.amount: revenue']],
    ['info', ['info column-removed orders.amount']],
    ['off', []],
  ])('is at most %s where the config says so', (inferred, lines) => {
    expect(edit([raw, before, revenue], [dropped], { config: { inferred } }).lines).toEqual(lines);
  });

  test('is found where a macro dropped it', () => {
    const macros = (columns: string) => ({ macros: () => [macro('shop.order_columns()', columns)] });
    const nodes = [raw, orders('{{ order_columns() }}'), revenue];
    expect(edit(nodes, [], { base: macros('id, amount'), head: macros('id') }).lines).toEqual([
      'breaking column-removed orders.amount: revenue',
    ]);
  });
});

describe('a column list that is only partly known', () => {
  const pivot = `{% for kind in env_var('KINDS').split(',') %}, 1 as count_{{ kind }}{% endfor %}`;
  const board = exposure('board', ['orders']);

  test.each([
    [
      'a star leaves it out',
      '*',
      '* exclude (amount)',
      [board],
      'breaking column-removed orders.amount: board',
    ],
    [
      'no name of a pivot can be it',
      `id, amount ${pivot}`,
      `id ${pivot}`,
      [board],
      'breaking column-removed orders.amount: board',
    ],
    ['a star may still give it', '*, 1 as amount', '*', [board], undefined],
    [
      'a star may still give it, and a model names it',
      '*, 1 as amount',
      '*',
      [revenue],
      'breaking column-removed orders.amount: revenue',
    ],
    ['a star gives the very column that was named', 'id, amount', '*', [revenue], undefined],
  ])('where %s', (_, old, now, consumers, line) => {
    const removals = edit([raw, orders(old), ...consumers], [orders(now)]).lines.filter((it) =>
      it.includes('removed'),
    );
    expect(removals).toEqual(line ? [line] : []);
  });

  test("is completed by a catalog, which knows a source's types", () => {
    const catalog = new Map([
      [
        'source.shop.raw.orders',
        [
          { name: 'id', type: 'INTEGER' },
          { name: 'amount', type: 'DOUBLE' },
        ],
      ],
    ]);
    expect(
      edit([raw, orders('*'), board], [orders('cast(id as text) as id')], { base: { catalog } }).lines,
    ).toEqual(
      expect.arrayContaining([
        'breaking column-removed orders.amount: board',
        'breaking type-changed orders.id: board',
      ]),
    );
  });
});

test.each([
  ['cast(amount as int)', 'cast(amount as text)', 'type-changed'],
  ['cast(amount as decimal(12,2))', 'cast(amount as decimal(6,2))', 'type-narrowed'],
  ['count(*)', "'many'", 'type-changed'],
  ['cast(amount as int)', 'amount::integer', undefined],
  ['amount', 'cast(amount as text)', undefined],
  ['cast(amount as decimal(12,2))', 'cast(amount as decimal(12,2)) * 2', undefined],
])('a type is claimed only on proof: %s to %s is %s', (old, now, rule) => {
  const { lines } = edit(
    [raw, orders(`${old} as amount`), exposure('board', ['orders'])],
    [orders(`${now} as amount`)],
  );
  expect(lines.filter((line) => line.includes('type-'))).toEqual(
    rule ? [`breaking ${rule} orders.amount: board`] : [],
  );
});

test('a new type that stays among the models asks nobody, and the report names those that use it', () => {
  const ids = model('ids', 'select id from [orders]');
  const { lines, comment } = edit(
    [raw, orders('id, cast(amount as int) as amount'), revenue, ids],
    [orders('id, cast(amount as text) as amount')],
  );
  expect(lines).toContain('info type-changed orders.amount');
  expect(comment).toContain('A column with a new type is used by `revenue`. Nobody is asked');
});

test('a removed model breaks the dashboard that read it, and a renamed one that keeps its table does not', () => {
  const nodes = [raw, before, exposure('board', ['orders'])];
  expect(edit(nodes, [exposure('board', [])], { without: ['orders'] }).lines).toEqual([
    'breaking model-removed orders: board',
  ]);
  const renamed = { ...before, name: 'sales', alias: 'orders', config: { alias: 'orders' } };
  expect(edit(nodes, [renamed, exposure('board', ['sales'])], { without: ['orders'] }).lines).toEqual([]);
});

test("a seed's columns are its header, however the file is saved", () => {
  const seed = (checksum: string) => ({
    resource_type: 'seed',
    name: 'rates',
    checksum: { name: 'sha256', checksum },
  });
  const nodes = [seed('a'), model('fees', 'select rate from [rates]')];
  const lines = (text: string) =>
    edit(nodes, [seed('b')], {
      base: { readFile: () => 'code,rate\nEU,1\nUS,2\n' },
      head: { readFile: () => text },
    }).lines;
  expect(lines('code\nEU\nUS\n')).toEqual([
    'breaking column-removed rates.rate: fees',
    'warning refresh-needed rates',
  ]);
  expect(lines('code,"RATE"\r\nUS,2\r\nEU,1')).toEqual([]);
  // DuckDB loads a seed by position.
  expect(lines('"RATE",code\r\n2,US\r\n1,EU')).toEqual(['warning refresh-needed rates']);
  expect(lines('code,rate\nEU,1\nUS,3\n')).toEqual(['info logic-changed rates']);
  for (const text of ['code,rate\n', 'code,rate\n,\n', ''])
    expect(lines(text)).toEqual(['warning seed-emptied rates: fees', 'info logic-changed rates']);
  expect(lines('code,rate\nEU,\nUS,\n')).toEqual([
    'warning seed-emptied rates.rate: fees',
    'info logic-changed rates',
  ]);
});

describe('a snapshot', () => {
  const history = (columns: string, config = {}) => ({
    ...model('history', `select ${columns} from [raw.orders]`),
    resource_type: 'snapshot',
    config: { materialized: 'snapshot', ...config },
  });
  const board = exposure('board', ['history']);

  test('that is deleted breaks its dashboard, even with the exposure deleted too', () => {
    expect(edit([raw, history('id'), board], [], { without: ['history', 'board'] }).lines).toEqual([
      'breaking model-removed history: board',
    ]);
    expect(edit([raw, history('id')], [], { without: ['history'] }).lines).toEqual([
      'info model-removed history',
    ]);
  });

  test('that loses a column breaks a model that names it', () => {
    const totals = model('totals', 'select sum(amount) as total from [history]');
    expect(edit([raw, history('id, amount'), totals], [history('id')]).lines).toEqual([
      'breaking column-removed history.amount: totals',
    ]);
  });

  test("keeps dbt's own columns when its star becomes a list", () => {
    const config = { snapshot_meta_column_names: { dbt_valid_to: 'Ended_at' } };
    const current = model('current', 'select id, dbt_valid_from from [history] where ended_at is null');
    const { lines } = edit([raw, history('*', config), current], [history('id', config)]);
    expect(lines.filter((line) => line.includes('column-removed'))).toEqual([]);
  });

  test('moves with its `target_schema`, unless the target alone does that', () => {
    const written = { unrendered_config: { target_schema: "{{ env_var('S') }}" } };
    const lines = (more: object) => {
      const within = (schema: string) => ({ ...history('id', { target_schema: schema }), schema, ...more });
      return edit([raw, before, within('a'), board], [within('b')]).lines;
    };
    expect(lines({})).toEqual(['breaking relation-changed history: board']);
    expect(lines(written)).toEqual([]);
  });
});

describe('a removal date with no contract', () => {
  const board = exposure('board', ['orders']);
  const dated = (remove_after: string, columns = 'id, amount') =>
    orders(columns, { columns: { amount: { name: 'amount', meta: { remove_after } } } });

  test.each([
    [before, dated('2026-12-26'), ['breaking deprecation-too-soon orders.amount: board']],
    [before, dated('2027-06-01'), ['warning deprecation-announced orders.amount: board']],
    [dated('2027-06-01'), dated('2027-05-01'), ['breaking deprecation-too-soon orders.amount: board']],
    [dated('2026-12-26'), dated('2026-12-26', 'id, (amount)'), []],
    [dropped, dated('2027-06-01'), []],
    [before, { ...before, deprecation_date: '2026-12-26' }, ['breaking deprecation-too-soon orders: board']],
  ])('needs notice, as it does under one: %#', (base, head, lines) => {
    expect(edit([raw, base, board], [head]).lines).toEqual(lines);
  });

  test.each([
    ['warning', ['warning deprecation-too-soon orders.amount: board']],
    ['off', []],
  ])('goes no higher than `inferred: %s`', (inferred, lines) => {
    expect(edit([raw, before, board], [dated('2026-12-26')], { config: { inferred } }).lines).toEqual(lines);
  });
});

test('only edited models and those below a changed column are read', () => {
  const unrelated = model('people', 'select 1 as person');
  expect(edit([raw, before, revenue, unrelated], [orders('id, /* gross */\n amount')]).parsed).toEqual([]);
  expect(edit([raw, before, revenue, unrelated], [dropped]).parsed.join()).not.toContain('person');
});

describe('a model whose rows change', () => {
  const typed = model('typed', 'select cast(id as int) as id, cast(note as text) as note from [raw.orders]');
  const totals = (first: string, second: string, filter = '') =>
    model(
      'totals',
      `select max(${first}) as most, count(id) as n from [typed] ${filter} union all select ${second}, 0 from [typed]`,
    );
  const nodes = [raw, typed, totals('id', 'id'), exposure('board', ['totals'])];

  test('keeps its types, and its parents are not read to find that out', () => {
    // The search for failures does read them, for their names.
    const config = { rules: { 'build-fails': 'off' } };
    const { lines, parsed } = edit(nodes, [totals('id', 'id', 'where id > 0')], { config });
    expect(lines).toEqual(['info logic-changed totals']);
    expect(parsed.join()).not.toContain('cast');
  });

  test('can change a type in the same edit', () => {
    expect(edit(nodes, [totals('note', 'note', 'where id > 0')]).lines).toContain(
      'breaking type-changed totals.most: board',
    );
  });
});

describe('a model whose Jinja loops over columns that only the warehouse knows', () => {
  const loop = `{% for c in adapter.get_columns_in_relation(source('raw', 'orders')) %}{{ c.name }},{% endfor %} 1 as one`;
  const staged = (columns: string) =>
    model('orders', `with fields as (select ${loop} from [raw.orders]) select ${columns} from fields`);
  const board = exposure('board', ['orders']);

  test('is judged like any other where its last step names every column', () => {
    const { lines, analysis } = edit([raw, staged('id, amount'), board], [staged('id')]);
    expect(lines).toContain('breaking column-removed orders.amount: board');
    expect(analysis.changes[0]!.message).toBe('Column `amount` was removed.');
  });

  test('may still give the column where its last step is a star', () => {
    const { lines } = edit([raw, staged('*, 2 as amount'), board], [staged('*')]);
    expect(lines.filter((line) => line.startsWith('breaking'))).toEqual([]);
  });
});

describe('a row that is picked whole, as BigQuery code does to drop duplicates', () => {
  const latest = (columns: string, order = 'id') =>
    model(
      'latest',
      `select picked.* from (
        select array_agg(o order by ${order} limit 1)[offset(0)] picked
        from (select id, ${columns} from [raw.orders]) o group by id)`,
    );
  const old = latest('cast(amount as int64) as amount, note');
  const after = (now: typeof old) =>
    edit([raw, old, exposure('board', ['latest'], ['amount'])], [now], { base: { warehouse: 'bigquery' } });

  test.each([
    ['note', ['breaking column-removed latest.amount: board']],
    ['cast(amount as int64) as amount', ['info column-removed latest.note']],
    [
      'cast(amount as string) as amount, note',
      ['breaking type-changed latest.amount: board', 'info logic-changed latest'],
    ],
    ['cast(amount as int64) as amount, note, 1 as added', []],
  ])('keeps its columns and their types: %s', (columns, lines) => {
    expect(after(latest(columns)).lines).toEqual(lines);
  });

  test('holds other values in one column, or in all if another row is picked', () => {
    const listColumns = (now: typeof old) => after(now).analysis.changes.map(({ columns }) => columns);
    expect(listColumns(latest('cast(amount as int64) as amount, upper(note) as note'))).toEqual([['note']]);
    expect(listColumns(latest('cast(amount as int64) as amount, note', 'note'))).toEqual([
      ['id', 'amount', 'note'],
    ]);
  });
});

test("a foreign key that follows its target's rename is the same constraint", () => {
  const people = (list: string) => model('people', `select ${list} from [raw.orders]`);
  const visits = (column: string) =>
    contracted('visits', ['person'], 'select 1 as person', {
      constraints: [{ type: 'foreign_key', columns: ['person'], to: "ref('people')", to_columns: [column] }],
    });
  const rulesAfter = (list: string) =>
    edit([raw, people('id'), visits('id')], [people(list), visits('person_id')]).analysis.changes.map(
      ({ rule }) => rule,
    );
  expect(rulesAfter('id as person_id')).not.toContain('constraint-removed');
  expect(rulesAfter('id, amount as person_id')).toContain('constraint-removed');
});
