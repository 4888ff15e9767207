import type { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import { checksAllColumns } from '../dbt/analyzer/config.js';
import type { Hook } from '../dbt/analyzer/hooks.js';
import type { DbtNode } from '../dbt/project.js';
import { quote } from '../model/change.js';
import { folded, mentions } from '../model/names.js';
import { columnFlow, combined, NO_EFFECT, reachesAllConsumers, uncertain, type Effect } from './effect.js';

interface ConfiguredModel {
  node: DbtNode;
  analyzer: ModelAnalyzer;
}

const NAMED: Effect = { usage: ['named'], flows: [] };

/** What a model's hooks, and the settings that are not known, do with a column of any table. */
export function anyColumnEffect({ node, analyzer }: ConfiguredModel, column: string): Effect {
  const { hooks, settings } = analyzer.settings(node);
  if (hooks.length + settings.length === 0) return NO_EFFECT;
  const unknown = settings.find(({ role, text }) => role === 'unknown' && mentions(text, column));
  return combined([
    ...hooks.map((hook) => hookEffect(hook, column)),
    unknown ? uncertain({ reason: `its setting ${quote(unknown.key)} names ${quote(column)}` }) : NO_EFFECT,
  ]);
}

/** What a model's hooks and settings do with one of its own columns. */
export function ownColumnEffect(model: ConfiguredModel, output: string): Effect {
  const { settings, config } = model.analyzer.settings(model.node);
  const roles = settings.flatMap(({ role, text }) => (mentions(text, output) ? role : []));
  // A mask on another column, for one, computes that column from this.
  const others = (model.node.dataset?.columnSettings ?? []).filter(({ text }) => mentions(text, output));
  if (settings.length + others.length === 0 && !checksAllColumns(config))
    return anyColumnEffect(model, output);
  return combined([
    anyColumnEffect(model, output),
    roles.includes('rows') || checksAllColumns(config) ? reachesAllConsumers(['named']) : NO_EFFECT,
    roles.includes('names') ? NAMED : NO_EFFECT,
    ...others.map(({ column, key, isKnown }): Effect => {
      const doubt = {
        reason: `the setting ${quote(key)} of its column ${quote(column)} names ${quote(output)}`,
      };
      const path = folded(column).split('.');
      return isKnown ? { ...NAMED, flows: [columnFlow(path)] } : { flows: [columnFlow(path, doubt)] };
    }),
  ]);
}

function hookEffect({ names, mayName, rewrites, doubt: reason, isBuild }: Hook, column: string): Effect {
  if (names(column)) return rewrites ? reachesAllConsumers(['named']) : NAMED;
  if (mayName(column) || (!isBuild && mayCompose(mayName, column))) {
    const user = isBuild ? 'its materialization uses a macro' : 'its hook uses a macro or a var';
    const doubt = { reason: `${user} that names ${quote(column)}` };
    return rewrites ? uncertain(doubt) : { doubt, flows: [] };
  }
  return reason === undefined ? NO_EFFECT : uncertain({ reason });
}

/** Whether the SQL has both parts of the name, as `{{ kind }}_fee` does where `kind` is `'late'`. */
function mayCompose(mayName: Hook['mayName'], column: string): boolean {
  const isCut = (at: number): boolean => mayName(column.slice(0, at)) && mayName(column.slice(at));
  for (let at = 0; (at = column.indexOf('_', at + 1)) > 0 && at < column.length - 1;)
    if (isCut(at) || isCut(at + 1)) return true;
  return false;
}
