import { expect, test } from 'vitest';
import { edit } from '../support/edited-project.js';
import { model, source } from '../support/lineage.js';

const unique = (name: string, columns: string[], config = {}) => ({
  resource_type: 'test',
  name: `unique_${name}_${columns.join('_')}`,
  attached_node: `model.shop.${name}`,
  test_metadata: { name: 'unique_combination_of_columns', kwargs: { combination_of_columns: columns } },
  config,
});
const PARENTS = [
  source('raw.all', 'raw.all'),
  model('orders', 'select id, customer, channel, amount, tags from [raw.all]'),
  model('people', 'select customer, country, since, until from [raw.all]'),
  model('rates', 'select customer, rate, since, until from [raw.all]'),
  model('latest', 'select customer, max(rate) as rate from [rates] group by 1'),
  unique('orders', ['id']),
  unique('people', ['customer']),
  unique('rates', ['customer'], { where: 'until is null' }),
];

function judge(before: object[], after: object[], without: string[] = []) {
  const { analysis } = edit([...PARENTS, ...before], after, { base: { warehouse: 'duckdb' }, without });
  return analysis.changes
    .filter(({ rule }) => rule === 'grain-changed')
    .map(
      ({ severity, dataset, message }) =>
        `${severity} ${dataset.split('.')[2]}: ${message.replace(/.* any more: /, '')}`,
    );
}

const GROUPED = 'select customer, sum(amount) as total from [orders] group by customer';
const joining = (join: string) => `select g.* from (${GROUPED}) as g ${join}`;
const first = (ranking: string) =>
  `select customer from [orders] qualify ${ranking}() over (partition by customer order by id) = 1`;

test.each([
  [
    GROUPED,
    `${GROUPED}, channel`,
    'the `group by` or `distinct` on `customer, channel` can give it several rows',
  ],
  [GROUPED, 'select customer from [orders]', 'the `group by` or `distinct` on `customer` is gone'],
  [
    GROUPED,
    joining('left join [orders] as o on o.customer = g.customer'),
    'the join on `o.customer = g.customer` can match many rows',
  ],
  [
    GROUPED,
    joining('join [rates] using (customer)'),
    'the join on `customer = customer` can match many rows',
  ],
  [
    GROUPED,
    joining('full join [orders] as o on o.customer = g.customer'),
    'the join on `o.customer = g.customer` can match many rows',
  ],
  [
    GROUPED,
    joining('join [orders] as o on o.id % 2 = g.customer'),
    'the join on `o.id % 2 = g.customer` can match many rows',
  ],
  [
    GROUPED,
    joining('cross join (values (1), (2)) as v(x)'),
    'the join with a list of values can match many rows',
  ],
  [
    GROUPED,
    'select customer from [orders] group by grouping sets ((customer), (customer, channel))',
    'the `group by` or `distinct` on `customer, channel` can give it several rows',
  ],
  [GROUPED, joining('cross join [people]'), 'the join with `people` can match many rows'],
  [
    first('row_number'),
    first('rank'),
    'the filter `row_number() over (partition by customer order by id) = 1` is gone',
  ],
  [
    'select customer from [people]',
    'select customer from [rates]',
    '`rates` is not known to have one row for each of its values',
  ],
  [
    'select id as customer from [orders]',
    'select id as customer from [orders], unnest(tags)',
    'the join with the elements of `tags` can match many rows',
  ],
  [
    'select customer from [people]',
    `select customer from [people] union all select customer from [latest]`,
    'the `union all` of 2 branches keeps repeated rows',
  ],
])('a key loses its proof from %s to %s', (before, after, clause) => {
  expect(judge([model('spend', before), unique('spend', ['customer'])], [model('spend', after)])).toEqual([
    `warning spend: ${clause}.`,
  ]);
});

test.each([
  joining('left join [people] as p on p.customer = g.customer'),
  joining('left join [people] as p on cast(p.customer as text) = lower(g.customer)'),
  joining('left join [latest] using (customer)'),
  joining('cross join (select max(amount) from [orders])'),
  joining('semi join [orders] as o on o.customer = g.customer'),
  joining('join [rates] as r on r.customer = g.customer and g.total between r.since and r.until'),
  `select customer from (${GROUPED}) full join [people] using (customer)`,
  'select o.customer, p.country from [orders] as o left join [people] as p on p.customer = o.customer group by 1, 2',
  "select customer from [orders] where channel = 'web' group by customer, channel",
  'select distinct customer, first_value(channel) over (partition by customer order by id) as channel from [orders]',
  'select customer from [people] union all select customer from [latest] where customer not in (select customer from [people])',
  'select customer from [people] union all select -1',
  'select customer from [orders] group by rollup(customer)',
  joining("left join (values (1, 'a'), (2, 'b')) as v(x, y) on v.x = g.customer"),
  'select cast(customer as bigint) as customer from [people]',
  first('row_number'),
  'select customer from [orders] {{ run_query("select 1").columns[0][0] }}',
])('a key is not said to be lost in %s', (after) => {
  expect(judge([model('spend', GROUPED), unique('spend', ['customer'])], [model('spend', after)])).toEqual(
    [],
  );
});

test('a key that never had a proof, or is no longer declared, cannot be lost', () => {
  const wider = model('spend', `${GROUPED}, channel`);
  const test = unique('spend', ['customer']);
  expect(judge([model('spend', 'select customer from [orders]'), test], [wider])).toEqual([]);
  expect(
    judge([model('spend', GROUPED), test], [wider, unique('spend', ['customer', 'channel'])], [test.name]),
  ).toEqual([]);
});

test('a surrogate key is as unique as its columns', () => {
  const hashed = (columns: string) =>
    model(
      'spend',
      `select md5(coalesce(cast(customer as text), '_') || '-' || coalesce(cast(channel as text), '_')) as k from [orders] group by ${columns}`,
      { config: { unique_key: 'k' } },
    );
  expect(judge([hashed('customer, channel')], [hashed('customer, channel, amount')])).toHaveLength(1);
});

test('a surrogate key that loses an input is reported, also where it is not known whose the columns are', () => {
  const hashed = (inputs: string) =>
    model(
      'spend',
      `select md5(${inputs}) as k from (select day, kind from [raw.all] as a join [raw.all] as b on a.id = b.id) group by day, kind`,
      { config: { unique_key: 'k' } },
    );
  expect(judge([hashed("day || '-' || kind")], [hashed('day')])).toEqual([
    'warning spend: the `group by` or `distinct` on `day, kind` has more than the key is made of.',
  ]);
});

test('a parent that cannot be read excuses a new join with it, and not a wider grouping over it', () => {
  const unread = model('unread', 'select {{ run_query("select 1").columns[0][0] }}');
  const grouped = (keys: string) => model('spend', `select customer from [unread] group by ${keys}`);
  const before = [unread, unique('spend', ['customer'])];
  expect(
    judge([...before, model('spend', GROUPED)], [model('spend', joining('join [unread] using (customer)'))]),
  ).toEqual([]);
  expect(judge([...before, grouped('customer')], [grouped('customer, channel')])).toHaveLength(1);
});

test('a loss above is reported once, at the nearest declared key', () => {
  const below = [model('spend', 'select * from [totals]'), model('report', 'select * from [spend]')];
  const tests = ['spend', 'report'].map((name) => unique(name, ['customer']));
  expect(
    judge([model('totals', GROUPED), ...below, ...tests], [model('totals', `${GROUPED}, channel`)]),
  ).toEqual([
    'warning spend: in `totals`, the `group by` or `distinct` on `customer, channel` can give it several rows.',
  ]);
});

test("the model's own clause is named before one above", () => {
  const both = model('both', 'select customer, id from [orders] union all select customer, 1 from [rates]');
  const before = [model('spend', first('row_number')), unique('spend', ['customer'])];
  expect(judge(before, [both, model('spend', 'select customer from [both]')])).toEqual([
    expect.stringMatching(/^warning spend: the filter `row_number.* is gone/),
  ]);
});

test("a `unique_key` that follows its column's rename is the same key, and one that moves to another column is not", () => {
  const keyed = (list: string, unique_key: string) =>
    model('spend', `select ${list} from [orders]`, { config: { materialized: 'incremental', unique_key } });
  const rulesAfter = (head: object) =>
    edit([...PARENTS, keyed('id, customer', 'id')], [head])
      .analysis.changes.map(({ rule }) => rule)
      .filter((rule) => /grain|logic/.test(rule));
  expect(rulesAfter(keyed('id as order_id, customer', 'order_id'))).toEqual([]);
  expect(rulesAfter(keyed('channel as order_id, customer', 'order_id'))).toEqual([
    'grain-changed',
    'logic-changed',
  ]);
});

test('an edited `unique_key` is reported with no contract', () => {
  const keyed = (unique_key: string) =>
    model('spend', 'select id, customer from [raw.all]', {
      config: { materialized: 'incremental', unique_key },
    });
  expect(judge([keyed('id')], [keyed('customer')])).toEqual([
    expect.stringContaining('changed from `id` to `customer`'),
  ]);
});

test.each([
  [{ incremental_strategy: 'append' }, 1],
  [{ incremental_strategy: 'merge' }, 0],
  [{ materialized: 'table', unique_key: null }, 0],
])('an incremental model with a key is given %j', (edited, findings) => {
  const keyed = (config = {}) =>
    model('spend', GROUPED, { config: { materialized: 'incremental', unique_key: 'customer', ...config } });
  expect(judge([keyed()], [keyed(edited)])).toHaveLength(findings);
});
