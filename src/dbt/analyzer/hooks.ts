import { quote } from '../../model/change.js';
import { fieldsOf, textOf, type Fields } from '../../support/json.js';
import { macroReader, plainJinja, type MacroReader } from '../pairing/macros.js';
import type { DbtProject } from '../project.js';
import { JINJA_TAG } from '../render/compiled.js';
import { hooksOf, isHarmless, textsIn } from './config.js';

/** A hook is not rendered, since a macro may run its SQL itself and give no text. */
export interface Hook {
  /** The SQL that stands in the hook itself. */
  own: string;
  /** All that may become SQL in the macros that it calls and the vars that it reads. */
  indirect: string;
  /** Whether it may change rows or values. */
  rewrites: boolean;
  /** A value that is not known, in a hook that changes rows, as a phrase. It may name any column. */
  unknownValue?: string;
  /** Whether it is the project's own materialization or strategy, which runs SQL beside the model's as a hook does. */
  isBuild?: boolean;
}

const CHANGES_ROWS = /\b(delete|update|merge|insert)\b/i;
const CHANGES_MORE = /\b(alter|call|exec|execute|truncate|replace|table|view|drop)\b/i;
const LEAVES_ROWS = /\b(grant|revoke|comment|analyze|index)\b/i;

/** A condition that runs no query, a log line or an error message. */
const NO_SQL_TAG =
  /^\{[{%][-\s]*(?:(?:el)?if\b(?![^]*(?:query|execute)\()|(?:do )?(?:log|print|exceptions\.\w+)\()/;
/** As in `node['name']` and `selectattr('name', …)`. */
const ATTRIBUTE_NAME = /(?<!\bin)(?<=[\w)\]])\['\w+'\]|attr\('[\w.]+'(?:,'\w+')?/g;
/** An environment variable that is the whole hook, or stands where a column may. */
const ENVIRONMENT_AS_SQL = /(?:^|\b(?:where|and|or|set))\{\{env_var\('([^']+)'/i;

export function readHooks(config: Fields, project: DbtProject): Hook[] {
  const macros = macroReader(project);
  const hooks = hooksOf(config).map((hook): Hook => {
    const tags = plainJinja(hook.match(JINJA_TAG)?.join(' ') ?? '');
    const { code, vars, unknownVar } = followJinja(tags, project, macros);
    const meta = /\bmeta(_get|_require)?\b/.test(tags + code) ? textsIn(config.meta) : [];
    const [own, indirect] = [sqlIn(hook), [sqlIn(code), ...vars, ...meta].join(' ')];
    const sql = `${own} ${indirect}`;
    const leavesRows =
      isHarmless(hook) ||
      (code !== '' && LEAVES_ROWS.test(sql) && !CHANGES_ROWS.test(sql) && !CHANGES_MORE.test(sql));
    const isWholeVar = /^\{\{var\([^)]*\)\}\}$/.test(plainJinja(hook));
    const mayHideColumn = !leavesRows && (isWholeVar || CHANGES_ROWS.test(sql));
    const variable = ENVIRONMENT_AS_SQL.exec(plainJinja(hook) + code)?.[1];
    const unknownValue =
      mayHideColumn && unknownVar !== undefined
        ? `the var ${quote(unknownVar)}`
        : variable && `the environment variable ${quote(variable)}`;
    return { own, indirect, rewrites: !leavesRows, unknownValue: leavesRows ? undefined : unknownValue };
  });
  const build = macros(buildMacros(config, project));
  return build === ''
    ? hooks
    : [...hooks, { own: '', indirect: sqlIn(build), rewrites: true, isBuild: true }];
}

/** Calls of the macros by which dbt would build the model. */
function buildMacros(config: Fields, { warehouse }: DbtProject): string {
  const [kind, merge, snapshot] = [config.materialized, config.incremental_strategy, config.strategy].map(
    textOf,
  );
  const names = [
    `materialization_${kind}_default`,
    `materialization_${kind}_${warehouse}`,
    `get_incremental_${merge}_sql`,
    `snapshot_${snapshot}_strategy`,
  ];
  return names.map((name) => `${name}()`).join(' ');
}

/** A var's value may hold Jinja of its own. */
function followJinja(
  tags: string,
  { vars: known, name: project = '' }: DbtProject,
  macros: MacroReader,
): { code: string; vars: string[]; unknownVar?: string } {
  const [pending, seen] = [[tags], new Set<string>()];
  const found: ReturnType<typeof followJinja> = { code: '', vars: [] };
  for (const jinja of pending) {
    const called = macros(jinja);
    found.code += called;
    const code = `${jinja} ${called}`;
    // Where a var's name is computed, any string may be that name.
    const reads = /\bvar\([^']/.test(code) ? /(\bvar\()?'(\w+)(?='(.))/g : /(\bvar\()'([^']+)(?='(.))/g;
    for (const [, isCall, name = '', next] of code.matchAll(reads)) {
      if (seen.has(name)) continue;
      seen.add(name);
      const values = [known?.[name], fieldsOf(known?.[project])[name]].filter((value) => value !== undefined);
      if (isCall && values.length === 0 && next !== ',') found.unknownVar ??= name;
      found.vars.push(JSON.stringify(values).replace(/\\./g, ' '));
      pending.push(...textsIn(values).map(plainJinja));
    }
  }
  return found;
}

/** The text outside a template's tags, and the strings inside them that may land in SQL. */
function sqlIn(template: string): string {
  return template.replace(JINJA_TAG, (tag) => {
    const code = NO_SQL_TAG.test(tag) ? '' : tag.replace(ATTRIBUTE_NAME, '');
    // `plainJinja` writes both kinds of quote alike, so only the first and the last are sure to bound a string.
    const end = Math.max(code.lastIndexOf("'"), code.lastIndexOf('"'), 0);
    return ` ${code.slice(code.search(/['"]|$/), end)} `;
  });
}
