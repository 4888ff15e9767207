import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { diffFiles } from '../../src/schemas/files/compare.js';
import { pullRequest, SETTINGS, told } from '../support/contract-files.js';

const { PATH } = process.env;
beforeEach(() => {
  process.env.PATH = [path.resolve('node_modules/.bin'), PATH].join(path.delimiter);
});

const proto = (body) => `syntax = "proto3";\npackage shop;\n${body}\n`;
const ORDER = proto(`import "shop/address.proto";
message Order {
  string user_id = 1;
  int32 quantity = 2;
  Address shipping = 3;
  string note = 4;
  enum Status { NEW = 0; PAID = 1; }
  Status status = 5;
}
message Legacy {}`);
const ADDRESS = proto('message Address {\n  string zip = 1;\n}');
const BASE = {
  'proto/buf.yaml': 'version: v2\n',
  'proto/shop/order.proto': ORDER,
  'proto/shop/address.proto': ADDRESS,
};
const compare = (base, head) => pullRequest(base, head, [{ files: 'proto/**/order*.proto' }]).changes;
const withOrder = (order, more = {}) => ({ ...BASE, 'proto/shop/order.proto': order, ...more });

test("buf's findings become changes to columns, nested ones from imported files included", () => {
  const order = ORDER.replace('user_id', 'customer_id')
    .replace('int32', 'int64')
    .replace('string note', 'repeated string note')
    .replace('PAID = 1;', '')
    .replace('message Legacy {}', '');
  const changes = compare(
    BASE,
    withOrder(order, { 'proto/shop/address.proto': proto('message Address {}') }),
  );
  expect(
    changes.map(({ dataset, rule, field, location }) => [
      dataset,
      rule,
      field,
      `${location.side} ${location.file}:${location.line}`,
    ]),
  ).toEqual([
    ['contract.shop.Legacy', 'model-removed', undefined, 'base proto/shop/order.proto:12'],
    ['contract.shop.Order', 'protobuf-breaking', 'note', 'head proto/shop/order.proto:8'],
    ['contract.shop.Order', 'type-changed', 'quantity', 'head proto/shop/order.proto:6'],
    ['contract.shop.Order', 'column-removed', 'shipping.zip', 'base proto/shop/address.proto:4'],
    ['contract.shop.Order', 'protobuf-breaking', 'status', 'head proto/shop/order.proto:9'],
    ['contract.shop.Order', 'column-removed', 'user_id', 'head proto/shop/order.proto:5'],
  ]);
});

test("the base's buf.yaml decides what breaks", () => {
  const wire = { 'proto/buf.yaml': 'version: v2\nbreaking:\n  use: [WIRE]\n' };
  const head = withOrder(ORDER.replace('user_id', 'customer_id').replace('message Legacy {}', ''), wire);
  expect(told(compare({ ...BASE, ...wire }, head))).toEqual(['info model-retired']);
  expect(told(compare(BASE, head))).toEqual(['breaking model-removed', 'breaking column-removed user_id']);
});

test('a moved file is no removal, and its fields are still compared', () => {
  const head = {
    'proto/buf.yaml': 'version: v2\n',
    'proto/shop/address.proto': ADDRESS,
    'proto/shop/orders.proto': ORDER.replace('int32', 'bool'),
  };
  expect(told(compare(BASE, head))).toEqual([
    'breaking type-changed quantity',
    'warning protobuf-breaking',
    'warning protobuf-breaking',
  ]);
});

test('a file that does not compile is an error on the head, and a warning on the base', () => {
  const broken = withOrder(ORDER.replace('int32', 'Missing'));
  expect(() => compare(BASE, broken)).toThrow('proto/shop/order.proto:6: buf cannot compile it');
  expect(told(compare(broken, BASE))).toEqual(['warning contract-unreadable', 'warning contract-unreadable']);
});

test('two files on disk are compared under one name, with what they import', () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'proto-'));
  fs.mkdirSync(path.join(folder, 'shop'));
  const files = {
    'old.proto': ORDER,
    'new.proto': ORDER.replace('string note = 4;', ''),
    'address.proto': ADDRESS,
  };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, 'shop', name), text);
  const { changes } = diffFiles(
    path.join(folder, 'shop/old.proto'),
    path.join(folder, 'shop/new.proto'),
    SETTINGS,
  );
  fs.rmSync(folder, { recursive: true });
  expect(told(changes)).toEqual(['breaking column-removed note']);
});

test("the head's plugins are never run", () => {
  const plugin = { 'proto/buf.yaml': 'version: v2\nplugins:\n  - plugin: no-such-buf-plugin\n' };
  const head = withOrder(ORDER.replace('int32', 'bool'), plugin);
  expect(told(compare(BASE, head))).toEqual(['breaking type-changed quantity']);
  expect(() => compare({ ...BASE, ...plugin }, head)).toThrow('no-such-buf-plugin');
});

test('a missing buf is an error that says how to get it, even when the head has no Protobuf left', () => {
  process.env.PATH = path.resolve('no-such-folder');
  expect(() => compare(BASE, {})).toThrow(/`buf`, which is not on the PATH\. Install it/);
});
