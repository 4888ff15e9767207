import { allowText, fail, nested, Refusal, spend } from './limits.js';

/**
 * All that a template can hold. `undefined` is Jinja's Undefined, `null` is None, and a frozen array is a tuple.
 * Members are looked up in tables of our own, never on these objects, so a template cannot reach JavaScript.
 */
export type Value =
  undefined | null | boolean | number | string | Value[] | Dict | Thing | Callable | Unknown;
export type Callable = (args: Args) => Value;
export type Text = string | Unknown;

export interface Origin {
  reason: string;
  /** It can differ from run to run, unlike a var that dbt knows and we do not. */
  ofRun: boolean;
}

/** SQL that reads the same columns as an unknown text would, where it fits the code before it. */
export interface StandIn {
  sql: string;
  fits(before: string, after: string): boolean;
}

/** A value that only a real run of dbt would know. */
export class Unknown {
  constructor(
    readonly origin: Origin,
    /** Equal keys are the same value, so that a branch on it goes the same way each time. */
    readonly key: string,
    /** Text that is known but for some gaps has `parts`. */
    readonly form: { parts?: Text[]; standIn?: StandIn } = {},
  ) {}
}

/** Thrown where an unknown value has to be looked into. */
export class NotKnown extends Refusal {
  constructor(readonly origin: Origin) {
    super(origin.reason);
  }
}

/** An object of Jinja's or dbt's. */
export class Thing {
  constructor(
    readonly name: string,
    readonly member: (name: string) => Value,
    readonly traits: { call?: Callable; text?: string; assign?: (name: string, value: Value) => void } = {},
  ) {}
}

export class Dict {
  private readonly slots = new Map<string, [Value, Value]>();

  constructor(entries: Iterable<[Value, Value]> = []) {
    for (const [key, value] of entries) this.set(key, value);
  }

  get size(): number {
    return this.slots.size;
  }
  has(key: Value): boolean {
    return this.slots.has(repr(key));
  }
  get(key: Value): Value {
    return this.slots.get(repr(key))?.[1];
  }
  set(key: Value, value: Value): void {
    this.slots.set(repr(key), [key, value]);
  }
  delete(key: Value): void {
    this.slots.delete(repr(key));
  }
  entries(): [Value, Value][] {
    spend(this.size);
    return [...this.slots.values()];
  }
}

export class Args {
  constructor(
    readonly positional: Value[] = [],
    readonly named = new Map<string, Value>(),
  ) {}

  get(index: number, name = '', fallback?: Value): Value {
    if (index < this.positional.length) return this.positional[index];
    return this.named.has(name) ? this.named.get(name) : fallback;
  }
  from(index: number): Args {
    return new Args(this.positional.slice(index), this.named);
  }
  all(): Value[] {
    return [...this.positional, ...this.named];
  }
}

/** A table in which `constructor` finds nothing. */
export function table<T>(entries: Record<string, T>): Map<string, T> {
  return new Map(Object.entries(entries));
}

export function tupleOf(items: Value[]): Value[] {
  return Object.freeze([...items]) as Value[];
}

export function known<T extends Value>(value: T): Exclude<T, Unknown> {
  if (value instanceof Unknown) throw new NotKnown(value.origin);
  return value as Exclude<T, Unknown>;
}

/** Does work that has no side effects. If it has to look into an unknown, its result is unknown too. */
export function derive<T extends Value>(operation: string, inputs: Value[], work: () => T): T | Unknown {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof NotKnown)) throw error;
    return new Unknown(error.origin, operation + keyOf(inputs));
  }
}

export function keyOf(value: Value): string {
  return repr(value, (unknown) => `?${unknown.key}`);
}

/** As Python writes a value inside a list. */
export function repr(value: Value, unknown: (value: Unknown) => string = known): string {
  if (value instanceof Unknown) return unknown(value);
  if (typeof value === 'string') return quoted(value);
  if (value instanceof Thing) return `<${value.traits.text ?? value.name}>`;
  const inner = (item: Value): string => nested(() => repr(item, unknown));
  if (value instanceof Dict) return `{${joined(value.entries(), (entry) => entry.map(inner).join(': '))}}`;
  if (Array.isArray(value)) {
    const items = joined(value, inner);
    return Object.isFrozen(value) ? `(${items}${value.length === 1 ? ',' : ''})` : `[${items}]`;
  }
  if (typeof value === 'function') return '<macro>';
  if (typeof value === 'number') return String(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? 'None' : 'Undefined';
}

function quoted(text: string): string {
  allowText(text.length);
  const escaped = text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
  return text.includes("'") && !text.includes('"') ? `"${escaped}"` : `'${escaped.replaceAll("'", "\\'")}'`;
}

export function joined<T>(items: T[], write: (item: T) => string, separator = ', '): string {
  spend(items.length);
  const texts = items.map(write);
  allowText(texts.reduce((length, text) => length + text.length + separator.length, 0));
  return texts.join(separator);
}

export function textOf(value: Value): string {
  if (typeof value === 'string') {
    allowText(value.length);
    return value;
  }
  if (value instanceof Thing) return value.traits.text ?? fail(`${value.name} is printed`);
  return value === undefined ? '' : repr(value);
}

/** The values as one text, with gaps where they are not known. */
export function concatenate(values: Value[]): Text {
  const parts = values.flatMap((value): Text | Text[] => {
    if (typeof value === 'string') return value;
    return value instanceof Unknown
      ? (value.form.parts ?? value)
      : derive('str', [value], () => textOf(value));
  });
  const gap = parts.find((part) => part instanceof Unknown);
  if (!gap) return joined(parts, known, '');
  return parts.length === 1 ? gap : new Unknown(gap.origin, `~${keyOf(parts)}`, { parts });
}

export function numberOf(value: Value): number {
  const given = known(value);
  return typeof given === 'number' || typeof given === 'boolean'
    ? Number(given)
    : fail('a number is expected');
}

/** What a loop over the value would see, as a new list. */
export function itemsOf(value: Value): Value[] {
  const given = known(value);
  if (given === undefined) return [];
  if (given instanceof Dict) return given.entries().map(([key]) => key);
  if (typeof given !== 'string' && !Array.isArray(given)) return fail('a list is expected');
  spend(given.length);
  return [...given];
}

export function isTrue(value: Value): boolean {
  const given = known(value);
  if (Array.isArray(given)) return given.length > 0;
  return given instanceof Dict ? given.size > 0 : Boolean(given);
}

/** Copies parsed JSON or YAML, so that a template cannot change the original. */
export function fromData(data: unknown): Value {
  spend(1);
  if (typeof data === 'string' || typeof data === 'number' || typeof data === 'boolean') return data;
  if (typeof data !== 'object' || data === null) return null;
  return nested(() =>
    Array.isArray(data)
      ? data.map(fromData)
      : new Dict(Object.entries(data).map(([key, value]) => [key, fromData(value)])),
  );
}
