import type { Column, Constraint, TableName } from '../../model/dataset.js';
import { fieldsOf, listOf, textOf, textsOf, type Fields } from '../../support/json.js';
import type { Access, DbtDataset, DbtRelation } from '../project.js';

export function readDataset(raw: Fields, contractFile: string | undefined): DbtDataset {
  const config = fieldsOf(raw.config);
  const { grants, materialized, unique_key } = fieldsOf(raw.unrendered_config);
  const columns: Column[] = [];
  const constraints: Constraint[] = [];
  for (const [key, value] of Object.entries(fieldsOf(raw.columns))) {
    const fields = fieldsOf(value);
    const column = columnOf(fields, key);
    columns.push(column);
    for (const item of listOf(fields.constraints))
      constraints.push(constraintOf(fieldsOf(item), column.name));
  }
  for (const item of listOf(raw.constraints)) constraints.push(constraintOf(fieldsOf(item)));
  return {
    enforced: (fieldsOf(raw.contract).enforced ?? fieldsOf(config.contract).enforced) === true,
    columns,
    constraints,
    contractFile,
    description: textOf(raw.description) ?? '',
    meta: metaOf(raw),
    relation: relationOf(raw),
    materialization: textOf(config.materialized),
    access: accessOf(raw.access ?? config.access),
    version: textOf(raw.version),
    latestVersion: textOf(raw.latest_version),
    deprecationDate: textOf(raw.deprecation_date),
    grants: Object.fromEntries(
      Object.entries(fieldsOf(config.grants)).map(([privilege, roles]) => [privilege, textsOf(roles)]),
    ),
    uniqueKey: textsOf(config.unique_key),
    eventTime: textOf(config.event_time),
    unrendered: { grants, materialized, unique_key },
  };
}

/** dbt keeps `meta` on the node, under `config`, or both, depending on its version. */
export function metaOf(raw: Fields): Fields {
  return { ...fieldsOf(raw.source_meta), ...fieldsOf(raw.meta), ...fieldsOf(fieldsOf(raw.config).meta) };
}

function columnOf(raw: Fields, key: string): Column {
  return {
    name: textOf(raw.name) ?? key,
    quoted: raw.quote === true,
    type: textOf(raw.data_type),
    description: textOf(raw.description) ?? '',
    meta: metaOf(raw),
  };
}

function constraintOf(raw: Fields, column?: string): Constraint {
  return {
    kind: textOf(raw.type) ?? 'custom',
    columns: column === undefined ? textsOf(raw.columns) : [column],
    expression: textOf(raw.expression),
    to: textOf(raw.to),
    toColumns: textsOf(raw.to_columns),
    onModel: column === undefined,
  };
}

function relationOf(raw: Fields): DbtRelation {
  const settings = (config: Fields): Partial<TableName> => ({
    database: textOf(config.database),
    schema: textOf(config.schema),
    name: textOf(config.alias),
  });
  return {
    database: textOf(raw.database),
    schema: textOf(raw.schema),
    name: textOf(raw.alias) ?? textOf(raw.identifier) ?? textOf(raw.name) ?? '',
    configured: settings(fieldsOf(raw.config)),
    unrendered: settings(fieldsOf(raw.unrendered_config)),
  };
}

function accessOf(access: unknown): Access {
  return access === 'public' || access === 'private' ? access : 'protected';
}
