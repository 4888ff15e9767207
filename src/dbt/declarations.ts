import path from 'node:path';
import type { Span } from '../model/location.js';
import { unquoted } from '../model/names.js';
import { unlessInvalid } from '../support/error.js';
import { asFields, asList, asText, asTexts } from '../support/json.js';
import { cached } from '../support/maps.js';
import { parseYaml, type KeyPath, type YamlSpan } from '../support/yaml.js';
import type { DbtNode, DbtProject, DbtQuery, Fixture } from './project.js';
import { placeFinder } from './render/place.js';

/** A value in a YAML file. */
export interface Item {
  file: string;
  path: KeyPath;
  value: unknown;
}

/** Finds where a project's files declare a node, a test, a fixture or a setting. */
export class Declarations {
  readonly text = cached((file: string) => this.project.readFile?.(file));
  private readonly yaml = cached((file: string) => {
    const text = this.text(file);
    // dbt accepts files that we do not.
    return text === undefined ? undefined : unlessInvalid(() => parseYaml(text, file));
  });

  constructor(readonly project: DbtProject) {}

  root(file: string): Item {
    return { file, path: [], value: this.yaml(file)?.value };
  }

  findSpan(item: Item): YamlSpan | undefined {
    return this.yaml(item.file)?.findSpan(item.path);
  }

  /** A node's entry, after that of its version. */
  findEntries(node: DbtNode): Item[] {
    const file = node.dataset?.contractFile ?? node.file;
    if (file === undefined || !/\.ya?ml$/i.test(file)) return [];
    const section = inner(this.root(file), `${node.kind}s`);
    if (node.kind !== 'source') return named(section, node.name).flatMap((entry) => withVersion(entry, node));
    const [source, ...table] = node.name.split('.');
    return named(section, source).flatMap((entry) => named(inner(entry, 'tables'), table.join('.')));
  }

  /** The tests of this one's name, on its column or else on its table. */
  findTests({ file, generic }: DbtQuery): { tests: Item[]; column?: Item; entry?: Item } {
    if (file === undefined || !generic) return { tests: [] };
    const [section = '', ...name] = generic.entry.split('.');
    const table = this.project.nodes.get(generic.table ?? '');
    const entries = named(inner(this.root(file), section), name.join('.')).flatMap((item) =>
      section === 'sources'
        ? named(inner(item, 'tables'), table?.name.split('.').at(-1))
        : withVersion(item, table),
    );
    const listTests = (holder: Item): Item[] =>
      ['data_tests', 'tests']
        .flatMap((key) => items(inner(holder, key)))
        .filter(({ value }) => testName(value) === generic.name);
    const column = entries
      .flatMap((entry) => named(inner(entry, 'columns'), generic.column))
      .find((each) => listTests(each).length > 0);
    return { tests: (column ? [column] : entries).flatMap(listTests), column, entry: entries[0] };
  }

  findFixtureFile({ file, sql }: Fixture): string | undefined {
    if (file === undefined) return undefined;
    return asTexts(inner(this.projectFile(), 'test-paths').value ?? 'tests')
      .map((folder) => this.inProject(`${folder}/fixtures/${file}.${sql === undefined ? 'csv' : 'sql'}`))
      .find((each) => this.text(each) !== undefined);
  }

  /** Its rows, or else the name of its file. */
  findFixtureRows({ file, name, unit }: DbtQuery, fixture: Fixture): Item | undefined {
    const [entry] = file === undefined ? [] : named(inner(this.root(file), 'unit_tests'), name);
    const keys = fixture === unit?.expect ? ['expect'] : ['given', unit?.given.indexOf(fixture) ?? 0];
    return entry && inner(entry, ...keys, fixture.file === undefined ? 'rows' : 'fixture');
  }

  /** In dbt's order: the node's YAML, then the deepest folder in `dbt_project.yml`. `isOwn`: it is no folder's. */
  findSettings(node: DbtNode, key: string): (Item & { isOwn: boolean })[] {
    let folder = inner(this.projectFile(), `${node.kind}s`);
    const folders = [folder];
    for (const part of asTexts(this.project.entries?.().get(node.id)?.().fqn))
      folders.unshift((folder = inner(folder, part)));
    return [
      ...this.findEntries(node).map((entry) => ({ ...inner(entry, 'config', key), isOwn: true })),
      ...folders.flatMap((each) =>
        [`+${key}`, key].map((name) => ({ ...inner(each, name), isOwn: each === folder })),
      ),
    ].filter(({ value }) => value !== undefined);
  }

  /** From a setting's name in the file's `config(…)` to the end of that call. */
  findInConfigBlock({ file, code }: DbtNode, key: string): Span | undefined {
    const text = file === undefined || !/\.sql$/i.test(file) ? undefined : this.text(file);
    if (text === undefined || !code) return undefined;
    // A file may hold several snapshots.
    const own = placeFinder('', text, code.load().raw)({ start: 0, end: 0 }).span?.start ?? 0;
    const setting = new RegExp(
      `\\bconfig\\s*\\((?:(?!\\}\\}\\s*$)[^])*?\\b(?=${key}(?:\\s*=|['"]\\s*:))`,
      'gm',
    );
    setting.lastIndex = own;
    if (!code.load().raw.includes(key) || !setting.test(text)) return undefined;
    const start = setting.lastIndex;
    const length = text.slice(start).search(/\)\s*-?\}\}|$/);
    return { start, end: start + length };
  }

  private projectFile(): Item {
    return this.root(this.inProject('dbt_project.yml'));
  }

  private inProject(file: string): string {
    return path.posix.join(this.project.folder ?? '.', file);
  }
}

export function inner(item: Item, ...keys: (string | number)[]): Item {
  const value = keys.reduce<unknown>(
    (outer, key) => (typeof key === 'number' ? asList(outer)[key] : asFields(outer)[key]),
    item.value,
  );
  return { file: item.file, path: [...item.path, ...keys], value };
}

export function items(list: Item): Item[] {
  return asList(list.value).map((_, index) => inner(list, index));
}

export function named(list: Item, name: string | undefined): Item[] {
  const isNamed = ({ value }: Item): boolean =>
    unquoted(asText(asFields(value).name) ?? '') === unquoted(name ?? '');
  return name === undefined ? [] : items(list).filter(isNamed);
}

/** A model's entry, after that of its version. */
function withVersion(entry: Item, node: DbtNode | undefined): Item[] {
  const isOwn = ({ value }: Item): boolean => asText(asFields(value).v) === node?.dataset?.version;
  return [...items(inner(entry, 'versions')).filter(isOwn), entry];
}

/** It is written as `unique`, as `unique: {…}` or as `test_name: unique`, and may have its package before it. */
function testName(value: unknown): string | undefined {
  const fields = asFields(value);
  return (asText(value) ?? asText(fields.test_name) ?? Object.keys(fields)[0])?.split('.').at(-1);
}

export function listArguments(test: Item): Item[] {
  return Object.keys(asFields(test.value)).flatMap((key) => {
    if (/^(name|test_name|description|to|alias|tags|meta)$/.test(key)) return [];
    const child = inner(test, key);
    return Object.keys(asFields(child.value)).length > 0 ? listArguments(child) : child;
  });
}
