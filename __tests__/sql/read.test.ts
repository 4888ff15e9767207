import { describe, expect, test } from 'vitest';
import { openSqlParser } from '../../src/sql/parser/open.js';
import { parser } from '../support/parser.js';
import { afterTest } from '../support/sandbox.js';
import { readWith, reachOf, read, tryRead } from '../support/sql-query.js';

const COLUMNS = { orders: ['id', 'tax', 'fee'], customers: ['id', 'tier', 'email'] };
const times = (count: number, each: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => each(i));

describe('knowing the columns of a table', () => {
  test.each([
    ['select email from orders natural join customers', 'tax', 'unknown', 'none'],
    ['select id from orders where 1 in (select tier from customers)', 'tier', 'unknown', 'none'],
    ['select id from orders where 1 in (select tax from customers)', 'tax', 'unknown', 'rows'],
    ['select * from customers union all select * from orders', 'tax', 'rows', 'tier'],
    ['select c from orders o(a, b, c)', 'tax', 'unknown', 'rows'],
  ])('settles %s for %s', (sql, column, without, known) => {
    expect(reachOf(read('postgres', sql), column)).toBe(without);
    expect(reachOf(read('postgres', sql, COLUMNS), column)).toBe(known);
  });

  test('names the outputs of a star', () => {
    const sql = 'select * exclude (fee), 1 as "One" from orders join customers using (id)';
    expect(read('duckdb', sql).outputs()).toMatchObject({ names: ['id', 'One'], isComplete: false });
    expect(read('duckdb', sql, COLUMNS).outputs()).toMatchObject({
      names: ['id', 'tax', 'tier', 'email', 'One'],
      isComplete: true,
    });
  });

  test('keeps the other outputs where one has no name', () => {
    expect(read('postgres', 'select Id, fee + 1 from orders').outputs()).toMatchObject({
      names: ['Id'],
      isComplete: false,
    });
  });

  test("follows DuckDB's name for a second column of the same name", () => {
    expect(reachOf(read('duckdb', 'select id_1 from (from customers, orders)', COLUMNS), 'id')).toBe('id_1');
  });

  test('does not hide a column that the list lacks', () => {
    expect(reachOf(read('postgres', 'select * from orders', COLUMNS), 'gone')).toBe('gone');
  });

  test('is not asked for where it cannot matter', () => {
    const columns = () => {
      throw new Error('asked');
    };
    const query = readWith('snowflake', 'select id from t where tax > 0', /t/, columns);
    expect('outputs' in query && [query.outputs().names, reachOf(query, 'tax', 't')]).toEqual([
      ['id'],
      'rows',
    ]);
  });
});

test('the evidence says how a column is used', () => {
  const query = read(
    'duckdb',
    'select o.id from orders o join customers c on c.id = o.id where tax > 0 group by 1 order by 1',
  );
  expect(query.tables).toEqual(['orders', 'customers']);
  expect(query.dependenceOn('orders', ['id'])).toMatchObject({
    usage: ['selected', 'joined', 'grouped', 'ordered'],
  });
  expect(query.dependenceOn('orders', ['tax'])).toMatchObject({ usage: ['filtered'] });
});

test('a file with a BOM, CRLF and a final semicolon reads like a clean one', () => {
  const query = read('snowflake', '\uFEFFselect -- fee\r\n tax\r\nfrom ORDERS;\r\n-- the end\r\n');
  expect([reachOf(query, 'tax'), reachOf(query, 'fee')]).toEqual(['tax', 'none']);
});

describe('nothing is cleared without proof', () => {
  test.each([
    ['select from from', 'its SQL could not be parsed'],
    ['', 'its SQL is not one query'],
    ['delete from orders', 'its SQL is not one query'],
    ['select 1; select tax from orders', 'its SQL is not one query'],
  ])('%j is unreadable', (sql, reason) => {
    expect(tryRead('duckdb', sql)).toEqual({ reason });
  });

  test('a name that the parser keeps only as text is not cleared', () => {
    const query = read('bigquery', 'select id from orders for system_time as of loaded');
    expect([reachOf(query, 'loaded'), reachOf(query, 'tax')]).toEqual(['unknown', 'none']);
  });

  test('a WITH that the parser drops makes the query unreadable', () => {
    const sql = 'with a as (select * from orders) (select * from a) order by 1';
    expect(tryRead('duckdb', sql)).toEqual({ reason: 'part of its SQL could not be read' });
  });
});

describe('large queries', () => {
  test('a diamond of 200 CTEs, each reading the last twice', () => {
    const ctes = times(200, (i) => `c${i + 1} as (select a.id, b.tax from c${i} a join c${i} b using (id))`);
    const query = read('postgres', `with c0 as (select * from orders), ${ctes} select tax from c200`);
    expect(['id', 'tax', 'fee'].map((column) => reachOf(query, column))).toEqual(['rows', 'tax', 'none']);
  });

  test('a star that doubles 40 times', () => {
    const ctes = times(40, (i) => `c${i + 1} as (select * from c${i} a, c${i} b)`);
    expect(
      reachOf(read('postgres', `with c0 as (select * from orders), ${ctes} select 1 as a from c40`), 'tax'),
    ).toBe('none');
  });

  test('a union of 400 selects', () => {
    const query = read(
      'snowflake',
      times(400, (i) => `select id, c${i} as v from orders`).join(' union all '),
    );
    expect([reachOf(query, 'c399'), reachOf(query, 'c400')]).toEqual(['v', 'none']);
  });
});

describe('the parser', () => {
  test('gives up at its deadline, and starts afresh for the next query', () => {
    const hasty = openSqlParser(0);
    afterTest(() => hasty.close());
    const long = `select ${times(5000, (i) => `c${i}`)} from t`;
    const late = { reason: 'its SQL could not be parsed in time' };
    expect([hasty.parse(long, 'duckdb'), hasty.parse(long, 'duckdb')]).toEqual([late, late]);
  });

  test('gives each text its own tree, whatever was sent ahead of it', () => {
    const select = (name: string) => `select ${name}, ${times(300, (i) => `c${i}`)} from t`;
    const ahead = times(30, (i) => `ahead${i}_`);
    for (const name of ahead) parser.anticipate(select(name), 'duckdb');
    for (const name of ['first_', ...ahead.slice(20), 'second_', ...ahead.slice(0, 20)])
      expect(JSON.stringify(parser.parse(select(name), 'duckdb'))).toContain(`"${name}"`);
  });

  test('still works after SQL that is nested too deeply for it', () => {
    expect(tryRead('duckdb', `select ${'('.repeat(5000)}1${')'.repeat(5000)}`)).toHaveProperty('reason');
    expect(reachOf(read('duckdb', 'select tax from orders'), 'tax')).toBe('tax');
  });
});
