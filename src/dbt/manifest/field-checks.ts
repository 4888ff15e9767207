import { asFields, isFields, asList, type Fields } from '../../support/json.js';

/**
 * The shapes of the fields that we read, and of no others: dbt's published schemas reject its own output.
 * A field of the wrong shape would read as absent, which could switch off a contract or hide a consumer.
 */
interface Fault {
  path: string[];
  problem: string;
}
type FieldCheck = (value: unknown) => Fault | undefined;

/** Any field may be null or left out, as dbt 2.0 does, unless it is `required`. */
const isAbsent = (value: unknown): boolean => value === undefined || value === null;

const is =
  (wanted: string, test: (value: unknown) => boolean): FieldCheck =>
  (value) =>
    isAbsent(value) || test(value) ? undefined : { path: [], problem: `is not ${wanted}` };

const required =
  (shape: FieldCheck): FieldCheck =>
  (value) =>
    isAbsent(value) || value === '' ? { path: [], problem: 'is missing' } : shape(value);

const text = is('text', (value) => typeof value === 'string');
const flag = is('true or false', (value) => typeof value === 'boolean');
const version = is('a version', (value) => typeof value === 'string' || typeof value === 'number');
const access = is(
  'an access level',
  (value) => value === 'public' || value === 'protected' || value === 'private',
);
const anyObject = is('an object', isFields);
const anyList = is('a list', Array.isArray);

const under = (key: string, fault: Fault): Fault => ({ ...fault, path: [key, ...fault.path] });

function object(fields: Record<string, FieldCheck>): FieldCheck {
  const shapes = Object.entries(fields);
  return (value) => {
    if (!isFields(value)) return anyObject(value);
    for (const [key, shape] of shapes) {
      const fault = shape(value[key]);
      if (fault) return under(key, fault);
    }
    return undefined;
  };
}

function each(container: FieldCheck, item: FieldCheck): FieldCheck {
  const present = required(item);
  return (value) => {
    const fault = container(value);
    if (fault || isAbsent(value)) return fault;
    const items = Array.isArray(value) ? value : Object.values(value as Fields);
    const index = items.findIndex(present);
    const inner = index < 0 ? undefined : present(items[index]);
    return inner && under(Object.keys(value as Fields)[index] ?? '', inner);
  };
}

const texts = each(anyList, text);
const contract = object({ enforced: flag });
const constraints = each(
  anyList,
  object({ type: required(text), columns: texts, expression: text, to: text, to_columns: texts }),
);
const namedRef = object({ name: required(text), package: text, version });

const CONFIG = { meta: anyObject, group: text };
const NODE = {
  resource_type: required(text),
  name: required(text),
  package_name: text,
  original_file_path: text,
  patch_path: text,
  group: text,
  meta: anyObject,
  config: object(CONFIG),
  depends_on: object({ nodes: texts }),
  refs: each(anyList, (ref) => (Array.isArray(ref) ? texts(ref) : namedRef(ref))),
};
const DATASET = {
  ...NODE,
  database: text,
  schema: text,
  alias: text,
  identifier: text,
  description: text,
  unrendered_config: anyObject,
  columns: each(
    anyObject,
    object({
      name: text,
      data_type: text,
      description: text,
      quote: flag,
      meta: anyObject,
      config: object({ meta: anyObject }),
      constraints,
    }),
  ),
};
const MODEL = object({
  ...DATASET,
  config: object({ ...CONFIG, contract, access, materialized: text, grants: anyObject }),
  contract,
  constraints,
  access,
  version,
  latest_version: version,
  deprecation_date: text,
  language: text,
  raw_code: text,
  compiled_code: text,
});

/** These exist only to read something. */
const READER = { ...NODE, depends_on: required(NODE.depends_on) };

const ANY_NODE = object(NODE);
const SHAPES = new Map<unknown, FieldCheck>([
  ['model', MODEL],
  ['snapshot', MODEL],
  ['seed', object(DATASET)],
  ['source', object({ ...DATASET, source_name: required(text) })],
  ['exposure', object({ ...READER, owner: anyObject })],
  ['metric', object(READER)],
  ['semantic_model', object(READER)],
  ['saved_query', object(READER)],
  ['group', object({ ...NODE, owner: anyObject })],
]);

/** What is wrong with a node or a group, as a phrase; nothing if it is sound. */
export function damageIn(id: string, entry: unknown): string | undefined {
  const raw = asFields(entry);
  const fault = required(SHAPES.get(raw.resource_type) ?? ANY_NODE)(entry) ?? contradictionIn(id, raw);
  if (!fault) return undefined;
  const field = fault.path.length > 0 ? `\`${fault.path.join('.')}\` of ` : '';
  return `${field}\`${id}\` ${fault.problem}`;
}

/** Fields that may be absent as such, but not beside what the rest of the entry says. */
function contradictionIn(id: string, raw: Fields): Fault | undefined {
  const mismatch = (key: string): Fault => ({ path: [key], problem: 'does not match its id' });
  const missing = (...path: string[]): Fault => ({ path, problem: 'is missing' });
  if ((raw.unique_id ?? id) !== id) return mismatch('unique_id');
  // A stub of another project's seed is a model that keeps the seed's id.
  if (raw.resource_type !== 'model' && !id.startsWith(`${String(raw.resource_type)}.`)) {
    return mismatch('resource_type');
  }
  const readsSomething = asList(raw.refs).length > 0 || asList(raw.sources).length > 0;
  if (readsSomething && isAbsent(asFields(raw.depends_on).nodes)) return missing('depends_on', 'nodes');
  const stated = asFields(raw.contract).enforced ?? asFields(asFields(raw.config).contract).enforced;
  if (raw.resource_type !== 'model') return undefined;
  if (stated === true && isAbsent(raw.columns)) return missing('columns');
  const hasChecksum = !isAbsent(asFields(raw.contract).checksum);
  return hasChecksum && isAbsent(stated) ? missing('contract', 'enforced') : undefined;
}
