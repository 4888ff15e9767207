import { edit, pullRequest, told } from '../support/contract-files.js';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const line = (hasSku, more = {}) => object(hasSku ? { sku: { type: 'string' } } : {}, more);
const REMOVED = ['breaking column-removed line.sku'];
const WARNED = ['warning keyword-changed line'];

test.each([
  [{ $ref: 'file://order.json#/definitions/line' }, REMOVED],
  [{ $ref: './#/definitions/line' }, REMOVED],
  [{ $ref: 'order.json/#/definitions/line' }, REMOVED],
  [{ $ref: '#definitions/line' }, REMOVED],
  [{ $id: 'https://example.com/order/line', $ref: '#/definitions/line' }, REMOVED],
  [{ $dynamicRef: '#item' }, REMOVED],
  [{ $ref: 'https://example.com/published.json#/definitions/line' }, WARNED],
  [{ $ref: 'urn:acme:line' }, WARNED],
  [{ type: 'string', 'x-payload': { schema: { $ref: '#/definitions/line' } } }, WARNED],
])('an edit within the file is told through %j', (reference, expected) => {
  const schema = (hasSku) =>
    object({ line: reference }, { definitions: { line: line(hasSku, { $dynamicAnchor: 'item' }) } });
  expect(told(edit('order.json', schema(true), schema(false)))).toEqual(expected);
});

test.each([
  ['file://../types/line.json', 'types/line.json', {}, REMOVED],
  ['file:../types/line.json', 'types/line.json', {}, REMOVED],
  ['..\\types\\line.json', 'types/line.json', {}, REMOVED],
  ['../types/line', 'types/line.yaml', {}, REMOVED],
  ['schemas/types/line.json', 'types/line.json', {}, REMOVED],
  ['classpath:/types/line.json', 'types/line.json', {}, REMOVED],
  ['/fragment/line/1.0.0#', 'fragment/line/1.0.0.yaml', {}, REMOVED],
  ['iglu:com.acme/line/jsonschema/1-0-0', 'com.acme/line/jsonschema/1-0-0', {}, REMOVED],
  ['urn:acme:order-line', 'types/line.json', { $id: 'urn:acme:order-line' }, REMOVED],
  ['https://example.org/line.json', 'types/line.json', { id: 'https://example.org/line.json#' }, REMOVED],
  ['https://example.com/v1/types/line.json', 'types/line.json', {}, REMOVED],
  ['https://git.example.org/acme/shop/main/schemas/types/line.json', 'types/line.json', {}, REMOVED],
  ['https://git.example.org/acme/shop/v1.2/schemas/types/line.json', 'types/line.json', {}, WARNED],
  ['file:///build/line.json', 'types/line.json', {}, WARNED],
  ['https://example.org/other.json', 'types/line.json', {}, []],
])('an edit of another file is told through %s', ($ref, file, more, expected) => {
  const files = (hasSku) => ({
    'schemas/events/order.json': object(
      { line: { $ref } },
      { $id: 'https://example.com/v1/events/order.json' },
    ),
    [`schemas/${file}`]: line(hasSku, more),
  });
  expect(told(pullRequest(files(true), files(false), [{ files: 'schemas/events/*' }]).changes)).toEqual(
    expected,
  );
});

test('a file that only has the name of a remote schema is never an error, and its wording is no change', () => {
  const files = (other) => ({
    'order.json': object({ line: { $ref: 'https://example.org/line.json' } }),
    'a/line.json': other,
  });
  const changes = (before, after) =>
    told(pullRequest(files(before), files(after), [{ files: 'order.json' }]).changes);
  expect(changes(line(true), line(true, { description: 'A line' }))).toEqual([]);
  expect(changes(line(true), '{')).toEqual(WARNED);
  expect(changes(line(true), { $ref: 'missing.json' })).toEqual(WARNED);
});
