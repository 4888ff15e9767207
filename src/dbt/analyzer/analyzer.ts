import { isDeepStrictEqual } from 'node:util';
import { Reserve } from '../../jinja/limits.js';
import type { ColumnPath } from '../../model/change.js';
import type { CodePlace, Span } from '../../model/location.js';
import type { BoundQuery } from '../../sql/bind/bound.js';
import { listOutputs, sharedColumns, type Binding } from '../../sql/outputs.js';
import type { SqlParser } from '../../sql/parser/parser.js';
import {
  allNames,
  UNKNOWN_COLUMNS,
  type ColumnList,
  type ColumnLookup,
  type Dependence,
  type Query,
} from '../../sql/query.js';
import { hasSameTokens } from '../../sql/tokens.js';
import { cached, once, remembered } from '../../support/maps.js';
import { warehouseNamed } from '../../warehouses/find.js';
import { catalogType } from '../../warehouses/types/inferred.js';
import type { Warehouse } from '../../warehouses/warehouse.js';
import type { DbtNode, DbtProject } from '../project.js';
import type { ProjectContext } from '../render/context.js';
import { JinjaGraph } from '../render/graph.js';
import { placeFinder } from '../render/place.js';
import { createRenderer } from '../render/render.js';
import { isLatest } from '../versions.js';
import { columnSettings } from './config.js';
import { Edits, isBuiltIn, seedText } from './edits.js';
import { mayAlterTable, hookReader, type Hook } from './hooks.js';
import { catalogList, declaredList, isContracted, seedList } from './listed.js';
import { RecentQueries } from './recent.js';
import { withRenamedAbsent } from './renamed.js';
import { typedNameFinder } from './typed-names.js';
import { renderCode, type ModelSql, type RenderedCode, type SqlText, type Variant } from './read.js';

/** How many models may wait on each other's columns before the rest are worked out from the top down. */
const MAX_DEPTH = 20;

/** No table has it. */
export const MADE_UP_COLUMN = 'a_made_up_column';

interface RenderedModel extends RenderedCode {
  /** The parents whose columns its Jinja asked for, with the answers. */
  asked: Map<string, string[] | undefined>;
}

/** What stands round a model's SQL and may name columns. */
export interface ModelSettings {
  config: Record<string, unknown>;
  hooks: Hook[];
  settings: ReturnType<typeof columnSettings>;
}

interface AnalyzerOptions {
  /** The same project on the base, or before `amend`. A model that is the same there is not read again. */
  earlier?: ModelAnalyzer;
  /** The project of which this one's manifest holds stubs. */
  upstream?: ModelAnalyzer;
  /** All of the project will be read, so nothing is gained by binding a query without its tables' columns first. */
  readsAll?: true;
  /** It takes nothing on trust that may be out of date, such as a catalog or a source's declared types. */
  isStrict?: boolean;
  /** Amends a dataset's columns before its consumers see them. */
  amend?: (node: DbtNode, columns: ColumnList) => ColumnList;
}

/** What the models of one project give and read, on one side. Each is read when first needed, and once. */
export class ModelAnalyzer {
  /** The base's on both sides, so that a CI target on another adapter changes nothing. */
  readonly warehouse: Warehouse;
  /** Against `earlier`. */
  readonly edits?: Edits;
  /** The names that a model's SQL may read as tables with no `ref()`. */
  readonly listTypedNames: (node: DbtNode) => string[];
  private readonly readHooks: (config: Record<string, unknown>) => Hook[];
  private readonly base?: ModelAnalyzer;
  private readonly rendered = new Map<string, RenderedModel>();
  private readonly columns = new Map<string, ColumnList>();
  private readonly render = once(() => createRenderer(this.projectContext(), this.reserve));
  private readonly bindings = new Map<Query, Binding>();
  private readonly checked = new Set<DbtNode>();
  // One of each for both sides.
  private readonly reserve: Reserve;
  private readonly recent: RecentQueries;
  private depth = 0;

  constructor(
    readonly project: DbtProject,
    readonly parser: SqlParser,
    private readonly options: AnalyzerOptions = {},
  ) {
    const { earlier } = options;
    this.base = earlier?.base ?? earlier;
    this.reserve = earlier?.reserve ?? new Reserve();
    this.recent = earlier?.recent ?? new RecentQueries();
    this.warehouse = warehouseNamed(this.base?.project.warehouse ?? project.warehouse);
    this.listTypedNames = typedNameFinder(project);
    this.readHooks = hookReader(project);
    this.edits = earlier && earlier.project !== project ? new Edits(earlier.project, project) : undefined;
  }

  /** Lets the parser work on a model that will be asked about, while others are being bound. */
  anticipate(node: DbtNode): void {
    this.rendering(node).anticipate();
  }

  readSql(node: DbtNode): ModelSql {
    return this.rendering(node).read();
  }

  /** Whether a model's SQL or a seed's file may differ from the base's, in more than comments and layout. Nothing is parsed. */
  readonly isEdited = cached(
    (node: DbtNode): boolean =>
      this.edits !== undefined &&
      (this.edits.mayDiffer(node) || this.readsEditedNode(node)) &&
      (this.edits.readsOtherTables(node) || !this.rendersAsBefore(node)),
  );

  private readsEditedNode(node: DbtNode): boolean {
    const before = this.base?.project.nodes.get(node.id);
    if (!before?.code || !this.edits?.mayReadEditedNode(node)) return false;
    return [this.base?.rendering(before), this.rendering(node)].some((each) => each?.readsOtherNodes);
  }

  private rendersAsBefore(node: DbtNode): boolean {
    const before = this.base?.project.nodes.get(node.id);
    if (!before?.code || !node.code) return false;
    const [old, now] = [this.base?.rendering(before).texts, this.rendering(node).texts];
    return (
      old !== undefined &&
      old.length === now?.length &&
      old.every(
        (sql, index) => sql === now[index] || hasSameTokens(sql, now[index] ?? '', this.warehouse.dialect),
      )
    );
  }

  /** What a dataset's consumers can count on: its contract, or else what its SQL, its header or a catalog shows. */
  readonly listColumns: ColumnLookup = (id) => {
    const node = this.project.nodes.get(id);
    const known = this.columns.get(id);
    if (known || !node) return known ?? UNKNOWN_COLUMNS;
    // Also the answer for a cycle.
    this.columns.set(id, UNKNOWN_COLUMNS);
    if (++this.depth === MAX_DEPTH)
      this.listAncestors(node).forEach((ancestor) => this.listColumns(ancestor));
    const found = this.findColumns(node);
    this.depth--;
    const columns = this.options.amend?.(node, found) ?? found;
    this.columns.set(id, columns);
    return columns;
  };

  /** The columns of the tables that a model reads. What its own table holds from earlier runs is not known. */
  readonly findInputs = cached(
    (node: DbtNode): ColumnLookup =>
      (id) =>
        id === node.id ? UNKNOWN_COLUMNS : this.listColumns(id),
  );

  /** One of a model's queries, over the tables of this side. */
  bound(node: DbtNode, query: Query): BoundQuery | undefined {
    return this.recent.atHand(node.id, this.binding(node, query));
  }

  /** What one of a model's queries does with a column of a table. */
  dependence(node: DbtNode, query: Query, table: string, column: ColumnPath): Dependence {
    return query.dependenceOn(
      table,
      column,
      this.findInputs(node),
      this.options.readsAll && this.bound(node, query),
    );
  }

  /** The same query over known columns, as a check for failures needs it. */
  boundWith(node: DbtNode, query: Query, listColumns = this.findInputs(node)): BoundQuery | undefined {
    const isSame =
      listColumns === this.findInputs(node) ||
      (listColumns === this.listColumns && !query.tables.includes(node.id));
    const bound = isSame && this.isReadWhole(node) ? this.bound(node, query) : undefined;
    return bound?.knowsColumns ? bound : query.bind({ listColumns }, true);
  }

  /** Says that a model will be checked for failures, so that one binding over its tables' columns serves every pass. */
  readWhole(node: DbtNode): void {
    this.checked.add(node);
  }

  private isReadWhole(node: DbtNode): boolean {
    return this.options.readsAll ?? this.checked.has(node);
  }

  /** What a model's SQL or a seed's file gives, whatever is declared of it. */
  readonly findOutputs = cached((node: DbtNode): ColumnList => {
    if (node.seed) return seedList(this.seedText(node), node.seed, this.warehouse);
    if (!node.code) return UNKNOWN_COLUMNS;
    const sql = this.readSql(node);
    const { variants, doubt } = sql.doubt ? sql.sketches() : sql;
    const list = sharedColumns(
      variants.map(({ query }) =>
        listOutputs(
          () => this.bound(node, query),
          this.warehouse,
          () => this.recent.asked(this.binding(node, query)),
        ),
      ),
    );
    // In a sketch, an unknown part could join or leave out what a `*` over a table gives.
    const namesAllOutputs = ({ query }: Variant): boolean =>
      listOutputs(() => query.bind({ listColumns: () => UNKNOWN_COLUMNS }), this.warehouse).isComplete;
    const isPartial = sql.doubt && (doubt !== undefined || !variants.every(namesAllOutputs));
    if (isPartial) return { ...list, isComplete: false, absent: undefined };
    return this.base && !list.isComplete ? withRenamedAbsent(list, node, this, this.base) : list;
  });

  /** Where a span of one of a model's SQL texts was written. Nothing for a model of an installed package. */
  findPlace(node: DbtNode, { findOrigins }: SqlText, span: Span): CodePlace | undefined {
    const [origin] = findOrigins(span);
    const place = origin && this.placesIn(node)?.(origin);
    return place && !origin.isLiteral ? { ...place, inMacro: true } : place;
  }

  private readonly placesIn = cached((node: DbtNode) =>
    node.file === undefined
      ? undefined
      : placeFinder(node.file, this.project.readFile?.(node.file), this.readSql(node).raw),
  );

  /** Each SQL text that can prove a use. Where part of the code is not known, a sketch still shows the rest. */
  readonly provingVariants = cached((node: DbtNode): Variant[] => {
    const { variants, doubt, sketches } = this.readSql(node);
    return doubt ? [...new Set([...variants, ...sketches().variants])] : variants;
  });

  /** The SQL that a model would have with none of a parent's columns, where its Jinja lists them. */
  renderWithoutColumns(node: DbtNode, parent: string): string | undefined {
    if (!this.listsColumns(node, parent)) return undefined;
    const madeUp = { ...UNKNOWN_COLUMNS, names: [MADE_UP_COLUMN], isComplete: true };
    return this.renderAnew(node, (id) => (id === parent ? madeUp : this.listColumns(id))).texts?.join(' ');
  }

  /** Whether a model's Jinja lists a parent's columns, and so follows them. */
  listsColumns(node: DbtNode, parent: string): boolean {
    return this.rendering(node).asked.get(parent) !== undefined;
  }

  /** The SQL of a node that need not be the project's, such as one with edited code. Nothing is kept. */
  readOtherSql(node: DbtNode, listColumns = this.listColumns): ModelSql {
    return this.renderAnew(node, listColumns).read();
  }

  readonly settings = cached((node: DbtNode): ModelSettings => {
    const { config } = this.readSql(node);
    return { config, hooks: this.readHooks(config), settings: columnSettings(config) };
  });

  seedText(node: DbtNode): string | undefined {
    return seedText(node, this.project);
  }

  private binding(node: DbtNode, query: Query): Binding {
    return remembered(
      this.bindings,
      query,
      () => () => query.bind({ listColumns: this.findInputs(node) }, this.isReadWhole(node)),
    );
  }

  private findColumns(node: DbtNode): ColumnList {
    const { upstream } = this.options;
    const original = node.package === this.project.name ? undefined : upstream?.project.nodes.get(node.id);
    // An older manifest's unpinned ref may mean another version by now.
    if (upstream && original)
      return isLatest(original) === isLatest(node) ? upstream.listColumns(node.id) : UNKNOWN_COLUMNS;
    if (isContracted(node)) return declaredList(node, this.warehouse);
    // A snapshot's table has more columns than its query.
    const outputs = node.kind === 'snapshot' ? UNKNOWN_COLUMNS : this.findOutputs(node);
    if (this.options.isStrict)
      return node.code && mayAlterTable(node, this.settings(node).hooks) ? UNKNOWN_COLUMNS : outputs;
    const catalog = outputs.isComplete ? undefined : catalogList(node, this.project, this.warehouse);
    if (node.kind !== 'source' || catalog) return catalog ?? outputs;
    // A model's own `data_type` may be stale, and its SQL can be asked. A source's is all that there is.
    const declared = once(() => declaredList(node, this.warehouse, catalogType));
    return { ...outputs, findType: (name) => declared().findType(name) };
  }

  private rendering(node: DbtNode): RenderedModel {
    return remembered(this.rendered, node.id, () => this.earlierRendering(node) ?? this.renderAnew(node));
  }

  private earlierRendering(node: DbtNode): RenderedModel | undefined {
    const { earlier } = this.options;
    const before = earlier?.project.nodes.get(node.id);
    if (!earlier || !before?.code || this.edits?.mayDiffer(node) || !isCompiledAlike(node, before))
      return undefined;
    const shared = earlier.rendering(before);
    if (shared.readsOtherNodes && earlier.project !== this.project) return undefined;
    const holds = [...shared.asked].every(([id, names]) =>
      isDeepStrictEqual(names, allNames(this.listColumns(id))),
    );
    return holds ? shared : undefined;
  }

  private renderAnew(node: DbtNode, listColumns = this.listColumns): RenderedModel {
    if (!node.code) throw new Error(`${node.id} has no code to read`);
    const asked: RenderedModel['asked'] = new Map();
    const code = renderCode(node, node.code, {
      project: this.project,
      warehouse: this.warehouse,
      parser: this.parser,
      render: this.render(),
      onBase: (id) => this.base?.project.nodes.get(id),
      listColumns: (parent) => remembered(asked, parent, () => allNames(listColumns(parent))),
    });
    return { ...code, asked };
  }

  /** With the base's copy of dbt's own macros, so that another version of dbt changes nothing. */
  private projectContext(): ProjectContext {
    const { name, vars, macros, entries } = this.project;
    const { project: base } = this.base ?? {};
    const builtIn = base?.macros?.().filter((macro) => isBuiltIn(macro, base)) ?? [];
    const graph = entries && new JinjaGraph(entries, base?.entries);
    const { dbtVersion } = base ?? this.project;
    return {
      name,
      warehouse: this.warehouse,
      dbtVersion,
      vars,
      graph,
      macros: [...(macros?.() ?? []), ...builtIn],
    };
  }

  /** Those whose columns are still to be worked out, each after its own parents. */
  private listAncestors(start: DbtNode): string[] {
    const order: string[] = [];
    const seen = new Set([start]);
    const stack = [{ node: start, next: 0 }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const id = isContracted(top.node) ? undefined : top.node.parents[top.next++];
      const parent = this.project.nodes.get(id ?? '');
      if (id === undefined) {
        order.push(top.node.id);
        stack.pop();
      } else if (parent && !seen.has(parent) && !this.columns.has(id)) {
        seen.add(parent);
        stack.push({ node: parent, next: 0 });
      }
    }
    return order;
  }
}

function isCompiledAlike(after: DbtNode, before: DbtNode): boolean {
  const compiled = after === before ? undefined : after.code?.load().compiled;
  return compiled === undefined || compiled === before.code?.load().compiled;
}
