import { cached, groupBy, once } from '../../support/maps.js';
import type { DbtProject } from '../project.js';

/** The code of the project's macros that some Jinja calls, however indirectly. dbt's own are left out. */
export type MacroReader = (jinja: string) => string;

const readers = new WeakMap<DbtProject, MacroReader>();

export function macroReader(project: DbtProject): MacroReader {
  const reader = readers.get(project) ?? createReader(project);
  readers.set(project, reader);
  return reader;
}

function createReader(project: DbtProject): MacroReader {
  const builtIn = ['dbt', `dbt_${project.warehouse ?? ''}`];
  const byName = once(() =>
    groupBy(
      (project.macros?.() ?? []).filter((macro) => !builtIn.includes(macro.package)),
      // A dispatched macro is called without its prefix: `default__name`, `snowflake__name`.
      ({ name }) => name.replace(/^[a-z]+__/, ''),
    ),
  );
  return cached((jinja: string) => {
    const names = new Set(namesIn(jinja));
    const bodies: string[] = [];
    for (const name of names) {
      for (const { code } of byName().get(name) ?? []) {
        const body = plainJinja(code);
        bodies.push(body);
        for (const called of namesIn(body)) names.add(called);
      }
    }
    return bodies.sort().join(' ');
  });
}

function namesIn(jinja: string): string[] {
  return [...jinja.matchAll(/\b(\w+) ?\(/g)].map(([, name = '']) => name.replace(/^[a-z]+__/, ''));
}

/** The same text under any comments, spacing, quotes and whitespace control. */
export function plainJinja(code: string): string {
  return withoutComments(code)
    .replace(/(\{[{%])[-+]|[-+]([%}]\})/g, '$1$2')
    .replaceAll('"', "'")
    .replace(/\s+/g, ' ')
    .replace(/ ?([^\w ]) ?/g, '$1')
    .trim();
}

export function withoutComments(code: string): string {
  const [first = '', ...rest] = code.split('{#');
  return first + rest.map((part) => (part.includes('#}') ? part.slice(part.indexOf('#}') + 2) : '')).join('');
}
