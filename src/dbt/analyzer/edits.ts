import { isDeepStrictEqual } from 'node:util';
import { WORDS } from '../../model/names.js';
import { asFields } from '../../support/json.js';
import { addTo, cached, once } from '../../support/maps.js';
import { warehouseNamed } from '../../warehouses/find.js';
import { isRepointed, type DbtNode, type DbtProject, type Macro, type ModelCode } from '../project.js';
import { JINJA_TAG } from '../render/compiled.js';
import { listHooks } from './config.js';

/** Stands for every var, in code that puts a var's name together. */
const ANY_VAR = '*';
const COMPUTED_VAR = /\bvar\(\s*(?!['"][^'"]*['"]\s*[,)])/;

/** dbt's own macros, and its adapters'. They differ between two versions of dbt, which is no edit. */
export function isBuiltIn(macro: Macro, { warehouse }: DbtProject): boolean {
  const { name, parentAdapter } = warehouseNamed(warehouse);
  return ['dbt', `dbt_${name}`, `dbt_${parentAdapter ?? name}`].includes(macro.package);
}

/** What a pull request edits that a model's SQL is made from. Nothing is rendered to find that out. */
export class Edits {
  private readonly addCallers: ReturnType<typeof callerFinder>;

  /** Each macro and var that differs, and each that names one of those, however indirectly. */
  readonly names = once(() => this.addCallers(editedNames(this.base, this.head)));

  /** The names through which code can look at a node's YAML or a seed's rows. */
  private readonly lookupNames = once(() =>
    this.addCallers(new Set(['graph', 'model', 'run_query', 'statement', 'execute'])),
  );

  constructor(
    readonly base: DbtProject,
    private readonly head: DbtProject,
  ) {
    this.addCallers = callerFinder([base, head]);
  }

  /** Whether its own code, settings or parents differ, or a macro or a var that it may use. */
  readonly mayDiffer = cached((node: DbtNode): boolean => {
    const before = this.base.nodes.get(node.id);
    if (node.seed)
      return (
        !before?.seed ||
        !isDeepStrictEqual(node.seed, before.seed) ||
        (!node.seed.checksum && seedText(before, this.base) !== seedText(node, this.head))
      );
    if (!node.code || !before?.code) return node.code !== before?.code;
    const isSame =
      node.code.digest === before.code.digest && node.code.settingsDigest === before.code.settingsDigest;
    return !isSame || this.readsOtherTables(node) || this.usesEditedName(node.code);
  });

  /** Whether its code may build SQL from its own YAML, a parent's, or a seed's rows, and those have changed. */
  mayReadEditedNode({ id, parents, code }: DbtNode): boolean {
    return (
      code !== undefined &&
      (this.isEditedNode(id) || parents.some(this.isEditedNode)) &&
      listJinjaWords(code.load().raw).some((name) => this.lookupNames().has(name))
    );
  }

  private readonly isEditedNode = cached((id: string): boolean => {
    const [before, after] = [this.base.nodes.get(id), this.head.nodes.get(id)];
    const described = (node?: DbtNode): unknown[] => [
      node?.dataset?.columns,
      node?.dataset?.meta,
      node?.code?.settingsDigest,
    ];
    if (after?.seed && this.mayDiffer(after)) return true;
    return before !== after && !isDeepStrictEqual(described(before), described(after));
  });

  readsOtherTables({ id, parents }: DbtNode): boolean {
    const before = this.base.nodes.get(id)?.parents;
    return (
      (parents !== before && parents.join() !== before?.join()) ||
      parents.some((parent) => this.isRepointed(parent))
    );
  }

  /** Whether a source now names another table. */
  isRepointed(id: string): boolean {
    return isRepointed(this.base.nodes.get(id), this.head.nodes.get(id));
  }

  usesEditedName(code: ModelCode): boolean {
    if (this.names().size === 0) return false;
    const { raw, config } = code.load();
    return listJinjaWords(`${raw} ${listHooks(config).join(' ')}`).some((name) => this.names().has(name));
  }
}

export function seedText({ file }: DbtNode, { readFile }: DbtProject): string | undefined {
  return file === undefined ? undefined : readFile?.(file);
}

/** Each macro's and var's text by its name. A dispatched macro is called without its prefix. */
export function definitions(project: DbtProject): Map<string, string[]> {
  const texts = new Map<string, string[]>();
  for (const macro of project.macros?.() ?? []) {
    if (!isBuiltIn(macro, project))
      addTo(
        texts,
        macro.name.replace(/^[a-z]+__/, ''),
        `${macro.package} ${macro.code.replaceAll('\r', '')}`,
      );
  }
  for (const [key, value] of Object.entries(project.vars ?? {})) {
    // A package's own vars stand under its name.
    const vars: [string, unknown][] = [[key, value], ...Object.entries(asFields(value))];
    for (const [name, inner] of vars)
      addTo(texts, name.match(WORDS)?.[0] ?? '', `var ${key} ${JSON.stringify(inner)}`);
  }
  return texts;
}

function editedNames(base: DbtProject, head: DbtProject): Set<string> {
  if (base.macros === head.macros && isDeepStrictEqual(base.vars, head.vars)) return new Set();
  const [before, after] = [definitions(base), definitions(head)];
  const joinSorted = (texts: string[] = []): string => texts.toSorted().join('\0');
  const names = [...before.keys(), ...after.keys()].filter(
    (name) => joinSorted(before.get(name)) !== joinSorted(after.get(name)),
  );
  return new Set(isDeepStrictEqual(base.vars, head.vars) ? names : [...names, ANY_VAR]);
}

/** Adds to some names each macro and var that names one of them, however indirectly. */
export function callerFinder(projects: DbtProject[]): (names: Set<string>) => Set<string> {
  const findCallers = once(() => {
    const callers = new Map<string, string[]>();
    for (const [caller, texts] of projects.flatMap((project) => [...definitions(project)])) {
      for (const name of new Set(listJinjaWords(texts.join(' ')))) addTo(callers, name, caller);
    }
    return callers;
  });
  return (names) => {
    for (const name of names) for (const caller of findCallers().get(name) ?? []) names.add(caller);
    return names;
  };
}

/** The words in a text's Jinja tags. */
export function listJinjaWords(text: string): string[] {
  const jinja = text.match(JINJA_TAG)?.join(' ') ?? '';
  const words = (jinja.match(WORDS) ?? []).map((word) => word.replace(/^[a-z]+__/, ''));
  return COMPUTED_VAR.test(jinja) ? [...words, ANY_VAR] : words;
}
