/** Holds REST requests and replies to GitHub's own description of them. */
import fs from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import type { Reply, Request } from './http.js';

// The package's entry point would load all of its 400 MB.
const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
const description = JSON.parse(fs.readFileSync(file, 'utf8'));

const options = { strict: false, validateSchema: false, inlineRefs: false, code: { optimize: false } };
const bodies = addFormats(new Ajv(options));
const parameters = addFormats(new Ajv({ ...options, coerceTypes: true }));

export interface Operation {
  id: string;
  method: string;
  pattern: RegExp;
  spec: any;
}

export function describeOperations(ids: string[]): Operation[] {
  return Object.entries<any>(description.paths).flatMap(([template, methods]) =>
    Object.entries<any>(methods)
      .filter(([, spec]) => ids.includes(spec.operationId))
      .map(([method, spec]) => {
        const source = template
          .replaceAll('.', '\\.')
          .replace(
            /\{(\w+)\}/g,
            (_, name) => `(?<${name}>${/^(path|ref|base|head)$/.test(name) ? '.+' : '[^/]+'})`,
          );
        return { id: spec.operationId, method: method.toUpperCase(), pattern: RegExp(`^${source}$`), spec };
      }),
  );
}

function follow(node: any): any {
  if (!node?.$ref) return node;
  const [, , section, name] = node.$ref.split('/');
  return follow(description.components[section][name]);
}

/** OpenAPI 3.0 as JSON Schema. Only the components that are reached get loaded. */
function convert(ajv: Ajv, schema: any): any {
  if (schema.$ref) {
    const name = schema.$ref.split('/').at(-1);
    if (!ajv.schemas[name]) ajv.addSchema(convert(ajv, follow(schema)), name);
    return { $ref: name };
  }
  const { nullable, ...plain } = schema;
  const each = (part: any) => convert(ajv, part);
  if (plain.items) plain.items = each(plain.items);
  for (const key of ['allOf', 'anyOf', 'oneOf']) if (plain[key]) plain[key] = plain[key].map(each);
  if (plain.properties) {
    plain.properties = Object.fromEntries(Object.entries(plain.properties).map(([k, v]) => [k, each(v)]));
  }
  return nullable ? { anyOf: [{ type: 'null' }, plain] } : plain;
}

const validators = new Map<any, any>();

function check(ajv: Ajv, schema: any, value: unknown, what: string) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(convert(ajv, schema)));
  const validate = validators.get(schema);
  if (!validate(value)) throw new Error(ajv.errorsText(validate.errors, { dataVar: what }));
}

export function checkRequest({ spec }: Operation, request: Request, path: Record<string, string>) {
  const declared = spec.parameters.map(follow);
  for (const [name, value] of [...Object.entries(path), ...request.url.searchParams]) {
    const parameter = declared.find((candidate: any) => candidate.name === name);
    if (!parameter) throw new Error(`there is no parameter "${name}"`);
    check(parameters, parameter.schema, value, name);
  }
  const schema = spec.requestBody?.content['application/json'].schema;
  if (!schema) return;
  check(bodies, schema, request.body, 'request');
  const unknown = Object.keys(request.body).find((key) => !Object.hasOwn(schema.properties, key));
  if (unknown) throw new Error(`there is no body field "${unknown}"`);
}

/** Fills in the required fields that the stand-in does not model, and checks the whole. */
export function checkReply({ spec }: Operation, reply: Reply): Reply {
  const declared = follow(spec.responses[reply.status]);
  if (!declared) throw new Error(`the reply's status ${reply.status} is not described`);
  if (reply.body === undefined || Buffer.isBuffer(reply.body)) return reply;
  const { schema } = declared.content['application/json'];
  const body = complete(schema, reply.body);
  check(bodies, schema, body, 'reply');
  return { ...reply, body };
}

const BLANK_FORMATS: Record<string, string> = {
  uri: 'http://github.localhost/',
  'date-time': '2025-01-01T00:00:00Z',
};

function blank(schema: any): unknown {
  if (schema.nullable) return null;
  if (schema.enum) return schema.enum[0];
  if (schema.type === 'string') return BLANK_FORMATS[schema.format] ?? '';
  if (schema.oneOf) return complete(schema.oneOf[0], undefined);
  const blanks: Record<string, unknown> = { integer: 0, number: 0, boolean: false, array: [] };
  return blanks[schema.type] ?? complete(schema, {});
}

function complete(reference: any, value: any): any {
  const schema = follow(reference);
  if (value === undefined) return blank(schema);
  if (Array.isArray(value)) return value.map((item) => complete(schema.items, item));
  if (value === null || !schema.properties) {
    return value?.type && schema.oneOf ? complete(variantOf(schema, value.type), value) : value;
  }
  const keys = new Set<string>([...(schema.required ?? []), ...Object.keys(value)]);
  return Object.fromEntries(
    [...keys].map((key) => {
      if (!schema.properties[key]) throw new Error(`the reply's field "${key}" is not described`);
      return [key, complete(schema.properties[key], value[key])];
    }),
  );
}

const variantOf = (schema: any, type: string) => ({ $ref: schema.discriminator.mapping[type] });
