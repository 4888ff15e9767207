import { createHash } from 'node:crypto';
import { parseDocument, type Document } from 'yaml';
import { toMap, recentlyCached } from '../support/maps.js';
import { asNumber, derive, fromData, isTrue, toItems } from './convert.js';
import { toJson } from './filters.js';
import { NUMBER, withForm } from './forms.js';
import { fail, spend } from './limits.js';
import { listEntries } from './members.js';
import { toText } from './text.js';
import { Dict, TemplateObject, toTuple, type Args, type Callable, type Value } from './values.js';

/** Ends the macro that is running, as dbt's `return` does. It is thrown too often to pay for an Error's stack trace. */
export class Return implements Error {
  readonly name = 'Return';
  readonly message = 'return';

  constructor(readonly value: Value) {}
}

const FUNCTIONS = toMap<Callable>({
  range: (args) => withForm(pure('range', range)(args), { item: NUMBER }),
  dict: pure('dict', (args) => new Dict(listEntries(args))),
  zip: pure('zip', zip),
  zip_strict: pure('zip', zip),
  set: pure('set', distinct),
  set_strict: pure('set', distinct),
  tojson: pure('tojson', (args) => toJson(args.get(0, 'value'), isTrue(args.get(2, 'sort_keys')))),
  fromjson: pure('fromjson', fromJson),
  namespace: (args) => {
    const slots = new Dict(listEntries(args));
    return new TemplateObject('a namespace', (name) => slots.get(name), {
      assign: (name, value) => slots.set(name, value),
    });
  },
  joiner: (args) => {
    let calls = 0;
    return () => (calls++ === 0 ? '' : args.get(0, 'sep', ', '));
  },
  return: (args) => {
    // eslint-disable-next-line @typescript-eslint/only-throw-error
    throw new Return(args.get(0, 'data'));
  },
  local_md5: pure('md5', (args) =>
    createHash('md5')
      .update(toText(args.get(0, 'value')))
      .digest('hex'),
  ),
  log: () => '',
  print: () => '',
});

/** The functions of Jinja and dbt that need to know nothing of a project. */
export function createFunctions(): Map<string, Callable> {
  // A macro that holds its settings as YAML reads the same text on every call.
  const parseYaml = recentlyCached(
    (text: string) => parseDocument(text, { version: '1.1', uniqueKeys: false, logLevel: 'error' }),
    4,
  );
  return new Map(FUNCTIONS).set(
    'fromyaml',
    pure('fromyaml', (args) => fromYaml(args, parseYaml)),
  );
}

export function pure(name: string, work: Callable): Callable {
  return (args) => derive(name, args.all(), () => work(args));
}

function range(args: Args): Value {
  const numbers = args.positional.map(asNumber);
  const [start = 0, stop = 0, step = 1] = numbers.length === 1 ? [0, ...numbers] : numbers;
  if (step === 0) fail('a range has a step of zero');
  const length = Math.max(0, Math.ceil((stop - start) / step));
  spend(length);
  return Array.from({ length }, (_, index) => start + index * step);
}

function zip(args: Args): Value {
  const lists = args.positional.map(toItems);
  const shortest = lists.toSorted((left, right) => left.length - right.length)[0] ?? [];
  return shortest.map((_, index) => toTuple(lists.map((list) => list[index])));
}

function distinct(args: Args): Value {
  return toItems(new Dict(toItems(args.get(0, 'value')).map((key) => [key, null])));
}

function fromJson(args: Args): Value {
  const text = toText(args.get(0, 'string'));
  try {
    return fromData(JSON.parse(text));
  } catch (error) {
    if (error instanceof SyntaxError) return args.get(1, 'default', null);
    throw error;
  }
}

function fromYaml(args: Args, parseYaml: (text: string) => Document): Value {
  const text = toText(args.get(0, 'value'));
  spend(text.length * 4);
  const document = parseYaml(text);
  if (document.errors.length > 0) return args.get(1, 'default', null);
  try {
    return fromData(document.toJS());
  } catch (error) {
    if (error instanceof ReferenceError) fail('fromyaml() meets an alias that it cannot follow');
    throw error;
  }
}

const LOOP_MEMBERS = toMap<(items: Value[], index: number) => Value>({
  index: (_, index) => index + 1,
  index0: (_, index) => index,
  revindex: ({ length }, index) => length - index,
  revindex0: ({ length }, index) => length - index - 1,
  first: (_, index) => index === 0,
  last: ({ length }, index) => index === length - 1,
  length: ({ length }) => length,
  previtem: (items, index) => items[index - 1],
  nextitem: (items, index) => items[index + 1],
  cycle: (_, index) => (args) => args.get(index % args.positional.length),
});

export function loopVariable(items: Value[], index: number): TemplateObject {
  return new TemplateObject('loop', (name) => LOOP_MEMBERS.get(name)?.(items, index));
}
