import { InputError } from '../../support/error.js';
import { asFields, isFields, asList, asText } from '../../support/json.js';
import { remembered } from '../../support/maps.js';
import type { KeyPath } from '../../support/yaml.js';

/** A fault of a contract itself, which on the base is only a warning. A failure of git or buf is not one. */
export class InvalidContract extends InputError {}

export interface Position {
  file: string;
  /** Costly, so asked only for what is reported. */
  line(): number;
}

/** A value in a parsed file that knows where it stands. Each value has only one, so parts can be compared. */
export class DocumentPart implements Position {
  private children?: Map<string, DocumentPart>;

  constructor(
    readonly value: unknown,
    readonly file: string,
    private readonly findLine: (path: KeyPath) => number,
    private readonly path: KeyPath = [],
  ) {}

  line(): number {
    return this.findLine(this.path);
  }

  has(key: string): boolean {
    return isFields(this.value) && Object.hasOwn(this.value, key);
  }

  /** The value under a key of a mapping, or at an index of a list. */
  get(key: string): unknown {
    if (Array.isArray(this.value)) return asList(this.value)[Number(key)];
    return this.has(key) ? asFields(this.value)[key] : undefined;
  }

  text(key: string): string | undefined {
    return asText(this.get(key));
  }

  at(key: string): DocumentPart {
    this.children ??= new Map();
    const path = [...this.path, key];
    return remembered(
      this.children,
      key,
      () => new DocumentPart(this.get(key), this.file, this.findLine, path),
    );
  }

  keys(): string[] {
    return Object.keys(asFields(this.value));
  }

  items(): DocumentPart[] {
    return asList(this.value).map((_item, index) => this.at(String(index)));
  }

  fault(problem: string, nextStep: string): InvalidContract {
    return new InvalidContract(this.file, problem, nextStep, this.line());
  }
}
