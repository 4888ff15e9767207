import type { Node } from '../../model/project.js';
import { InputError } from '../../support/error.js';
import { fieldsOf, listOf, textOf, type Fields } from '../../support/json.js';
import { parseYaml, type KeyPath, type YamlFile } from '../../support/yaml.js';
import { cached } from '../../support/maps.js';

/** A model's entry in its YAML file, or one version's entry within it. */
export interface Entry {
  fields: Fields;
  /** The line of a key within the entry, or of the nearest thing to it. */
  lineOf(path: KeyPath): number;
  /** Its place in `columns:`. */
  indexOf(column: string): number | undefined;
}

/** The entries that declare a model, the version's first. Empty where the YAML cannot be read. */
export type PropertiesReader = (node: Node) => Entry[];

export function propertiesReader(readFile: (file: string) => string | undefined): PropertiesReader {
  const entriesIn = cached((file: string) => modelsIn(readFile(file), file));
  return cached((node: Node) => {
    const { contractFile, version } = node.dataset ?? {};
    const found =
      contractFile === undefined ? undefined : entriesIn(contractFile).get(`${node.kind}s.${node.name}`);
    if (!found) return [];
    const { yaml, path, fields } = found;
    const versions = listOf(fields.versions).map(fieldsOf);
    const index = version === undefined ? -1 : versions.findIndex(({ v }) => textOf(v) === version);
    const own = versions[index];
    return [...(own ? [entryOf(yaml, [...path, 'versions', index], own)] : []), entryOf(yaml, path, fields)];
  });
}

interface Found {
  yaml: YamlFile;
  path: KeyPath;
  fields: Fields;
}

function modelsIn(text: string | undefined, file: string): Map<string, Found> {
  const models = new Map<string, Found>();
  const yaml = text === undefined ? undefined : tryYaml(text, file);
  if (!yaml) return models;
  for (const [section, items] of Object.entries(fieldsOf(yaml.value))) {
    for (const [index, fields] of listOf(items).map(fieldsOf).entries()) {
      models.set(`${section}.${textOf(fields.name) ?? ''}`, { yaml, path: [section, index], fields });
    }
  }
  return models;
}

/** The manifest has the facts, and dbt accepts files that we do not: without the file only a line is lost. */
function tryYaml(text: string, file: string): YamlFile | undefined {
  try {
    return parseYaml(text, file);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function entryOf(yaml: YamlFile, start: KeyPath, fields: Fields): Entry {
  const columns = new Map(
    listOf(fields.columns).map((column, index) => [textOf(fieldsOf(column).name), index]),
  );
  return { fields, lineOf: (path) => yaml.lineOf([...start, ...path]), indexOf: (name) => columns.get(name) };
}
