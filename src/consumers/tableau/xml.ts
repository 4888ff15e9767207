import { parseXml, XmlError, type XmlElement } from '@rgrove/parse-xml';
import { UnreadableFile } from '../dashboards/model.js';
import { decoded, slice, wholeFile, type Written } from '../dashboards/written.js';
import type { ConsumerFile } from '../reader.js';

/** What a feature puts before a tag. Its `false` twin repeats part of the `true` one, for older versions. */
const FEATURE = /^_\.fcp\.[^.]+\.(true|false)\.\.\./;
const ENTITY = /&#?\w+;|<!\[CDATA\[/g;
const ATTRIBUTE = /\s([^\s=]+)\s*=\s*(?:'([^']*)'|"([^"]*)")/dg;

export class Element {
  readonly name: string;
  readonly children: Element[];

  constructor(
    private readonly node: XmlElement,
    private readonly source: Written,
  ) {
    this.name = node.name.replace(FEATURE, '');
    const all = node.children.filter((child): child is XmlElement => child.type === 'element');
    this.children = all.map((child) => new Element(child, source));
  }

  get start(): Written {
    return slice(this.source, this.node.start, this.node.start);
  }

  get content(): Written {
    const { children, text, start } = this.node;
    return decoded(
      slice(this.source, children[0]?.start ?? start, children.at(-1)?.end ?? start),
      text,
      ENTITY,
    );
  }

  get attributes(): string[] {
    return Object.keys(this.node.attributes);
  }

  get(attribute: string): string | undefined {
    return this.node.attributes[attribute] || undefined;
  }

  written(attribute: string): Written | undefined {
    const text = this.get(attribute);
    if (text === undefined) return undefined;
    const locate: Written['locate'] = (offset) => {
      const tag = slice(this.source, this.node.start, this.node.children[0]?.start ?? this.node.end);
      const { indices } = [...tag.text.matchAll(ATTRIBUTE)].find(([, name]) => name === attribute) ?? {};
      return decoded(slice(tag, ...(indices?.[2] ?? indices?.[3] ?? [0, 0])), text, ENTITY).locate(offset);
    };
    return { text, locate };
  }

  /** The elements at the end of a path of names. */
  at(...path: string[]): Element[] {
    return path.reduce<Element[]>(
      (found, name) => found.flatMap(({ children }) => children.filter((child) => child.name === name)),
      [this],
    );
  }

  /** Those of that name, or all, at any depth. */
  findAll(name?: string): Element[] {
    const all = this.children.flatMap((child) => [child, ...child.findAll()]);
    return name === undefined ? all : all.filter((element) => element.name === name);
  }
}

/** The parser knows no DTD, so an entity that one defines is an error and is never expanded. */
export function readXml(file: ConsumerFile): Element {
  try {
    const { root } = parseXml(file.text, { includeOffsets: true });
    if (root) return new Element(root, wholeFile(file));
    throw new UnreadableFile('it is not valid XML');
  } catch (error) {
    throw error instanceof XmlError ? new UnreadableFile(`it is not valid XML at line ${error.line}`) : error;
  }
}
