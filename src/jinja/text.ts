import { flatMap } from '../support/lists.js';
import { derive } from './convert.js';
import { allowText, fail, nested, spend } from './limits.js';
import { Dict, known, TemplateObject, Unknown, WholeFloat, type Text, type Value } from './values.js';

export function valueKey(value: Value): string {
  return repr(value, (unknown) => `?${unknown.key}`);
}

/** As Python writes a value inside a list. */
export function repr(value: Value, unknown: (value: Unknown) => string = known): string {
  if (value instanceof Unknown) return unknown(value);
  if (typeof value === 'string') return quoted(value);
  if (value instanceof TemplateObject) return `<${value.traits.text ?? value.traits.id ?? value.name}>`;
  const inner = (item: Value): string => nested(() => repr(item, unknown));
  if (value instanceof Dict) return `{${joined(value.entries(), (entry) => entry.map(inner).join(': '))}}`;
  if (Array.isArray(value)) {
    const items = joined(value, inner);
    return Object.isFrozen(value) ? `(${items}${value.length === 1 ? ',' : ''})` : `[${items}]`;
  }
  if (typeof value === 'function') return '<macro>';
  if (value instanceof WholeFloat)
    return Math.abs(value.value) < 1e16 ? `${value.value}.0` : value.value.toExponential();
  // JavaScript has rounded it, so two numbers could print alike.
  if (typeof value === 'number')
    return Math.abs(value) > Number.MAX_SAFE_INTEGER ? fail('a number is too large') : String(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? 'None' : 'Undefined';
}

function quoted(text: string): string {
  allowText(text.length);
  if (!/[\\\n']/.test(text)) return `'${text}'`;
  const escaped = text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
  return text.includes("'") && !text.includes('"') ? `"${escaped}"` : `'${escaped.replaceAll("'", "\\'")}'`;
}

export function joined<T>(items: T[], write: (item: T) => string, separator = ', '): string {
  spend(items.length);
  const texts = items.map(write);
  allowText(texts.reduce((length, text) => length + text.length + separator.length, 0));
  return texts.join(separator);
}

export function toText(value: Value): string {
  if (typeof value === 'string') {
    allowText(value.length);
    return value;
  }
  if (value instanceof TemplateObject) return value.traits.text ?? fail(`${value.name} is printed`);
  return value === undefined ? '' : repr(value);
}

/** The values as one text, with gaps where they are not known. */
export function concatenate(values: Value[]): Text {
  if (values.every((value) => typeof value === 'string')) return joined(values, known, '');
  const parts = flatMap(values, (value): Text[] => {
    if (typeof value === 'string') return [value];
    if (value instanceof Unknown) return value.form.parts ?? [value];
    return [derive('str', [value], () => toText(value))];
  });
  const gap = parts.find((part) => part instanceof Unknown);
  if (!gap) return joined(parts, known, '');
  return parts.length === 1 ? gap : new Unknown(gap.origin, `~${valueKey(parts)}`, { parts });
}
