import { fromData } from '../../jinja/convert.js';
import { TemplateFrame, type Host } from '../../jinja/interpreter.js';
import { fail, inMacro, nested, Refusal, runningMacro } from '../../jinja/limits.js';
import { parseTemplate } from '../../jinja/parse.js';
import { toText, valueKey } from '../../jinja/text.js';
import {
  TemplateObject,
  Unknown,
  type Args,
  type Callable,
  type Text,
  type UnknownCause,
  type Value,
} from '../../jinja/values.js';
import { plainSql } from '../../sql/tokens.js';
import { toMap, once } from '../../support/maps.js';
import type { Macro } from '../project.js';
import { IS_INCREMENTAL } from './conditions.js';
import type { ModelContext, ProjectContext, RenderedTable, SeedRows } from './context.js';
import type { Macros } from './macros.js';
import { modules, time } from './modules.js';
import { PACKAGE_ANSWERS, type Adapter } from './packages.js';
import { Queries } from './queries.js';
import { chosenByRun, dbtObject, ofProject, ofRun, Relations } from './relations.js';

/** The code stops dbt with an error of its own, so this run compiles to nothing. */
export class Raised extends Refusal {}

/** What all the runs of one model share. */
export interface RenderContext {
  project: ProjectContext;
  model: ModelContext;
  macros: Macros;
  functions: Map<string, Callable>;
  askedWarehouse: boolean;
  readsOtherNodes: boolean;
  /** The queries that read a table, by their SQL. */
  queries: Map<string, UnknownCause>;
}

const TABLE_FINDERS = new Set(['ref', 'source']);

/** The rest of what dbt offers a model. */
const OF_PROJECT = new Set('metric toyaml diff_of_two_dicts cycler'.split(' '));
const OF_RUN = new Set(
  `flags invocation_id invocation_args_dict thread_id dbt_metadata_envs selected_resources
  defer_relation context pre_hooks post_hooks sql compiled_code`.split(/\s+/),
);

/** One run of a model's code, with the names that dbt gives it. */
export class Compilation implements Host, Adapter {
  private readonly relations: Relations;
  /** What `ref` and `source` have given so far, by the relation's text. */
  private readonly tables = new Map<string, { table: RenderedTable; built: boolean }>();
  private readonly builtins: Map<string, Value>;
  private readonly queries: Queries;
  private readonly graph = once(() => this.setting.project.graph?.open());

  constructor(
    private readonly setting: RenderContext,
    readonly decide: (condition: Unknown) => boolean,
    readonly isSketch = false,
  ) {
    const { project, model } = setting;
    this.relations = new Relations(project.warehouse);
    this.queries = new Queries(project.warehouse, setting.queries, isSketch, (table) => this.seedRows(table));
    const self = this.relations.relation(model.self.name);
    const config = this.config();
    const warehouse = project.warehouse.name || ofProject('its warehouse is not known');
    this.builtins = toMap<Value>({
      ref: (args) => this.ref(args),
      source: (args) => this.source(args),
      var: (args) => this.variable(args),
      env_var: (args) =>
        ofRun(`it reads the environment variable ${nameIn(args)}`, `env ${valueKey(args.all())}`),
      function: (args) => this.quote(args.positional.at(-1)),
      this: self,
      config,
      execute: true,
      dbt_version: project.dbtVersion ?? ofProject('it reads dbt_version'),
      project_name: project.name ?? ofProject("its project's name is not known"),
      database: model.self.name.database ?? null,
      schema: model.self.name.schema ?? null,
      model: this.ownNode({ name: model.name, package_name: model.package, config }),
      target: new TemplateObject('target', (name) => (name === 'type' ? warehouse : targetSetting(name))),
      store_result: (args) => this.queries.store(args),
      load_result: (args) => this.queries.load(args),
      api: this.relations.api(),
      adapter: dbtObject('adapter', {
        type: () => warehouse,
        quote: (args) => this.quote(args.get(0, 'identifier')),
        dispatch: (args) => this.dispatch(args),
        get_relation: (args) => this.existing(this.relations.create(args)),
        get_columns_in_relation: (args) => this.columns(args.get(0, 'relation')),
        execute: (args) => [
          ofRun("it reads a query's status", `status of ${valueKey(args.get(0, 'sql'))}`),
          this.query(args.get(0, 'sql')),
        ],
      }),
      exceptions: new TemplateObject('exceptions', (name) => (name.startsWith('warn') ? () => '' : raise)),
      builtins: new TemplateObject('builtins', (name) => this.builtins.get(name)),
      render: (args) => this.render(args.get(0, 'string')),
    });
  }

  global(name: string): Value {
    const { macros, model } = this.setting;
    const macro = macros.visible(name, model.package);
    const builtin = this.builtins.get(name);
    if (macro)
      return typeof builtin === 'function' && TABLE_FINDERS.has(name)
        ? replaced(builtin, this.macro(macro))
        : this.macro(macro);
    if (builtin !== undefined) return builtin;
    if (macros.hasPackage(name)) return this.package(name);
    if (name === 'is_incremental') return isIncremental;
    if (name === 'modules') return modules();
    if (name === 'run_started_at') return time(name);
    if (name === 'graph') {
      this.setting.readsOtherNodes = true;
      return this.graph() ?? ofProject('it reads graph');
    }
    if (OF_PROJECT.has(name)) return ofProject(`it reads ${name}`);
    return OF_RUN.has(name) ? ofRun(`it reads ${name}`) : this.setting.functions.get(name);
  }

  unionByName(): string {
    return `${this.setting.project.warehouse.dialect.strictUnionByName ? 'full ' : ''}union all by name`;
  }

  quote(name: Value): Value {
    return this.relations.quote(name);
  }

  columnNames(relation: Value): string[] | Unknown {
    const columns = this.columns(relation);
    return columns instanceof Unknown ? columns : columns.map((column) => toText(column.member('name')));
  }

  query(sql: Value): TemplateObject | Unknown {
    this.setting.askedWarehouse = true;
    return this.queries.run(sql);
  }

  private seedRows(name: string): SeedRows | undefined {
    const { dialect } = this.setting.project.warehouse;
    const rows = [...this.tables].find(([text]) => plainSql(text, dialect) === name)?.[1].table.rows?.();
    this.setting.readsOtherNodes ||= rows !== undefined;
    return rows;
  }

  private ownNode(members: Record<string, Value>): TemplateObject {
    const { project, model } = this.setting;
    const node = once(() => project.graph?.node(model.id, members) ?? dbtObject('model', members));
    return new TemplateObject('model', (name) => {
      this.setting.readsOtherNodes ||= !Object.hasOwn(members, name);
      return node().member(name);
    });
  }

  private package(packageName: string): TemplateObject {
    return new TemplateObject(packageName, (name) => {
      const macro = this.setting.macros.inPackage(packageName, name);
      return macro && this.macro(macro);
    });
  }

  private macro(macro: Macro): Callable {
    const { macros } = this.setting;
    if (macro.name === 'is_incremental' && macros.isInternal(macro)) return isIncremental;
    const answer = PACKAGE_ANSWERS.get(`${macro.package}.${macro.name}`);
    return (args) =>
      inMacro(macros.nameInReasons(macro, runningMacro()), () =>
        new TemplateFrame(this).macro(macros.definition(macro), (frame) => answer?.(frame, this))(args),
      );
  }

  private dispatch(args: Args): Value {
    const { macros, model } = this.setting;
    const name = toText(args.get(0, 'macro_name'));
    const namespace = toText(args.get(1, 'macro_namespace') ?? '') || undefined;
    const shim = (namespace ? macros.shims(name, namespace) : []).find((each) =>
      this.decide(ofProject(`it may dispatch ${namespace} to ${each.package}`)),
    );
    return this.macro(
      shim ?? macros.dispatched(name, namespace, model.package) ?? fail(`${name} is not defined`),
    );
  }

  private ref(args: Args): Value {
    const [name = '', packageName] = args.positional.map(toText).reverse();
    const version = toText(args.named.get('version') ?? args.named.get('v') ?? '') || undefined;
    return this.parent(name, this.setting.model.ref({ name, package: packageName, version }), true);
  }

  private source(args: Args): Value {
    const [source, name] = [toText(args.get(0, 'source_name')), toText(args.get(1, 'table_name'))];
    return this.parent(`${source}.${name}`, this.setting.model.source(source, name), false);
  }

  private parent(name: string, found: RenderedTable | undefined, built: boolean): TemplateObject {
    if (!found) throw new Refusal(`it can read ${name}, which the manifest does not list for it`);
    const relation = this.relations.relation(found.name);
    this.tables.set(toText(relation), { table: found, built });
    return relation;
  }

  /** dbt builds a model before those that ref it. Any other table may be missing. */
  private existing(relation: Value): Value {
    this.setting.askedWarehouse = true;
    if (relation instanceof Unknown || this.tables.get(toText(relation))?.built) return relation;
    return this.decide(ofRun('it asks the warehouse whether a table exists', valueKey(relation)))
      ? relation
      : null;
  }

  private columns(relation: Value): TemplateObject[] | Unknown {
    this.setting.askedWarehouse = true;
    if (relation instanceof Unknown) return new Unknown(relation.origin, `columns of ${relation.key}`);
    const names = this.tables.get(toText(relation))?.table.columns();
    if (names) return names.map((name) => this.relations.listedColumn(name));
    const name = this.relations.readName(relation)?.name ?? 'a table';
    return ofRun(`it asks the warehouse for the columns of ${name}`, `columns of ${valueKey(relation)}`);
  }

  private variable(args: Args): Value {
    const { project, model } = this.setting;
    const name = toText(args.get(0, 'var_name'));
    const packageName = model.package ?? project.name ?? '';
    const value = own(own(project.vars, packageName)?.data, name) ?? own(project.vars, name);
    if (value) return typeof value.data === 'string' ? this.render(value.data) : fromData(value.data);
    // An installed package has a `dbt_project.yml` of its own, which may set the var.
    const complete = project.vars && (project.name === undefined || packageName === project.name);
    const fallback = args.get(1, 'default');
    // A default of none is how a model says that the value comes with `--vars`.
    if (complete && fallback !== undefined && fallback !== null) return fallback;
    return ofProject(`the value of the var ${name} is not known`, `var ${valueKey(args.all())}`);
  }

  private render(template: Value): Text {
    return template instanceof Unknown
      ? template
      : nested(() => new TemplateFrame(this).render(parseTemplate(toText(template))));
  }

  private config(): TemplateObject {
    const { config } = this.setting.model;
    const getter =
      (settings: unknown): Callable =>
      (args) => {
        const found = own(settings, toText(args.get(0, 'name')));
        return found ? fromData(found.data) : args.get(1, 'default', null);
      };
    const [get, meta] = [getter(config), getter(config.meta)];
    const methods = toMap<Value>({ get, require: get, meta_get: meta, meta_require: meta, set: () => '' });
    return new TemplateObject(
      'config',
      (name) => methods.get(name) ?? (own(config, name) && fromData(config[name])),
    );
  }
}

/** A project's own `ref` or `source` mostly moves the table, for which the manifest's name stands, but may wrap it in a query. */
function replaced(builtin: Callable, macro: Callable): Callable {
  return (args) => {
    const result = macro(args);
    return /\bselect\b/i.test(valueKey(result)) ? result : builtin(args);
  };
}

function targetSetting(name: string): Unknown {
  const { origin, key } = chosenByRun(`it reads target.${name}`);
  return new Unknown(origin, key, {
    isSchema: /^(?:schema|dataset|database|dbname|project|catalog)$/.test(name),
  });
}

function isIncremental(): Unknown {
  return chosenByRun(IS_INCREMENTAL);
}

function raise(): never {
  throw new Raised('its Jinja raises an error');
}

function nameIn(args: Args): string {
  const name = args.get(0, 'var');
  return typeof name === 'string' ? name : 'that its code chooses';
}

/** Wrapped, since a key that is set to null is still set. */
function own(record: unknown, key: string): { data: unknown } | undefined {
  if (typeof record !== 'object' || record === null || !Object.hasOwn(record, key)) return undefined;
  return { data: (record as Record<string, unknown>)[key] };
}
