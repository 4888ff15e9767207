import { fieldsOf, type Fields } from '../../support/json.js';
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
  /** A var with no known value, in a hook that changes rows. It may name any column. */
  unknownVar?: string;
}

const CHANGES_ROWS = /\b(delete|update|merge|insert)\b/i;
const CHANGES_MORE = /\b(alter|call|exec|execute|truncate|replace|table|view|drop)\b/i;
const LEAVES_ROWS = /\b(grant|revoke|comment|analyze|index)\b/i;

/** A condition that runs no query, a log line or an error message. */
const NO_SQL_TAG =
  /^\{[{%][-\s]*(?:(?:el)?if\b(?![^]*(?:query|execute)\()|(?:do )?(?:log|print|exceptions\.\w+)\()/;
/** As in `node['name']` and `selectattr('name', …)`. */
const ATTRIBUTE_NAME = /(?<!\bin)(?<=[\w)\]])\['\w+'\]|attr\('[\w.]+'(?:,'\w+')?/g;

export function readHooks(config: Fields, project: DbtProject): Hook[] {
  const macros = macroReader(project);
  return hooksOf(config).map((hook) => {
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
    return { own, indirect, rewrites: !leavesRows, unknownVar: mayHideColumn ? unknownVar : undefined };
  });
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
    for (const [, name = '', next] of `${jinja} ${called}`.matchAll(/\bvar\('([^']+)'(.)/g)) {
      if (seen.has(name)) continue;
      seen.add(name);
      const values = [known?.[name], fieldsOf(known?.[project])[name]].filter((value) => value !== undefined);
      if (values.length === 0 && next !== ',') found.unknownVar ??= name;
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
