import { parse } from 'csv-parse/sync';
import { UNKNOWN_COLUMNS, type ColumnList } from '../../sql/query.js';
import { groupBy, once } from '../../support/maps.js';
import { catalogType, writtenType, type InferredType } from '../../warehouses/types/inferred.js';
import { translateType, type Warehouse } from '../../warehouses/warehouse.js';
import type { DbtNode, DbtProject, SeedFile } from '../project.js';

// Column lists that are written down somewhere, and take no SQL to find.

/** Whether dbt holds its SQL to the columns that it declares. */
export function isContracted({ kind, dataset }: DbtNode): boolean {
  return kind === 'model' && dataset?.enforced === true && !dataset.isUnchecked && dataset.columns.length > 0;
}

/** What its YAML declares. Only a contract makes that all of its columns. */
export function declaredList({ dataset }: DbtNode, warehouse: Warehouse, readType = writtenType): ColumnList {
  const columns = (dataset?.columns ?? []).map(({ name, quoted, type }) => {
    const own = quoted ? name : name.replace(/\..*/s, '');
    // A struct's fields may be declared apart from it.
    const isWhole = own === name && !/^(struct|record|array)$/i.test(type?.trim() ?? '');
    return { name: own.replace(/^["`]|["`]$/g, ''), type: isWhole ? type : undefined };
  });
  return completeList(columns, (type) =>
    readType(dataset?.enforced ? translateType(type, warehouse) : type, warehouse),
  );
}

export function catalogList(
  node: DbtNode,
  { catalog }: DbtProject,
  warehouse: Warehouse,
): ColumnList | undefined {
  const columns = catalog?.get(node.id);
  return columns && completeList(columns, (type) => catalogType(type, warehouse));
}

/** A seed's columns are its header. dbt guesses their types from the values, unless `column_types` gives them. */
export function seedList(text: string | undefined, seed: SeedFile, warehouse: Warehouse): ColumnList {
  const columns = readSeed(text ?? '', seed, 1)?.[0]?.map((name) => ({
    name: name.trim(),
    type: seed.types.get(name.trim().toLowerCase()),
  }));
  return columns ? completeList(columns, (type) => writtenType(type, warehouse)) : UNKNOWN_COLUMNS;
}

/** Its first lines, or all of them. Nothing for a file that is no CSV, such as a pointer to one in Git LFS. */
export function readSeed(text: string, { delimiter }: SeedFile, lines = -1): string[][] | undefined {
  if (text.startsWith('version https://git-lfs')) return undefined;
  try {
    return parse(text, {
      delimiter,
      to: lines,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      record_delimiter: ['\r\n', '\n', '\r'],
    });
  } catch {
    return undefined;
  }
}

function completeList(
  columns: { name: string; type?: string }[],
  read: (type: string) => InferredType,
): ColumnList {
  const byName = once(() => groupBy(columns, ({ name }) => name.toLowerCase()));
  return {
    names: [...new Set(columns.map(({ name }) => name))],
    isComplete: true,
    idOf: (name) =>
      byName()
        .get(name)
        ?.map(({ type }) => type)
        .join(),
    typeOf(name) {
      const [only, other] = byName().get(name) ?? [];
      return only?.type && !other ? read(only.type) : undefined;
    },
  };
}
