import { quote } from '../../model/change.js';
import { indexWords } from '../../model/names.js';
import { asFields, asText, type Fields } from '../../support/json.js';
import { cached, remembered, wordSet } from '../../support/maps.js';
import { calledMacros, plainJinja } from '../pairing/macros.js';
import type { DbtNode, DbtProject } from '../project.js';
import { JINJA_TAG } from '../render/compiled.js';
import { listHooks, isHarmless, textsIn } from './config.js';

/** A hook is not rendered, since a macro may run its SQL itself and give no text. */
export interface Hook {
  /** Its own, and all that may become SQL in the macros that it calls and the vars that it reads. */
  sql: string;
  /** Whether a name stands in the hook itself. */
  names: (name: string) => boolean;
  /** Whether it stands anywhere in that SQL. */
  mayName: (name: string) => boolean;
  /** Whether it may change rows or values. */
  rewrites: boolean;
  /** Why it may use a column that it does not name, as a phrase. */
  doubt?: string;
  /** Whether it is the project's own materialization or strategy, which runs SQL beside the model's as a hook does. */
  isBuild?: boolean;
}

const CHANGES_ROWS = /\b(delete|update|merge|insert)\b/i;
const CHANGES_MORE = /\b(alter|call|exec|execute|truncate|replace|table|view|drop)\b/i;
const ALTERS_COLUMNS = /\b(add|rename|type|call|exec|execute|replace)\b/i;
const LEAVES_ROWS = /\b(grant|revoke|comment|analyze|index)\b/i;

/** A condition that runs no query, a log line or an error message. */
const NO_SQL_TAG =
  /^\{[{%][-\s]*(?:(?:el)?if\b(?![^]*(?:query|execute)\()|(?:do )?(?:log|print|exceptions\.\w+)\()/;
/** As in `node['name']` and `selectattr('name', …)`. */
const ATTRIBUTE_NAME = /(?<!\bin)(?<=[\w)\]])\[['"]\w+['"]\]|attr\(\s*['"][\w.]+['"](?:,\s*['"]\w+['"])?/g;
const JINJA_STRING = /'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*"/g;
/** Two dashes may also stand in a string, which a quote then closes. */
const SQL_COMMENT = /^[ \t]*--.*|(?<=\s)-- [^'\n]*$/gm;
/** An environment variable that is the whole hook, or stands where a column may. */
const ENVIRONMENT_AS_SQL = /(?:^|\b(?:where|and|or|set))\{\{env_var\('([^']+)'/i;
const SELECTS_ALL = /\bselect\s*(?:distinct\s*)?(?:\w+\.)?\*/i;
/** Packages wrap these to log each run, and add no SQL about the model's columns. */
const BUILT_IN_MATERIALIZATIONS = wordSet('table view incremental snapshot ephemeral');

/** Gives the hooks in a model's config. Most are set for a whole folder, so each is read once. */
export function hookReader(project: DbtProject): (config: Fields) => Hook[] {
  const hooks = new Map<string, Hook>();
  const readBuild = cached((calls: string): Hook[] => {
    const { written } = calledMacros(calls, project);
    return written === '' ? [] : [{ ...indexSql('', sqlIn(written)), rewrites: true, isBuild: true }];
  });
  return (config) => {
    const meta = textsIn(config.meta);
    return [
      ...listHooks(config).map((hook) =>
        remembered(hooks, JSON.stringify([hook, meta]), () => readHook(hook, meta, project)),
      ),
      ...readBuild(buildMacros(config, project)),
    ];
  };
}

function indexSql(own: string, indirect: string): Pick<Hook, 'sql' | 'names' | 'mayName'> {
  const sql = `${own} ${indirect}`;
  return { sql, names: indexWords(own), mayName: indexWords(sql) };
}

/** Whether a model's table may have other columns or types than its query gives. */
export function mayAlterTable({ dataset }: DbtNode, hooks: Hook[]): boolean {
  const isUsual = /^(table|view|incremental|ephemeral|snapshot|materialized_view|dynamic_table)$/.test(
    dataset?.materialization ?? 'view',
  );
  return !isUsual || hooks.some(({ sql, doubt }) => doubt !== undefined || ALTERS_COLUMNS.test(sql));
}

function readHook(hook: string, meta: string[], project: DbtProject): Hook {
  const tags = plainJinja(hook.match(JINJA_TAG)?.join(' ') ?? '');
  const { code, written, vars, unknownVar } = followJinja(tags, project);
  const readMeta = /\bmeta(_get|_require)?\b/.test(tags + code) ? meta : [];
  const indexed = indexSql(sqlIn(hook), [sqlIn(written), ...vars, ...readMeta].join(' '));
  const { sql } = indexed;
  const leavesRows =
    isHarmless(hook) ||
    (code !== '' && LEAVES_ROWS.test(sql) && !CHANGES_ROWS.test(sql) && !CHANGES_MORE.test(sql));
  const doubt = leavesRows ? undefined : findDoubt(plainJinja(hook), code, sql, unknownVar);
  return { ...indexed, rewrites: !leavesRows, doubt };
}

function findDoubt(hook: string, macros: string, sql: string, unknownVar?: string): string | undefined {
  const isWholeVar = /^\{\{var\([^)]*\)\}\}$/.test(hook);
  if (unknownVar !== undefined && (isWholeVar || CHANGES_ROWS.test(sql)))
    return `its hook uses the var ${quote(unknownVar)}, whose value is not known`;
  const variable = ENVIRONMENT_AS_SQL.exec(hook + macros)?.[1];
  if (variable !== undefined) return `its hook takes SQL from the environment variable ${quote(variable)}`;
  const readsParent = /\b(?:ref|source)\(/.test(hook + macros);
  return readsParent && SELECTS_ALL.test(sql) ? 'its hook selects `*` from another table' : undefined;
}

/** Calls of the macros by which dbt would build the model, if the project has its own. */
function buildMacros(config: Fields, { warehouse = '' }: DbtProject): string {
  const [kind = '', merge = '', snapshot = ''] = [
    config.materialized,
    config.incremental_strategy,
    config.strategy,
  ].map(asText);
  const adapters = BUILT_IN_MATERIALIZATIONS.has(kind) ? [] : ['default', warehouse];
  const names = [
    ...adapters.map((adapter) => `materialization_${kind}_${adapter}`),
    `get_incremental_${merge}_sql`,
    `snapshot_${snapshot}_strategy`,
  ];
  return names.map((name) => `${name}()`).join(' ');
}

/** A var's value may hold Jinja of its own. */
function followJinja(
  tags: string,
  project: DbtProject,
): { code: string; written: string; vars: string[]; unknownVar?: string } {
  const { vars: known, name: projectName = '' } = project;
  const [pending, seen] = [[tags], new Set<string>()];
  const found: ReturnType<typeof followJinja> = { code: '', written: '', vars: [] };
  for (const jinja of pending) {
    const { plain: called, written } = calledMacros(jinja, project);
    found.code += called;
    found.written += written;
    const code = `${jinja} ${called}`;
    // Where a var's name is computed, any string may be that name.
    const reads = /\bvar\([^']/.test(code) ? /(\bvar\()?'(\w+)(?='(.))/g : /(\bvar\()'([^']+)(?='(.))/g;
    for (const [, isCall, name = '', next] of code.matchAll(reads)) {
      if (seen.has(name)) continue;
      seen.add(name);
      const values = [known?.[name], asFields(known?.[projectName])[name]].filter(
        (value) => value !== undefined,
      );
      if (isCall && values.length === 0 && next !== ',') found.unknownVar ??= name;
      found.vars.push(JSON.stringify(values).replace(/\\./g, ' '));
      pending.push(...textsIn(values).map(plainJinja));
    }
  }
  return found;
}

/** The text outside a template's tags, and the strings inside them that may land in SQL. */
function sqlIn(template: string): string {
  const sql = template.replace(JINJA_TAG, (tag) => {
    const strings = NO_SQL_TAG.test(tag) ? [] : tag.replace(ATTRIBUTE_NAME, '').match(JINJA_STRING);
    // Each tag gets a line of its own, so that no comment hides what it gives.
    return `\n${strings?.join(' ').replace(/\\[nt]|--/g, ' ') ?? ''}\n`;
  });
  return sql.replace(SQL_COMMENT, ' ');
}
