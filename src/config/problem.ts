import { closest } from 'fastest-levenshtein';
import type * as z from 'zod';
import { InputError } from '../support/error.js';
import { fieldsOf } from '../support/json.js';
import type { YamlFile } from '../support/yaml.js';
import { configJsonSchema } from './schema.js';

const EXPECTED: Record<string, string> = {
  array: 'a list',
  object: 'a set of `key: value` pairs',
  record: 'a set of `key: value` pairs',
  boolean: 'true or false',
  string: 'text',
  int: 'a whole number',
  number: 'a whole number',
};
const SEE_DOCS = 'Correct it; docs/configuration.md in Contract Gate lists every setting.';

/** Words the first thing that is wrong with a config. */
export function configError(issues: z.core.$ZodIssue[], yaml: YamlFile, file: string): InputError {
  // A misspelt key also leaves the right one missing; the misspelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const path = issue?.path ?? [];
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  const where = path.length > 0 ? `\`${steps.join('').slice(1)}\`` : 'the file';
  const error = (problem: string, nextStep = SEE_DOCS, at = path): InputError =>
    new InputError(file, problem, nextStep, yaml.lineOf(at));

  switch (issue?.code) {
    case 'unrecognized_keys': {
      const [key = ''] = issue.keys;
      const nearest = closest(key.toLowerCase(), keysAt(path));
      const noun = path[0] === 'rules' ? 'rule' : 'key';
      return error(`unknown ${noun} \`${key}\``, `Did you mean \`${nearest}\`?`, [...path, key]);
    }
    case 'invalid_type':
      if (issue.input === null || issue.input === undefined) return error(`${where} has no value`);
      return error(`${where} must be ${EXPECTED[issue.expected] ?? issue.expected}`);
    case 'invalid_value':
      return error(`${where} must be one of ${issue.values.join(', ')}`);
    case 'invalid_key':
      return error(`the key of ${where} ${issue.issues[0]?.message ?? 'is not valid'}`);
    case 'invalid_format':
      return error(`${where} ${issue.message}`);
    default:
      return error(`${where} is not valid (${issue?.message ?? ''})`);
  }
}

function keysAt(path: PropertyKey[]): string[] {
  let schema = fieldsOf(configJsonSchema());
  for (const step of path) {
    schema = fieldsOf(typeof step === 'number' ? schema.items : fieldsOf(schema.properties)[String(step)]);
  }
  return Object.keys(fieldsOf(schema.properties));
}
