import type { Doubt } from '../../model/consumer.js';
import type { TableName } from '../../model/dataset.js';
import type { Origin, Span } from '../../model/location.js';
import { folded, splitParts, sameTable, unquoted } from '../../model/names.js';
import type { SqlParser } from '../../sql/parser/parser.js';
import type { Query, TableLookup } from '../../sql/query.js';
import { readQuery } from '../../sql/read.js';
import { cached, once } from '../../support/maps.js';
import type { Warehouse } from '../../warehouses/warehouse.js';
import { isEphemeral, type DbtNode, type DbtProject, type ModelCode, type Ref } from '../project.js';
import type { ModelContext, RenderedTable, Rendering } from '../render/context.js';
import { traceToCode } from '../render/origins.js';
import { isLatest } from '../versions.js';
import { seedRows } from './listed.js';
import { toSemanticQuery } from './semantic-view.js';

/** A model's code, as far as it could be read. */
export interface ModelSql {
  raw: string;
  config: Record<string, unknown>;
  /** Each SQL text that it can compile to. */
  variants: Variant[];
  /** The queries that it sends while it compiles. Their results can decide any of its SQL. */
  queries: { query: Query; reason: string }[];
  /** Present where it can do more than `variants` show. */
  doubt?: Doubt;
  /** Where it could not be rendered: what it would be with a mark for each unknown part. With a `doubt`, some are missing. */
  sketches: () => Pick<ModelSql, 'variants' | 'doubt'>;
  /** Its variants as we render them, which compiled code may stand in for above. Absent where that fails. */
  rendered: () => RenderedVariant[] | undefined;
  /** What runs of dbt send: its own texts where it renders, or else its compiled code or its sketches. */
  runs: () => Runs;
  /** Whether `variants` is the manifest's compiled code. */
  isCompiled?: boolean;
}

export interface Runs {
  texts: SqlText[];
  /** Groups of those texts, of each of which some real run sends one. */
  ways: () => string[][];
  isSketch?: boolean;
}

export interface SqlText {
  sql: string;
  /** Absent where it could not be read. */
  query?: Query;
  /** Leads a span of its SQL back to the model's code. */
  findOrigins: (span: Span) => Origin[];
}

export interface Variant extends SqlText {
  query: Query;
}

export interface RenderedVariant extends Variant {
  /** Stands for when it is given, in terms of what only a run would know. */
  condition: string;
}

export interface ModelReadContext {
  project: DbtProject;
  warehouse: Warehouse;
  parser: SqlParser;
  onBase: (id: string) => DbtNode | undefined;
  render: (code: string, model: ModelContext) => Rendering;
  /** All the columns of one of the model's parents, where they are known. */
  listColumns: (parent: string) => string[] | undefined;
}

const NO_SKETCHES = { variants: [] };
const NO_RUNS: Runs = { texts: [], ways: () => [] };
/** What dbt calls the CTE into which it pastes an ephemeral model. */
const INLINED = '__dbt__cte__';
const INLINED_DEFINITION = /__dbt__cte__(?=\w+["`]?\s+as\s*\()/gi;

/** A model whose Jinja has been run, and whose SQL is still to be parsed. */
export interface RenderedCode {
  /** Each SQL text after the condition that gives it. Absent where it could not be rendered. */
  texts?: string[];
  readsOtherNodes?: boolean;
  /** Sets the parser going. */
  anticipate: () => void;
  read: () => ModelSql;
}

export function renderCode(node: DbtNode, code: ModelCode, context: ModelReadContext): RenderedCode {
  const { raw, compiled, config } = code.load();
  if (code.language !== 'sql') {
    const language = code.language === 'python' ? 'Python' : code.language;
    const doubt = { reason: `it is a ${language} model` };
    const read = (): ModelSql => ({
      raw,
      config,
      variants: [],
      queries: [],
      doubt,
      sketches: () => NO_SKETCHES,
      rendered: () => undefined,
      runs: () => NO_RUNS,
    });
    return { anticipate: () => undefined, read };
  }
  const { project, warehouse, parser } = context;
  const parents = node.parents.flatMap((id) => project.nodes.get(id) ?? []);
  const rendering: Rendering =
    raw === ''
      ? { reason: 'the manifest does not hold its SQL' }
      : context.render(raw, { ...makeReadContext(node, parents, context), config, compiled });
  const lookup = lookupAmong([...parents, node], context);
  const toView =
    config.materialized === 'semantic_view'
      ? cached((text: string) => toSemanticQuery(text, warehouse.dialect))
      : undefined;
  const toSql = (text: string): string => toView?.(text)?.sql ?? text;
  const toWays = (ways: string[][] = []): string[][] => ways.map((way) => way.map(toSql));
  const read = (
    sqls: string[],
    reason?: string,
    from: Rendering | undefined = rendering,
  ): Pick<ModelSql, 'variants' | 'doubt'> & Pick<Runs, 'texts'> => {
    const results = sqls.map((text) => ({ text, query: readQuery(toSql(text), warehouse, lookup, parser) }));
    const texts = results.map(({ text, query }): SqlText => {
      const [findOrigins, view] = [traceToCode(text, raw, from), toView?.(text)];
      return {
        sql: toSql(text),
        query: 'reason' in query ? undefined : query,
        findOrigins: view ? (span) => [view.findOrigin(span) ?? []].flat().flatMap(findOrigins) : findOrigins,
      };
    });
    const [failure = reason] = results.flatMap(({ query }) => ('reason' in query ? [query.reason] : []));
    const doubt: Doubt | undefined =
      failure === undefined ? undefined : { reason: failure, unreadable: true };
    return { texts, variants: texts.filter((text): text is Variant => text.query !== undefined), doubt };
  };
  // With its pasted copy renamed, an ephemeral parent is read like any other.
  const asCompiled = compiled === undefined ? [] : [compiled.replace(INLINED_DEFINITION, '__dbt__pasted__')];
  const isFaithful = asCompiled.length > 0 && !rendering.dependsOnRun;
  const firstTried =
    'reason' in rendering
      ? asCompiled
      : [...rendering.queries.map(({ sql }) => sql), ...(isFaithful ? asCompiled : rendering.variants)];
  const finish = (): ModelSql => {
    if ('reason' in rendering) {
      const sketched = once(() => rendering.sketches?.());
      const sketches = once(() => read(sketched()?.variants ?? [], undefined, sketched()));
      // One run's SQL can still prove a use, though never the lack of one.
      const model = read(asCompiled, isFaithful ? undefined : rendering.reason);
      return {
        raw,
        config,
        ...model,
        runs: () =>
          isFaithful
            ? { texts: model.texts, ways: () => toWays([asCompiled]) }
            : { texts: sketches().texts, ways: () => toWays(sketched()?.ways()), isSketch: true },
        queries: [],
        sketches,
        rendered: () => undefined,
        isCompiled: true,
      };
    }
    const sent = rendering.queries.map(({ sql, reason }) => ({
      query: read([sql]).variants[0]?.query,
      reason,
    }));
    const queries = sent.flatMap(({ query, reason }) => (query ? { query, reason } : []));
    const own = once(() => read(rendering.variants, sent.find(({ query }) => !query)?.reason));
    // An adapter may compile a parent to something other than its name, such as `read_csv(…)`.
    const model = isFaithful ? read(asCompiled) : undefined;
    const tables = model?.variants[0]?.query.tables;
    const best = model && parents.every(({ id }) => tables?.includes(id)) ? model : own();
    return {
      raw,
      config,
      ...best,
      isCompiled: best === model,
      runs: () => ({ texts: own().texts, ways: () => toWays(rendering.ways()) }),
      queries,
      sketches: () => (sent.length > 0 ? own() : NO_SKETCHES),
      rendered: () =>
        own().doubt
          ? undefined
          : own().variants.map((variant, index) => ({
              ...variant,
              condition: rendering.conditions[index] ?? '',
            })),
    };
  };
  let isStarted = false;
  return {
    texts:
      'reason' in rendering
        ? undefined
        : rendering.variants.flatMap((sql, index) => [rendering.conditions[index] ?? '', sql]),
    readsOtherNodes: rendering.readsOtherNodes,
    anticipate() {
      for (const sql of isStarted ? [] : firstTried) parser.anticipate(toSql(sql), warehouse.name);
      isStarted = true;
    },
    read: once(() => {
      isStarted = true;
      return finish();
    }),
  };
}

function findTable(node: DbtNode): TableName {
  const { database, schema, name } = node.dataset?.relation ?? { name: node.name };
  // A source's name may bring quotes of its own.
  return {
    database: database && unquoted(database),
    schema: schema && unquoted(schema),
    name: unquoted(name),
  };
}

/** Tables bear the base's names on both sides, so that another target changes no text. */
function makeReadContext(
  node: DbtNode,
  parents: DbtNode[],
  { listColumns, onBase, project }: ModelReadContext,
): Omit<ModelContext, 'config'> {
  const rendered = (parent: DbtNode | undefined): RenderedTable | undefined =>
    parent && {
      name: findTable(onBase(parent.id) ?? parent),
      columns: () => listColumns(parent.id),
      rows: () => seedRows(parent, project),
    };
  return {
    id: node.id,
    name: node.name,
    package: node.package,
    self: { name: findTable(onBase(node.id) ?? node), columns: () => undefined },
    ref: (ref) => rendered(referredTo(ref, parents, node)),
    source: (source, table) =>
      rendered(parents.find((it) => it.kind === 'source' && it.name === `${source}.${table}`)),
  };
}

function referredTo(ref: Ref, parents: DbtNode[], consumer: DbtNode): DbtNode | undefined {
  const named = parents.filter(
    (it) =>
      it.kind !== 'source' &&
      it.name === ref.name &&
      (ref.package ?? it.package) === it.package &&
      (ref.version ?? it.dataset?.version) === it.dataset?.version,
  );
  const latest = named.length > 1 ? named.filter(isLatest) : named;
  return latest.find((it) => it.package === consumer.package) ?? latest[0];
}

function lookupAmong(nodes: DbtNode[], { onBase }: ModelReadContext): TableLookup {
  const inlinedNames = (node: DbtNode): string[] =>
    isEphemeral(node) ? [node.name, findTable(node).name].map((name) => INLINED + folded(name)) : [];
  return (name) => {
    const parts = splitParts(name);
    const isNamed = (node: DbtNode): boolean =>
      sameTable(splitParts(findTable(node)), parts) || inlinedNames(node).includes(parts.join('.'));
    return (nodes.find((node) => isNamed(onBase(node.id) ?? node)) ?? nodes.find(isNamed))?.id;
  };
}
