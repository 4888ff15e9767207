import type { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import { isContracted } from '../dbt/analyzer/listed.js';
import { childrenById, parentsFirst } from '../dbt/pairing/order.js';
import type { DbtNode, DbtProject, DbtQuery } from '../dbt/project.js';
import { placeFinder } from '../dbt/render/place.js';
import { quote } from '../model/change.js';
import { applyEdits, type Edit, type Rename, type SpanEdit } from '../model/edit.js';
import { mentions } from '../model/names.js';
import { displayName } from '../model/project.js';
import { hasColumn, mayHave } from '../sql/outputs.js';
import { InputError } from '../support/error.js';
import type { Renames } from './begun.js';
import { fixCode, hasProblem, type CodeFix, type CodeOptions } from './code.js';
import { RenameContext } from './context.js';
import { withCode, withDeclaredNames, withReferencedNames } from './edited-project.js';
import { fixConsumerEntry, fixEntry, renameHeading } from './entries.js';
import { fixFixtures } from './fixtures.js';
import { fixGenericTest } from './generic-tests.js';
import { fixSettings, listHookProblems } from './settings.js';
import { renameStarredOutput } from './starred-output.js';
import { YamlEditor } from './yaml.js';

export interface RenameRequest {
  /** The tables whose own code has the new names already. */
  begun: Renames;
  /** A rename that is still to begin. */
  start?: { node: DbtNode; rename: Rename };
  /** Plain copies take the new name too. */
  isThrough?: boolean;
}

export interface ProjectFix {
  edits: Edit[];
  /** With the tables that pass a new name on. */
  renames: Renames;
  /** The nodes as they are after the edits. */
  nodes: DbtProject['nodes'];
  /** Consumers in installed packages that name an old column. */
  inPackages: DbtNode[];
}

/** All the edits of a dbt project that finish these renames. */
export function fixProject(head: ModelAnalyzer, request: RenameRequest): ProjectFix {
  return new ProjectFixer(head, request).run();
}

class ProjectFixer {
  private readonly context: RenameContext;
  private readonly yaml: YamlEditor;
  private readonly fix: ProjectFix;
  /** Snapshots that take a new name, and the tables that pass it on from them. */
  private readonly withPast = new Set<string>();

  constructor(
    head: ModelAnalyzer,
    private readonly request: RenameRequest,
  ) {
    const { begun, start } = request;
    this.context = new RenameContext(head, start ? new Map([[start.node.id, [start.rename]]]) : begun);
    this.yaml = new YamlEditor(head);
    this.fix = {
      edits: [],
      renames: this.context.renames,
      nodes: new Map(head.project.nodes),
      inPackages: [],
    };
  }

  run(): ProjectFix {
    const { context, yaml, fix } = this;
    const { project } = context.old;
    const { start, isThrough } = this.request;
    const children = childrenById(project.nodes.values());
    const listChildren = ({ id }: DbtNode): DbtNode[] => children.get(id) ?? [];
    const listRenamed = (): DbtNode[] =>
      [...context.renames.keys()].flatMap((id) => project.nodes.get(id) ?? []);
    this.refuseStaleFiles();
    for (const node of parentsFirst(listRenamed(), listChildren)) {
      if (!node.code || context.listInSight(node).length === 0) continue;
      // A snapshot's past is kept under its old names.
      const takesNames = isThrough && !isContracted(node) && node.kind === 'model';
      this.fixModel(node, { isThrough: takesNames, output: node === start?.node ? start.rename : undefined });
    }
    if (start?.node.seed) this.renameSeed(start.node, start.rename);

    const tables = listRenamed().filter(({ id }) => !context.unsure.has(id));
    for (const table of tables) this.fixDeclarations(table, listChildren(table));
    const { queries } = project;
    const below = (nodes: DbtNode[]): DbtQuery[] => [
      ...new Set(nodes.flatMap(({ id }) => queries?.below(id) ?? [])),
    ];
    const disabled = queries?.disabled(tables.map(({ name }) => name)) ?? [];
    for (const query of [...below(tables), ...disabled]) {
      if (query.generic) fix.edits.push(...fixGenericTest(query, context, yaml));
      else if (query.code) {
        const { edits } = fixCode(query, context, { isThrough });
        // Nobody builds a disabled model, so nothing need be done about one by hand.
        this.keep(query, query.role === 'disabled' ? edits.filter(({ problem }) => !problem) : edits);
      }
    }
    const unitTests = below([...tables, ...tables.flatMap(listChildren)]).filter(({ unit }) => unit);
    fix.edits.push(...fixFixtures(unitTests, context, yaml));
    return fix;
  }

  private fixModel(node: DbtNode, options: CodeOptions): void {
    const { context } = this;
    const inSight = context.listInSight(node);
    const readsItself = node.dataset?.materialization === 'incremental' && !context.renames.has(node.id);
    let fixed = fixCode(node, context, options);
    context.add(node.id, fixed.outputs);
    if (readsItself && fixed.outputs.length > 0) fixed = fixCode(node, context, options);
    if (options.output && (hasProblem(fixed) || !fixed.outputs.includes(options.output)))
      fixed = this.fixStarred(node, options.output, fixed);
    if (fixed.outputs.length > 0 && node.parents.some((id) => context.reordered.has(id)))
      context.reordered.add(node.id);
    if (fixed.isUnread && !context.renames.has(node.id)) {
      const columns = context.old.listColumns(node.id);
      context.add(
        node.id,
        inSight.filter(({ from }) => !hasColumn(columns, from) && mayHave(columns, from)),
      );
      context.unsure.add(node.id);
    }
    this.keep(node, this.checkPast(node, fixed.edits));
    this.fix.edits.push(...listHookProblems(node, context, this.yaml));
  }

  /** A snapshot adds the new name as a column, and its older rows have their values only under the old one. */
  private checkPast(node: DbtNode, edits: SpanEdit[]): SpanEdit[] {
    const readsPast = node.parents.some((id) => this.withPast.has(id));
    if ((readsPast || node.kind === 'snapshot') && this.context.renames.has(node.id))
      this.withPast.add(node.id);
    const [first] = edits;
    if (!readsPast || !first) return edits;
    const problem =
      "a snapshot's older rows lack the new name, so rename the column in its table before its next run";
    return [{ start: first.start, end: first.start, problem }, ...edits];
  }

  /** Nothing else is edited unless the column itself can be. */
  private fixStarred(node: DbtNode, rename: Rename, tried: CodeFix): CodeFix {
    const { context } = this;
    const problem = tried.edits.find((edit) => edit.problem)?.problem;
    const [edits, rest] = [renameStarredOutput(node, rename, context.old), fixCode(node, context, {})];
    if (context.old.warehouse.dialect.starRenames === 'except') context.reordered.add(node.id);
    if (edits) return { edits: [...edits, ...rest.edits], outputs: [rename] };
    throw new InputError(
      node.file ?? displayName(node),
      `${quote(rename.from)} cannot be renamed here, because ${problem ?? 'no select list of this model names it'}`,
      'Rename it in the model that names it, or edit this one by hand and run `contract-gate fix`.',
    );
  }

  private renameSeed({ file = '', seed }: DbtNode, rename: Rename): void {
    const edits = renameHeading(this.yaml.declared.text(file) ?? '', rename, seed?.delimiter);
    this.fix.edits.push(...edits.map((edit) => ({ ...edit, file })));
  }

  private fixDeclarations(table: DbtNode, children: DbtNode[]): void {
    const { yaml, fix, context } = this;
    const renames = context.renames.get(table.id) ?? [];
    const update = (node: DbtNode, amend: typeof withDeclaredNames): unknown =>
      fix.nodes.set(node.id, amend(fix.nodes.get(node.id) ?? node, renames));
    for (const rename of renames)
      fix.edits.push(...fixEntry(table, rename, yaml), ...fixSettings(table, rename, yaml));
    update(table, withDeclaredNames);
    // A foreign key can name a table with no `ref()`.
    const holders = [...context.old.project.nodes.values()].filter(
      ({ dataset }) => dataset?.constraints.length,
    );
    for (const child of new Set([...children, ...holders])) {
      const edits = renames.flatMap((rename) => fixConsumerEntry(child, table, rename, yaml));
      fix.edits.push(...edits);
      if (edits.length > 0) update(child, withReferencedNames);
    }
  }

  /** Leads edits of a node's code to its file. */
  private keep(node: DbtNode, edits: SpanEdit[]): void {
    const { file, id } = node;
    const raw = node.code?.load().raw ?? '';
    if (edits.length === 0) return;
    if (file === undefined) return void this.fix.inPackages.push(node);
    const findPlace = placeFinder(file, this.yaml.declared.text(file), raw);
    for (const edit of edits) {
      const { span } = findPlace(edit);
      if (!span && isCodeFile(file)) throw staleFile(file);
      this.fix.edits.push(
        span
          ? { ...edit, ...span, file }
          : { file, start: 0, end: 0, problem: edit.problem ?? 'dbt writes its SQL' },
      );
    }
    if (this.fix.nodes.has(id)) this.fix.nodes.set(id, withCode(node, applyEdits(raw, edits)));
  }

  /** A file that names an old or a new column matters, whatever the manifest says that it reads. */
  private refuseStaleFiles(): void {
    const { renames, old } = this.context;
    const names = [...renames.values()].flat().flatMap(({ from, to }) => [from, to]);
    for (const { file, code, id, parents } of old.project.nodes.values()) {
      if (file === undefined || !code?.digest || !isCodeFile(file)) continue;
      const text = this.yaml.declared.text(file);
      const matters =
        [id, ...parents].some((it) => renames.has(it)) || names.some((name) => mentions(text ?? '', name));
      if (matters && !placeFinder(file, text, code.load().raw)({ start: 0, end: 0 }).span)
        throw staleFile(file);
    }
  }
}

function isCodeFile(file: string): boolean {
  return !/\.ya?ml$/i.test(file);
}

function staleFile(file: string): InputError {
  return new InputError(
    file,
    'it has changed since the manifest was made',
    'Run `dbt parse`, and try again.',
  );
}
