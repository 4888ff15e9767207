import { edit, pullRequest, told } from '../support/contract-files.js';

const LOANS = `dataContractSpecification: 1.2.0
id: lending
info: { title: Lending, version: 1.4.0, owner: "@acme/lending" }
servers:
  production: { type: snowflake, database: dw, schema: lending, roles: [{ name: auditor }] }
models:
  loans:
    primaryKey: [id]
    fields:
      id: { $ref: "#/definitions/id", required: true }
      fee: { type: decimal, precision: 10, scale: 2 }
      days: { type: int, title: Days }
      state: { type: text, enum: [open, closed], maxLength: 8 }
      due: { type: timestamp, config: { snowflakeType: timestamp_ltz } }
      member: { $ref: "#/definitions/member" }
      notes: { type: array, items: { type: object, fields: { author: { type: text } } } }
      stock: { type: map, values: { type: struct, fields: { copies: { type: long } } } }
definitions:
  id: { type: string, unique: true }
  member:
    type: record
    fields:
      email: { type: varchar, pii: true }
      sponsor: { $ref: "#/definitions/member" }
servicelevels:
  freshness: { threshold: 25h, description: Daily }
  retention: { unlimited: true }
  backup: { interval: weekly }
`;

function changes(from, to) {
  expect(LOANS).toContain(from);
  return edit('datacontract.yaml', LOANS, LOANS.replace(from, to).replace('1.4.0', '2.0.0'));
}

test.each([
  ['      days: { type: int, title: Days }\n', '', ['breaking column-removed days']],
  ['type: int,', 'type: Integer,', []],
  ['type: int,', 'type: text,', ['breaking type-changed days']],
  ['type: int,', 'type: long,', ['breaking type-changed days']],
  ['title: Days', 'title: Term, examples: [7], required: false, pii: false', []],
  ['type: decimal', 'type: numeric', []],
  ['precision: 10', 'precision: 8', ['breaking type-narrowed fee']],
  ['precision: 10', 'precision: 12', ['warning type-widened fee']],
  ['maxLength: 8', 'maxLength: 6', ['breaking type-narrowed state']],
  ['[open, closed]', '[open, closed, lost]', ['warning values-widened state']],
  ['type: timestamp,', 'type: timestamp_tz,', []],
  ['type: timestamp,', 'type: timestamp_ntz,', ['breaking type-changed due']],
  ['timestamp_ltz', 'date', ['breaking type-changed due']],
  ['id: { type: string', 'id: { type: long', ['breaking type-changed id']],
  ['$ref: "#/definitions/id",', 'type: text, unique: true,', []],
  ['required: true }', 'required: true, unique: false }', ['breaking constraint-removed id']],
  ['    primaryKey: [id]\n', '', ['breaking constraint-removed id']],
  ['    primaryKey: [id]\n    fields:\n      id: {', '    fields:\n      id: { primary: true,', []],
  ['      email: { type: varchar, pii: true }\n', '', ['breaking column-removed member.email']],
  ['pii: true', 'pii: false', ['warning keyword-changed member.email']],
  ['author: { type: text }', '', ['breaking column-removed notes.author']],
  ['copies: { type: long }', '', ['breaking column-removed stock.*.copies']],
  ['type: map,', 'type: map, keys: { type: text },', []],
  ['type: map,', 'type: map, keys: { type: int },', ['breaking type-changed stock']],
  ['schema: lending', 'schema: loans', ['breaking relation-changed']],
  ['  loans:\n', '  loans:\n    config: { snowflakeTable: loans_v2 }\n', ['breaking relation-changed']],
  ['{ name: auditor }', '', ['warning grant-removed']],
  ['title: Lending', 'title: Lending, status: retired', ['breaking model-removed']],
  ['title: Lending', 'title: Loans of books', []],
  ['25h', 'P2D', ['breaking sla-loosened']],
  ['25h, description: Daily', 'PT25H', []],
  ['unlimited: true', 'period: P1Y', ['breaking sla-loosened']],
  ['weekly', 'monthly', ['warning keyword-changed']],
  ['Specification: 1.2.0', 'Specification: 1.2.1', []],
])('datacontract.yaml: %j becomes %j', (from, to, expected) => {
  expect(told(changes(from, to))).toEqual(expected);
});

test('each model is a dataset, and a change names its own line', () => {
  const files = { 'datacontract.yaml': LOANS };
  expect([...pullRequest(files, files, [{ files: '*.yaml' }]).base.nodes.values()]).toMatchObject([
    {
      id: 'contract.Lending.loans',
      owners: [{ names: ['@acme/lending'] }],
      dataset: { version: '1.4.0', relation: { database: 'dw', schema: 'lending', name: 'loans' } },
    },
  ]);
  expect(changes('type: int,', 'type: text,')[0].location.line).toBe(12);
  expect(changes('25h', 'P2D')[0].location.line).toBe(26);
  expect(() => changes('#/definitions/id', '#/definitions/key')).toThrow(
    'datacontract.yaml:10: the $ref "#/definitions/key" points to nothing',
  );
});

const contract = (body) => `dataContractSpecification: 0.9.3\nid: shop\n${body}\n`;
const withField = (field) => contract(`models: { orders: { fields: { sku: ${field} } } }`);

test.each([
  ['file://shared/sku.yaml', 'breaking type-changed sku'],
  ['../shared/sku.yaml', 'breaking type-changed sku'],
  ['https://example.com/definitions/sku.yaml', 'warning keyword-changed sku'],
])('an edit of the definition behind %s is told', ($ref, expected) => {
  const files = (type) => ({
    'c/a.yaml': withField(`{ $ref: "${$ref}" }`),
    'shared/sku.yaml': `type: ${type}`,
  });
  expect(told(pullRequest(files('text'), files('int'), [{ files: 'c/*' }]).changes)).toEqual([expected]);
});

test('an edit of a schema in another language is a warning, also in a file of its own', () => {
  const files = (sql) => ({
    'a.yaml': contract('schema: { type: sql-ddl, specification: { $ref: orders.sql } }'),
    'orders.sql': sql,
  });
  const found = pullRequest(files('create table t (a int)'), files('create table t ()'), [
    { files: 'a.yaml' },
  ]);
  expect(told(found.changes)).toEqual(['warning keyword-changed']);
});

test('a move to ODCS is compared like any other edit', () => {
  const base = { 'datacontract.yaml': withField('{ type: text, required: true }') };
  const moved = (property) => {
    const odcs = `kind: DataContract\nid: shop\nschema: [{ name: orders, physicalType: table, properties: [${property}] }]`;
    return told(pullRequest(base, { 'shop.odcs.yaml': odcs }, [{ files: 'datacontract.yaml' }]).changes);
  };
  expect(moved('{ name: sku, logicalType: string, physicalType: text, required: true }')).toEqual([]);
  expect(moved('')).toEqual(['breaking column-removed sku']);
});

test('definitions that multiply are refused', () => {
  const level = (n) =>
    `  d${n}: { fields: { a: { $ref: "#/definitions/d${n + 1}" }, b: { $ref: "#/definitions/d${n + 1}" } } }`;
  const levels = Array.from({ length: 30 }, (_, n) => level(n)).join('\n');
  const head = `${withField('{ $ref: "#/definitions/d0" }')}definitions:\n${levels}\n  d30: { type: int }`;
  expect(() => edit('a.yaml', withField('{}'), head)).toThrow('more than the limit of 20000 fields');
});
