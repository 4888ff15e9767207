import type { MappingEvent, ScalarEvent } from 'js-yaml-5';
import { UnreadableFile } from './model.js';
import { decoded, slice, type Written } from './written.js';

const NO_VALUE = /^(null|~|)$/i;
const ESCAPE = /\\(?:u\w{4}|x\w\w|[^])/g;
/** An alias counts as all that it stands for. */
const MOST_VALUES = 5_000_000;

/** A value in YAML or JSON. What is absent, or of another shape, reads as empty. */
export class Data {
  /** A list's items, or a map's keys and values by turns. */
  readonly parts: Data[] = [];
  size = 1;

  constructor(
    private readonly kind?: 'map' | 'list',
    private readonly read?: () => Written | undefined,
    readonly text?: string,
  ) {}

  get written(): Written | undefined {
    return this.read?.();
  }

  /** One value by itself is a list of one. */
  get items(): Data[] {
    return this.kind === 'list' ? this.parts : this.kind || this.text !== undefined ? [this] : [];
  }

  get entries(): [key: Written, value: Data][] {
    if (this.kind !== 'map') return [];
    return this.parts.flatMap(({ written: key }, index): [Written, Data][] => {
      const value = this.parts[index + 1];
      if (index % 2 > 0 || !key || !value) return [];
      return key.text === '<<' ? value.items.flatMap(({ entries }) => entries) : [[key, value]];
    });
  }

  get(key: string): Data {
    let merged = NOTHING;
    for (let index = 0; this.kind === 'map' && index < this.parts.length; index += 2) {
      const [name, value = NOTHING] = [this.parts[index]?.text, this.parts[index + 1]];
      if (name === key) return value;
      if (name === '<<') merged = value;
    }
    return merged.items.map((map) => map.get(key)).find((it) => it !== NOTHING) ?? NOTHING;
  }

  /** Every value of that key, at any depth. */
  findAll(key: string): Data[] {
    return [...this.get(key).items, ...this.parts.flatMap((part) => (part.kind ? part.findAll(key) : []))];
  }

  /** Every text, be it a key or a value, at any depth. */
  listTexts(): Written[] {
    return this.parts.flatMap((part) => part.written ?? part.listTexts());
  }
}

export const NOTHING = new Data();

/** Those of the values that are texts. */
export function listWritten(values: Data[]): Written[] {
  return values.flatMap(({ written }) => written ?? []);
}

export type DataParser = (source: Written, syntax?: 'YAML' | 'JSON') => Data;

/** `yaml`, which reads our other files, takes several seconds over a few thousand charts. */
export async function loadDataParser(): Promise<DataParser> {
  const { parseEvents, getScalarValue, EVENT_ID, SCALAR_STYLE, YAMLException } = await import('js-yaml-5');
  function readScalar(source: Written, event: ScalarEvent): Data {
    const text = getScalarValue(source.text, event);
    if (text === '' || (event.style === SCALAR_STYLE.PLAIN && NO_VALUE.test(text))) return NOTHING;
    const escapes = event.style === SCALAR_STYLE.DOUBLE_QUOTED ? ESCAPE : undefined;
    const read = (): Written => decoded(slice(source, event.valueStart, event.valueEnd), text, escapes);
    return new Data(undefined, read, text);
  }
  function build(source: Written): Data {
    const root = new Data('list');
    const open: { data: Data; anchor?: string }[] = [];
    const anchors = new Map<string, Data>();
    const nameAnchor = (event: Pick<MappingEvent, 'anchorStart' | 'anchorEnd'>): string =>
      event.anchorStart < 0 ? '' : source.text.slice(event.anchorStart, event.anchorEnd);
    const add = (data: Data, anchor?: string): void => {
      const parent = open.at(-1)?.data ?? root;
      if (anchor) anchors.set(anchor, data);
      parent.parts.push(data);
      parent.size += data.size;
      if (parent.size > MOST_VALUES) throw new UnreadableFile('it holds more than 5,000,000 values');
    };
    for (const event of parseEvents(source.text, {})) {
      if (event.type === EVENT_ID.SCALAR) add(readScalar(source, event), nameAnchor(event));
      else if (event.type === EVENT_ID.ALIAS) add(anchors.get(nameAnchor(event)) ?? NOTHING);
      else if (event.type === EVENT_ID.POP) {
        const closed = open.pop();
        if (closed) add(closed.data, closed.anchor);
      } else if (event.type !== EVENT_ID.DOCUMENT)
        open.push({
          data: new Data(event.type === EVENT_ID.MAPPING ? 'map' : 'list'),
          anchor: nameAnchor(event),
        });
    }
    const [first = NOTHING, second] = root.parts.filter((it) => it !== NOTHING);
    if (second) throw new UnreadableFile('it holds more than one YAML document');
    return first;
  }
  return (source, syntax = 'YAML') => {
    try {
      return build(source);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const isWholeFile = error.mark && source.text === source.locate(0).file.text;
      throw new UnreadableFile(
        `it is not valid ${syntax}${isWholeFile ? ` at line ${(error.mark?.line ?? 0) + 1}` : ''}`,
      );
    }
  };
}
