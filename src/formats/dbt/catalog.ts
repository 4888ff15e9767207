import fs from 'node:fs';
import { InputError, messageOf } from '../../input/error.js';
import { fieldsOf, textOf, type Fields } from '../../input/json.js';
import { decodeText } from '../../input/text.js';

const REGENERATE = 'Run `dbt docs generate` and give its target/catalog.json.';

/** The columns of each dataset, by id, in the warehouse's order. */
export async function readCatalog(file: { path: string; label: string }): Promise<Map<string, string[]>> {
  let catalog: Fields;
  try {
    catalog = fieldsOf(JSON.parse(decodeText(await fs.promises.readFile(file.path))));
  } catch (error) {
    throw new InputError(file.label, `it cannot be read (${messageOf(error)})`, REGENERATE);
  }
  if (!textOf(fieldsOf(catalog.metadata).dbt_schema_version)?.includes('/catalog/')) {
    throw new InputError(file.label, 'it is not a dbt catalog', REGENERATE);
  }
  const tables = Object.entries({ ...fieldsOf(catalog.nodes), ...fieldsOf(catalog.sources) });
  return new Map(
    tables
      .map(([id, table]) => [id, columnsOf(fieldsOf(table))] as const)
      .filter(([, names]) => names.length > 0),
  );
}

function columnsOf(table: Fields): string[] {
  const names = Object.entries(fieldsOf(table.columns))
    .map(([key, column]) => ({
      name: textOf(fieldsOf(column).name) ?? key,
      index: Number(fieldsOf(column).index),
    }))
    .sort((a, b) => a.index - b.index)
    .map((column) => column.name);
  // BigQuery also lists each field of a struct, as `address.city`.
  const all = new Set(names);
  return names.filter((name) => !name.includes('.') || !all.has(name.slice(0, name.indexOf('.'))));
}
