import type { Place } from '../../schemas/common/place.js';
import { nameOf } from '../../schemas/odcs/quality.js';
import {
  flagOf,
  isTopic,
  logicalTypeOf,
  serverOf,
  type Property,
  type Table,
} from '../../schemas/odcs/read.js';
import { listOf, type Fields } from '../../support/json.js';
import { mapOf } from '../../support/maps.js';
import { warehouseNamed } from '../../warehouses/find.js';
import { writtenType } from '../../warehouses/types/inferred.js';
import { compare, COMPARISONS } from './comparison.js';
import { patternForDateFormat, readInstant } from './dates.js';
import { addQualityRules, listQualityRules, NEEDS_ALL_RECORDS } from './quality.js';
import { addRule, type JsonSchema, type RecordSchema } from './record-schema.js';
import { translateValueKeywords, VALUE_KEYWORDS } from './value-keywords.js';

/** By logical type, or by the family of a warehouse's type. */
const JSON_TYPES = mapOf({
  ...{
    string: 'string',
    text: 'string',
    uuid: 'string',
    boolean: 'boolean',
    integer: 'integer',
    long: 'integer',
  },
  ...{ number: 'number', numeric: 'number', decimal: 'number', float: 'number' },
  ...{ object: 'object', struct: 'object', record: 'object', map: 'object', array: 'array' },
});
const DATE_TYPE = /^(date|time)/;
const DATE_BOUNDS = [
  ['minimum', 'exclusiveMinimum', '>'],
  ['maximum', 'exclusiveMaximum', '<'],
] as const;

export function translateOdcs(table: Table, target: RecordSchema): JsonSchema {
  const warehouse = warehouseNamed(serverOf(table.contract)?.text('type'));
  const skip = target.skip.bind(target);

  function translateFields(properties: Property[], path: string[]): Fields {
    const holder: Fields = {
      properties: Object.fromEntries(
        properties.map((it) => [it.physicalName, translateProperty(it, [...path, it.physicalName])]),
      ),
      required: properties.filter(isRequired).map(({ physicalName }) => physicalName),
    };
    for (const { at, physicalName } of properties) {
      target.fieldNames.add(physicalName);
      addQualityRules(at, { holder, path, subject: physicalName }, target);
    }
    return holder;
  }

  function translateProperty(property: Property, path: string[]): JsonSchema {
    const { at, properties, items } = property;
    const written = logicalTypeOf(at)?.toLowerCase() ?? at.text('physicalType')?.toLowerCase();
    const family = !written || JSON_TYPES.has(written) ? written : writtenType(written, warehouse).family;
    const isDate = DATE_TYPE.test(family ?? '');
    const type = isDate ? 'string' : JSON_TYPES.get(family ?? '');
    if (written && !type) skip(at, `type: ${written}`, 'this type is not known', path);
    for (const key of ['unique', 'primaryKey'])
      if (flagOf(at, key))
        skip(at.at(key), key === 'unique' ? key : 'unique primary key', NEEDS_ALL_RECORDS, path);
    skipRelationships(at, path);
    for (const rule of items ? listQualityRules(items.at) : [])
      skip(rule, nameOf(rule), 'it is on the items of a list', path);

    const options = at.at('logicalTypeOptions');
    for (const key of options.keys())
      if (!VALUE_KEYWORDS.has(key) && !/^(required|timezone|defaultTimezone)$/.test(key))
        skip(options.at(key), key, 'this option is not known', path);
    const limits = isDate
      ? translateDate(family ?? '', at, path)
      : translateValueKeywords(options, target, path);
    if (limits.enum) limits.enum = [...listOf(limits.enum), null];
    const parts = [
      limits,
      translateSize(at, type),
      ...(properties.length > 0 ? [translateFields(properties, path)] : []),
      ...(items ? [{ items: translateProperty(items, path) }] : []),
    ];
    const types = type ? [type] : ['string', 'number', 'boolean', 'object', 'array'];
    return { type: isRequired(property) ? types : [...types, 'null'], allOf: parts };
  }

  function translateDate(family: string, at: Place, path: string[]): Fields {
    const options = at.at('logicalTypeOptions');
    const format = options.text('format');
    const isIso = format === undefined || /^yyyy-MM-dd/i.test(format);
    const schema = format === undefined ? isoDateSchema(family, at) : formattedDateSchema(format);
    if (Object.keys(schema).length === 0)
      skip(options.at('format'), `format: ${format ?? ''}`, 'this date format is not known', path);
    for (const [inclusive, exclusive, direction] of DATE_BOUNDS) {
      for (const key of [inclusive, exclusive]) {
        const bound = options.text(key);
        if (bound === undefined) continue;
        const isStrict = key === exclusive || options.get(exclusive) === true;
        const holds = COMPARISONS.get(isStrict ? direction : `${direction}=`);
        if (holds && isIso && !Number.isNaN(readInstant(bound))) {
          const message = `is outside the ${isStrict ? 'exclusive ' : ''}${inclusive} of ${bound}`;
          addRule(schema, { message, holds: (value) => compare(value, holds, bound) !== false });
        } else skip(options.at(key), `${key}: ${bound}`, 'only ISO 8601 dates are compared', path);
      }
    }
    return schema;
  }

  function skipRelationships(at: Place, path: string[]): void {
    if (at.has('relationships'))
      skip(at.at('relationships'), 'relationships', 'it needs another table', path);
  }

  // Warehouses fold the names of columns, so an export may have them in any letter case.
  if (!table.at || !isTopic(table.at))
    for (const key of ['name', 'physicalName'] as const)
      for (const it of table.properties) target.aliases.set(it[key].toLowerCase(), it.physicalName);
  const holder = { type: 'object', ...translateFields(table.properties, []) };
  for (const at of [table.at, table.contract]) if (at) addQualityRules(at, { holder, path: [] }, target);
  if (table.at) skipRelationships(table.at, []);
  return holder;
}

function isRequired({ required, at }: Property): boolean {
  return required || flagOf(at, 'primaryKey') === true;
}

function isoDateSchema(family: string, at: Place): Fields {
  const prefix = flagOf(at.at('logicalTypeOptions'), 'timezone') ? '' : 'iso-';
  if (/^time(tz)?$/.test(family)) return { format: `${prefix}time` };
  if (family !== 'date') return { format: `${prefix}date-time` };
  // ODCS 3.0 had only `date`, for timestamps too.
  return /^date$/i.test(at.text('physicalType') ?? '') ? { format: 'date' } : { format: 'date-or-time' };
}

function formattedDateSchema(format: string): Fields {
  if (format.toLowerCase() === 'yyyy-mm-dd') return { format: 'date' };
  const pattern = patternForDateFormat(format);
  const holds = (value: unknown): boolean => typeof value !== 'string' || pattern?.test(value) === true;
  return pattern ? addRule({}, { message: `does not have the format ${format}`, holds }) : {};
}

/** The size that a physical type writes out. A warehouse rounds extra decimal places, so those are allowed. */
function translateSize(at: Place, type: string | undefined): Fields {
  const physical = at.text('physicalType') ?? at.text('type') ?? '';
  const [, name = '', size, scale = 0] =
    /^([a-z ]+)2?\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)$/i.exec(physical) ?? [];
  if (type === 'string') return /char|string/i.test(name) ? { maxLength: Number(size) } : {};
  if (!/^(decimal|numeric|number)/i.test(name)) return {};
  const limit = Number(`1e${Number(size) - Number(scale)}`);
  const fits = (value: number): boolean =>
    Math.abs(value) < limit || (Math.abs(value) === limit && limit > 1e15);
  return addRule(
    {},
    { message: `is too large for ${physical}`, holds: (value) => typeof value !== 'number' || fits(value) },
  );
}
