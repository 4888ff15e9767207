/** A column's type with its synonyms resolved and the warehouse's default sizes filled in. */
export type DataType = Scalar | ArrayType | MapType | Nullable | Struct | Opaque;

export interface Scalar {
  kind: 'scalar';
  name: string;
  /** What it can hold: a length, digits of a second, or integer digits and scale. `Infinity` is no limit. */
  sizes: number[];
}

export interface ArrayType {
  kind: 'array';
  element: DataType;
  /** Where the warehouse holds every value to it. */
  length?: number;
}

export interface MapType {
  kind: 'map';
  key: DataType;
  value: DataType;
}

/** ClickHouse's `Nullable(…)`. Its other types hold no null. */
export interface Nullable {
  kind: 'nullable';
  inner: DataType;
}

export interface Struct {
  kind: 'struct';
  /** By the name as the warehouse folds it. */
  fields: Map<string, Field>;
}

export interface Field {
  /** As written, without quotes. */
  name: string;
  type: DataType;
  notNull: boolean;
}

/** A type that is not known, and so is compared whole. */
export interface Opaque {
  kind: 'opaque';
  text: string;
}

export const UNDECLARED: Opaque = { kind: 'opaque', text: '' };

/** One spelling for each type: equal types give equal text. */
export function typeText(type: DataType): string {
  switch (type.kind) {
    case 'scalar':
      return type.name + sizesText(type.sizes);
    case 'array':
      return `array<${typeText(type.element)}${type.length === undefined ? '' : `, ${type.length}`}>`;
    case 'map':
      return `map<${typeText(type.key)}, ${typeText(type.value)}>`;
    case 'nullable':
      return `nullable(${typeText(type.inner)})`;
    case 'struct': {
      const fields = [...type.fields].map(([key, field]) => `${key} ${typeText(field.type)}`);
      return `struct<${fields.sort().join(', ')}>`;
    }
    case 'opaque':
      return type.text;
  }
}

function sizesText([size, scale]: number[]): string {
  if (size === undefined || size === Infinity) return '';
  return scale === undefined ? `(${size})` : `(${size + scale},${scale})`;
}
