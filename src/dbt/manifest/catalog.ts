import { fieldsOf, textOf } from '../../support/json.js';
import type { NamedFile } from './bytes.js';
import { DbtJsonFile } from './json-file.js';
import type { Span } from './splitter.js';

/** The columns of each dataset, by id, in the warehouse's order. */
export async function readCatalog(file: NamedFile): Promise<Map<string, string[]>> {
  const tables = new Map<string, Span>();
  const artifact = await DbtJsonFile.open(file, 'catalog', (section, id, splitter) => {
    const span = splitter.value();
    if (section === 'nodes' || section === 'sources') tables.set(id, span);
  });
  try {
    const columns = [...tables].map(([id, span]) => [id, columnsOf(artifact.parse(span))] as const);
    // A table with no columns is one that dbt could not see.
    return new Map(columns.filter(([, names]) => names.length > 0));
  } finally {
    artifact.close();
  }
}

function columnsOf(table: unknown): string[] {
  const names = Object.entries(fieldsOf(fieldsOf(table).columns))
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
