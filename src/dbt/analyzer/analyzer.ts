import { isDeepStrictEqual } from 'node:util';
import type { SqlParser } from '../../sql/parser/parser.js';
import { allNames, UNKNOWN_COLUMNS, type ColumnList, type ColumnLookup } from '../../sql/query.js';
import { once, remembered } from '../../support/maps.js';
import { warehouseNamed } from '../../warehouses/find.js';
import type { DbtNode, DbtProject, Macro } from '../project.js';
import type { ProjectContext } from '../render/context.js';
import { createRenderer } from '../render/render.js';
import { isLatest } from '../versions.js';
import { startReading, type ModelSql } from './read.js';

/** How many models may wait on each other's columns before the rest are worked out from the top down. */
const MAX_DEPTH = 20;

interface RenderedModel {
  sql: () => ModelSql;
  /** The parents whose columns its Jinja asked for, with the answers. */
  asked: Map<string, string[] | undefined>;
}

interface AnalyzerOptions {
  /** The same project on another side. A model that is the same there is not read again. */
  earlier?: ModelAnalyzer;
  /** The project of which this one's manifest holds stubs. */
  upstream?: ModelAnalyzer;
  /** Amends a dataset's columns before its readers see them. */
  amend?: (id: string, columns: ColumnList) => ColumnList;
}

/** What the models of one project give and read, on one side. Each is read when first needed, and once. */
export class ModelAnalyzer {
  private readonly rendered = new Map<string, RenderedModel>();
  private readonly columns = new Map<string, ColumnList>();
  private readonly render = once(() => createRenderer(this.projectContext()));
  private readonly settings = once(() => JSON.stringify(this.projectContext()));
  private depth = 0;

  constructor(
    readonly project: DbtProject,
    readonly parser: SqlParser,
    private readonly options: AnalyzerOptions = {},
  ) {}

  /** Lets the parser work on a model that will be asked about, while others are being resolved. */
  anticipate(node: DbtNode): void {
    this.rendering(node);
  }

  sqlOf(node: DbtNode): ModelSql {
    return this.rendering(node).sql();
  }

  readonly columnsOf: ColumnLookup = (id) => {
    const node = this.project.nodes.get(id);
    const known = this.columns.get(id);
    if (known || !node) return known ?? UNKNOWN_COLUMNS;
    // Also the answer for a cycle, and for a model that reads its own table.
    this.columns.set(id, UNKNOWN_COLUMNS);
    if (++this.depth === MAX_DEPTH) this.ancestorsOf(node).forEach((ancestor) => this.columnsOf(ancestor));
    const found = this.findColumns(node);
    this.depth--;
    const columns = this.options.amend?.(id, found) ?? found;
    this.columns.set(id, columns);
    return columns;
  };

  private findColumns(node: DbtNode): ColumnList {
    const { upstream } = this.options;
    const original = node.package === this.project.name ? undefined : upstream?.project.nodes.get(node.id);
    // An older manifest's unpinned ref may mean another version by now.
    if (upstream && original)
      return isLatest(original) === isLatest(node) ? upstream.columnsOf(node.id) : UNKNOWN_COLUMNS;
    if (isContracted(node)) return completeList(topLevelNames(node));
    // A snapshot's table has more columns than its query.
    const outputs = node.kind === 'model' ? this.outputsOf(node) : UNKNOWN_COLUMNS;
    const catalog = this.project.catalog?.get(node.id);
    return catalog && !outputs.isComplete ? completeList(catalog) : outputs;
  }

  /** The columns that every variant gives. */
  private outputsOf(node: DbtNode): ColumnList {
    const { variants, doubt } = this.sqlOf(node);
    const [first, ...others] = doubt ? [] : variants.map(({ query }) => query.outputs(this.columnsOf));
    return first && others.every((other) => isDeepStrictEqual(other, first)) ? first : UNKNOWN_COLUMNS;
  }

  private rendering(node: DbtNode): RenderedModel {
    return remembered(this.rendered, node.id, () => this.earlierRendering(node) ?? this.renderAnew(node));
  }

  private earlierRendering(node: DbtNode): RenderedModel | undefined {
    const { earlier } = this.options;
    const before = earlier?.project.nodes.get(node.id);
    if (!earlier || !before || !isSameModel(node, before) || this.settings() !== earlier.settings())
      return undefined;
    const shared = earlier.rendering(before);
    const holds = [...shared.asked].every(([id, names]) =>
      isDeepStrictEqual(names, allNames(this.columnsOf(id))),
    );
    return holds ? shared : undefined;
  }

  private renderAnew(node: DbtNode): RenderedModel {
    if (!node.code) throw new Error(`${node.id} has no code to read`);
    const asked: RenderedModel['asked'] = new Map();
    const finish = startReading(node, node.code, {
      project: this.project,
      parser: this.parser,
      render: this.render(),
      columnsOf: (parent) => remembered(asked, parent, () => allNames(this.columnsOf(parent))),
    });
    return { sql: once(finish), asked };
  }

  private projectContext(): ProjectContext {
    const { name, warehouse, vars, macros } = this.project;
    const key = (macro: Macro): string => `${macro.package}.${macro.name}`;
    const sorted = (macros?.() ?? []).toSorted((a, b) => (key(a) < key(b) ? -1 : 1));
    return { name, warehouse: warehouseNamed(warehouse), vars, macros: sorted };
  }

  /** Those whose columns are still to be worked out, each after its own parents. */
  private ancestorsOf(start: DbtNode): string[] {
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

function isSameModel(after: DbtNode, before: DbtNode): boolean {
  if (after === before) return true;
  if (!after.code || !before.code || after.code.digest !== before.code.digest) return false;
  if (after.parents.join() !== before.parents.join()) return false;
  const [one, other] = [after.code.load(), before.code.load()];
  const isCompiledAlike = one.compiled === undefined || one.compiled === other.compiled;
  return isCompiledAlike && JSON.stringify(one.config) === JSON.stringify(other.config);
}

function isContracted({ kind, dataset }: DbtNode): boolean {
  return kind === 'model' && dataset?.enforced === true && dataset.columns.length > 0;
}

function completeList(names: string[]): ColumnList {
  return { columns: names.map((name) => ({ name })), isComplete: true };
}

function topLevelNames({ dataset }: DbtNode): string[] {
  const names = (dataset?.columns ?? []).map(({ name, quoted }) =>
    quoted ? name : name.replace(/\..*/s, ''),
  );
  return [...new Set(names.map((name) => name.replace(/^["`]|["`]$/g, '')))];
}
