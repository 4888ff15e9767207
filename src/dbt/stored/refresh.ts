import { SELECTOR } from '../../model/change.js';
import { displayName } from '../../model/project.js';
import { listFormulaParts, type Formula } from '../../sql/formula.js';
import { asTexts } from '../../support/json.js';
import { cached } from '../../support/maps.js';
import type { SqlPair } from '../pairing/sql-pair.js';
import type { DbtNode } from '../project.js';
import { ModelFormulas } from './formulas.js';
import { isSeedOverView } from './seed.js';
import { listKeyNames, readConfig } from './table.js';

const CLOCK = /^(current_?(date|timestamp)\w*|now|today|getdate|sysdate|localtimestamp)$/;

/** Whether and how the head's tables can be built anew. */
export class Refreshing {
  private readonly formulas: ModelFormulas;

  constructor(private readonly sql: SqlPair) {
    this.formulas = new ModelFormulas(sql.head, () => false);
  }

  /** Why a full refresh is no way out, as a phrase. */
  findObstacle(node: DbtNode): string | undefined {
    if (isSeedOverView(this.sql.findPredecessor(node), node))
      return 'dbt does not replace a view with a seed';
    if (node.kind === 'snapshot') return 'a snapshot holds history that cannot be built again';
    if (readConfig(node, this.sql.head.project).full_refresh === false) return 'it has `full_refresh: false`';
    return this.findHistory(node);
  }

  /** What `--select` takes for the table, with all below it unless one of those would lose its history. */
  select(node: DbtNode): string | undefined {
    const { nodes, entries } = this.sql.head.project;
    // dbt also takes a bare name for a package or a folder.
    const isNamesake = (other: DbtNode): boolean =>
      other.package === node.name ||
      other.file?.includes(`/${node.name}/`) === true ||
      (other.name === node.name && other.package !== node.package);
    const name = [...nodes.values()].some(isNamesake)
      ? asTexts(entries?.().get(node.id)?.().fqn).join('.')
      : displayName(node);
    const below = new Set(this.sql.children().get(node.id));
    for (const each of below) for (const child of this.sql.children().get(each.id) ?? []) below.add(child);
    const losesHistory = (each: DbtNode): boolean =>
      each.dataset?.materialization === 'incremental' &&
      each.code?.load().config.full_refresh !== false &&
      this.findHistory(each) !== undefined;
    const selector = name + ([...below].some(losesHistory) ? '' : '+');
    return SELECTOR.test(selector) ? selector : undefined;
  }

  /** Signs that an incremental model holds what its parents no longer do. */
  private readonly findHistory = cached((node: DbtNode): string | undefined => {
    if (!node.code) return undefined;
    const findFormula = (name: string): Formula => this.formulas.find(node, name.toLowerCase());
    const outputs = this.sql.head.findOutputs(node).names.map(findFormula);
    const parts = outputs.flatMap((formula) => listFormulaParts(formula));
    if (parts.some((part) => part.kind === 'column' && part.table === node.id))
      return 'it carries values over from its own earlier runs, which a full refresh would lose';
    // The time at which a row was loaded is no history, but a day's copy of each row is.
    const key = listKeyNames(node.code.load().config);
    const isStamp = (name: string): boolean =>
      CLOCK.test(name) && (key.length > 0 || /^(current_?date|today)$/.test(name));
    const stamps =
      key.length > 0
        ? key.flatMap((name) => listFormulaParts(findFormula(name)))
        : outputs.flatMap((it) => (it.kind === 'any' ? it.args : it));
    return stamps.some((part) => part.kind === 'call' && isStamp(part.name))
      ? 'it keeps rows by the date of the run, which a full refresh would lose'
      : undefined;
  });
}
