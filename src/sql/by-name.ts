import { addTo } from '../support/maps.js';

/** A shorter list is quicker to search than to index. */
const FEWEST_INDEXED = 16;

const indexes = new WeakMap<object, Map<string | undefined, unknown[]>>();

/** The columns of this name, or those with none. A list must not change once it has been searched. */
export function columnsNamed<Column extends { name?: string }>(
  columns: Column[],
  name: string | undefined,
): Column[] {
  if (columns.length < FEWEST_INDEXED) return columns.filter((column) => column.name === name);
  let index = indexes.get(columns);
  if (!index) {
    index = new Map();
    for (const column of columns) addTo(index, column.name, column);
    indexes.set(columns, index);
  }
  return (index.get(name) ?? []) as Column[];
}
