import { isDeepStrictEqual } from 'node:util';
import { fieldsOf } from '../input/json.js';
import { plainJinja } from './macros.js';
import type { Model } from './models.js';
import type { Pair } from './pair.js';
import type { Scope, Side } from './scope.js';

export type Setting = 'database' | 'schema' | 'alias' | 'grants' | 'materialized' | 'unique_key';

const FROM_THE_RUN = /\b(target|env_var|flags|invocation_id|run_started_at)\b/;

/** For a setting whose value differs: whether the pull request did that, rather than the target. */
export function isEdited(pair: Pair, setting: Setting, scope: Scope): boolean {
  const { before, after } = formulasOf(pair, setting, scope);
  if (before !== after || varsDiffer(after, scope)) return true;
  if (dependsOnRun(after)) return false;
  // `--vars` may be all that differs. Where dbt_project.yml is not known, that takes another target.
  if (/\bvar\(/.test(after))
    return !(scope.base.project.vars && scope.head.project.vars) && scope.targets().same;
  return true;
}

export function dependsOnRun(jinja: string): boolean {
  return FROM_THE_RUN.test(jinja);
}

/** Whether dbt_project.yml gives another value to a var that this Jinja reads. */
export function varsDiffer(jinja: string, { base, head }: Scope): boolean {
  const [before, after] = [base.project.vars, head.project.vars];
  if (!before || !after) return false;
  const valuesIn = (vars: Record<string, unknown>, name: string): unknown[] => [
    vars[name],
    fieldsOf(vars[head.project.name ?? ''])[name],
  ];
  return [...jinja.matchAll(/\bvar\('([^']+)'/g)].some(
    ([, name = '']) => !isDeepStrictEqual(valuesIn(before, name), valuesIn(after, name)),
  );
}

/**
 * The Jinja behind a setting on each side, with the macros that it calls; empty for a plain value. dbt keeps
 * it unrendered only for dbt_project.yml, so the model's `config()` and its YAML are read too.
 */
export function formulasOf(
  { base, head }: Pair,
  setting: Setting,
  scope: Scope,
): { before: string; after: string } {
  const inHeadYaml = inYaml(head, setting, scope.head, scope);
  const inBaseYaml =
    scope.base.properties(base).length > 0 ? inYaml(base, setting, scope.base, scope) : inHeadYaml;
  const formulaOf = (model: Model, other: Model, yaml: string[], side: Side): string => {
    // Some versions of dbt leave a setting out of `unrendered_config`.
    const unrendered =
      unrenderedOf(model, setting) ?? (isSet(model, setting) ? unrenderedOf(other, setting) : '');
    const jinja = [...new Set([...inCode(model, setting), ...yaml, ...jinjaIn(unrendered)])].join(' ');
    return jinja === '' ? '' : `${jinja} ${side.macros(jinja)}`.trim();
  };
  return {
    before: formulaOf(base, head, inBaseYaml, scope.base),
    after: formulaOf(head, base, inHeadYaml, scope.head),
  };
}

function unrenderedOf({ dataset }: Model, setting: Setting): unknown {
  if (setting === 'alias') return dataset.relation?.unrendered?.name;
  if (setting === 'database' || setting === 'schema') return dataset.relation?.unrendered?.[setting];
  return dataset.unrendered?.[setting];
}

function isSet({ dataset }: Model, setting: Setting): boolean {
  const part = setting === 'alias' ? 'name' : setting;
  return part === 'database' || part === 'schema' || part === 'name'
    ? dataset.relation?.configured?.[part] !== undefined
    : false;
}

function jinjaIn(value: unknown): string[] {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) as string | undefined);
  return text !== undefined && /\{[{%]/.test(text) ? [plainJinja(text.replaceAll('\\"', "'"))] : [];
}

function inYaml(model: Model, setting: Setting, side: Side, scope: Scope): string[] {
  const found = side.properties(model).flatMap(({ fields }) => jinjaIn(fieldsOf(fields.config)[setting]));
  // Without a checkout of the base, its YAML is the head's. So under one target, only the environment excuses.
  return found.filter((jinja) => jinja.includes('env_var') || !scope.targets().same);
}

/** What `config()` is given for the setting, with the statements before it that it may depend on. */
function inCode({ reading }: Model, setting: Setting): string[] {
  if (reading?.by !== 'code') return [];
  const code = plainJinja(reading.load().raw);
  const firstCall = code.search(/\bconfig\(/);
  const uses = [...code.matchAll(new RegExp(`[(,{]'?${setting}(=(?!=)|':)`, 'g'))].filter(
    ({ index }) => firstCall >= 0 && index > firstCall,
  );
  const last = uses.at(-1);
  if (!last) return [];
  const values = uses.map((use) => argumentAt(code, use.index + use[0].length));
  const statements = code
    .slice(0, last.index)
    .split('{%')
    .slice(1)
    .map((part) => part.split('%}')[0] ?? '');
  const names = new Set(
    values
      .join(' ')
      .replace(/'[^']*'/g, '')
      .match(/\w+/g),
  );
  const relevant = statements.reverse().filter((statement) => {
    const assigned = /^set (\w+)/.exec(statement)?.[1];
    if (assigned === undefined) return /^(if|elif|else|endif)\b/.test(statement);
    if (!names.has(assigned)) return false;
    for (const name of statement.match(/\w+/g) ?? []) names.add(name);
    return true;
  });
  const isPlain = relevant.length === 0 && names.size === 0;
  return isPlain ? [] : [...relevant, ...values];
}

function argumentAt(code: string, start: number): string {
  let depth = 0;
  for (const { 0: token, index } of code.slice(start).matchAll(/'[^']*'|[()[\]{},]/g)) {
    if (depth === 0 && ',)]}'.includes(token)) return code.slice(start, start + index);
    depth += Number('([{'.includes(token)) - Number(')]}'.includes(token));
  }
  return code.slice(start);
}
