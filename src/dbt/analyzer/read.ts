import type { Doubt } from '../../model/consumer.js';
import type { TableName } from '../../model/dataset.js';
import { folded, partsOf, sameTable, unquoted } from '../../model/names.js';
import type { SqlParser } from '../../sql/parser/parser.js';
import type { Query, TableLookup } from '../../sql/query.js';
import { readQuery } from '../../sql/read.js';
import { warehouseNamed } from '../../warehouses/find.js';
import { isEphemeral, type DbtNode, type DbtProject, type ModelCode, type Ref } from '../project.js';
import type { ModelContext, RenderedTable, Rendering } from '../render/context.js';
import { isLatest } from '../versions.js';

/** A model's code, as far as it could be read. */
export interface ModelSql {
  raw: string;
  config: Record<string, unknown>;
  /** Each SQL text that it can compile to. */
  variants: { sql: string; query: Query }[];
  /** Present where it can do more than `variants` show. */
  doubt?: Doubt;
}

export interface ReadContext {
  project: DbtProject;
  parser: SqlParser;
  render: (code: string, model: ModelContext) => Rendering;
  /** All the columns of one of the model's parents, where they are known. */
  columnsOf: (parent: string) => string[] | undefined;
}

/** What dbt calls the CTE into which it pastes an ephemeral model. */
const INLINED = '__dbt__cte__';
const INLINED_DEFINITION = /__dbt__cte__(?=\w+["`]?\s+as\s*\()/gi;

/** Renders the model and sets the parser going. The rest of the reading is done when the result is called. */
export function startReading(node: DbtNode, code: ModelCode, surroundings: ReadContext): () => ModelSql {
  const { raw, compiled, config } = code.load();
  if (code.language !== 'sql') {
    const language = code.language === 'python' ? 'Python' : code.language;
    return () => ({ raw, config, variants: [], doubt: { reason: `it is a ${language} model` } });
  }
  const { project, parser } = surroundings;
  const { dialect } = warehouseNamed(project.warehouse);
  const parents = node.parents.flatMap((id) => project.nodes.get(id) ?? []);
  const rendering: Rendering =
    raw === ''
      ? { reason: 'the manifest does not hold its SQL' }
      : surroundings.render(raw, { ...contextOf(node, parents, surroundings), config, compiled });
  const lookup = lookupAmong(parents, node);
  const read = (texts: string[], reason?: string): ModelSql => {
    const results = texts.map((sql) => ({ sql, query: readQuery(sql, dialect, lookup, parser) }));
    const variants = results.flatMap(({ sql, query }) => ('reason' in query ? [] : [{ sql, query }]));
    const [failure = reason] = results.flatMap(({ query }) => ('reason' in query ? [query.reason] : []));
    const doubt: Doubt | undefined =
      failure === undefined ? undefined : { reason: failure, unreadable: true };
    return { raw, config, variants, doubt };
  };
  // With its pasted copy renamed, an ephemeral parent is read like any other.
  const asCompiled = compiled === undefined ? [] : [compiled.replace(INLINED_DEFINITION, '__dbt__pasted__')];
  const isFaithful = asCompiled.length > 0 && !rendering.dependsOnRun;
  const firstTried = isFaithful || 'reason' in rendering ? asCompiled : rendering.variants;
  for (const sql of firstTried) parser.anticipate(sql, dialect.name);
  return () => {
    // One run's SQL can still prove a use, though never the lack of one.
    if ('reason' in rendering) return read(asCompiled, isFaithful ? undefined : rendering.reason);
    // An adapter may compile a parent to something other than its name, such as `read_csv(…)`.
    const model = isFaithful ? read(asCompiled) : undefined;
    const tables = model?.variants[0]?.query.tables;
    return model && parents.every(({ id }) => tables?.includes(id)) ? model : read(rendering.variants);
  };
}

function tableOf(node: DbtNode): TableName {
  const { database, schema, name } = node.dataset?.relation ?? { name: node.name };
  // A source's name may bring quotes of its own.
  return {
    database: database && unquoted(database),
    schema: schema && unquoted(schema),
    name: unquoted(name),
  };
}

function contextOf(
  node: DbtNode,
  parents: DbtNode[],
  { columnsOf }: ReadContext,
): Omit<ModelContext, 'config'> {
  const rendered = (parent: DbtNode | undefined): RenderedTable | undefined =>
    parent && { name: tableOf(parent), columns: () => columnsOf(parent.id) };
  return {
    name: node.name,
    package: node.package,
    self: { name: tableOf(node), columns: () => undefined },
    ref: (ref) => rendered(referredTo(ref, parents, node)),
    source: (source, table) =>
      rendered(parents.find((it) => it.kind === 'source' && it.name === `${source}.${table}`)),
  };
}

function referredTo(ref: Ref, parents: DbtNode[], reader: DbtNode): DbtNode | undefined {
  const named = parents.filter(
    (it) =>
      it.kind !== 'source' &&
      it.name === ref.name &&
      (ref.package ?? it.package) === it.package &&
      (ref.version ?? it.dataset?.version) === it.dataset?.version,
  );
  const latest = named.length > 1 ? named.filter(isLatest) : named;
  return latest.find((it) => it.package === reader.package) ?? latest[0];
}

function lookupAmong(parents: DbtNode[], self: DbtNode): TableLookup {
  const inlinedNames = (node: DbtNode): string[] =>
    isEphemeral(node) ? [node.name, tableOf(node).name].map((name) => INLINED + folded(name)) : [];
  return (name) => {
    const parts = partsOf(name);
    const isNamed = (node: DbtNode): boolean =>
      sameTable(partsOf(tableOf(node)), parts) || inlinedNames(node).includes(parts.join('.'));
    return [...parents, self].find(isNamed)?.id;
  };
}
