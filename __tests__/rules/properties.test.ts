import { expect, test } from 'vitest';
import fc from 'fast-check';
import { pairProjects } from '../../src/dbt/pairing/projects.js';
import { compareProjects } from '../../src/rules/dbt/compare.js';
import { analyzers } from '../support/analyzers.js';
import { compare, constrained, listed, model, project, TODAY } from '../support/contracts.js';

const settings = { seed: 11, numRuns: Number(process.env.FUZZ_RUNS ?? 100) };

const warehouse = fc.constantFrom(
  'snowflake',
  'bigquery',
  'postgres',
  'redshift',
  'spark',
  'duckdb',
  'trino',
  'other',
);
const type = fc.constantFrom(
  'int',
  'varchar(8)',
  'numeric(12,2)',
  'text[]',
  'struct<a int, b date>',
  'Own(1, x)',
);
const column = fc
  .tuple(type, fc.subarray(['not_null', 'unique', 'primary_key', 'check']))
  .map(([dataType, kinds]) => constrained(dataType, ...kinds));
const names = (...pool: string[]) => fc.constantFrom(...pool, 'constructor', '__proto__');
const columns = fc.dictionary(names('id', 'amount', 'día', 'x_1'), column, { minKeys: 1 });
const models = fc.dictionary(names('orders', 'users', 'refunds'), columns, { minKeys: 1 });

const built = (spec: object) => Object.entries(spec).map(([name, fields]) => model(name, fields));
const mapped = (object: object, change: (value: any) => unknown) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
const reversed = (object: object) => Object.fromEntries(Object.entries(object).reverse());

test('a manifest against itself has no change, whatever its order and its spelling of types', () => {
  fc.assert(
    fc.property(warehouse, models, (name, spec) => {
      const respell = (c: any) => ({
        ...c,
        data_type: c.data_type.toUpperCase().replace(/[(),<>]/g, ' $& '),
      });
      const other = mapped(reversed(spec), (fields) => mapped(reversed(fields), respell));
      expect(listed(built(spec), built(spec), { warehouse: name })).toEqual([]);
      expect(listed(built(spec), built(other), { warehouse: name })).toEqual([]);
    }),
    settings,
  );
});

test('any dropped contracted column is found, once', () => {
  fc.assert(
    fc.property(warehouse, columns, fc.nat(), (name, fields, pick) => {
      const dropped = Object.keys(fields)[pick % Object.keys(fields).length];
      const rest = Object.fromEntries(Object.entries(fields).filter(([key]) => key !== dropped));
      const found = listed(model('m', fields), model('m', rest), { warehouse: name });
      expect(found.filter((line) => !line.startsWith('info'))).toEqual([
        `breaking column-removed m ${dropped}`,
      ]);
    }),
    settings,
  );
});

test('the changes and their order do not depend on the order of the models', () => {
  fc.assert(
    fc.property(models, models, (base, head) => {
      expect(compare(built(reversed(base)), built(reversed(head)))).toEqual(
        compare(built(base), built(head)),
      );
    }),
    settings,
  );
});

test('where nothing differs, no file or code is read', () => {
  const unread = () => {
    throw new Error('read needlessly');
  };
  const side = () => {
    const result = project([model('orders', { id: constrained('int', 'unique') })]);
    for (const node of result.nodes.values()) Object.assign(node.code!, { load: unread });
    return result;
  };
  const policy = { rules: {}, ignore: [], noticeDays: 30, inferred: 'warning' };
  expect(
    compareProjects(pairProjects(analyzers(side(), side()), unread), { policy, today: TODAY }).listChanges(),
  ).toEqual([]);
});
