import { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import { folded } from '../model/names.js';
import type { ColumnList } from '../sql/query.js';

/** The head's models as they would read if the changed columns were still there, so that whoever names one is found. */
export function withColumnsRestored(
  changed: Map<string, string[]>,
  base: ModelAnalyzer,
  head: ModelAnalyzer,
): ModelAnalyzer {
  const amend = (id: string, list: ColumnList): ColumnList => {
    const names = changed.get(id);
    if (!names) return list;
    const before = base.columnsOf(id).columns.map(({ name }) => folded(name));
    const placeOf = (name: string): number => before.indexOf(folded(name));
    const columns = [...list.columns];
    for (const name of names.sort((a, b) => placeOf(a) - placeOf(b))) {
      if (columns.some((column) => folded(column.name) === folded(name))) continue;
      columns.splice(placeOf(name) < 0 ? columns.length : placeOf(name), 0, { name });
    }
    return { ...list, columns };
  };
  return new ModelAnalyzer(head.project, head.parser, { earlier: head, amend });
}
