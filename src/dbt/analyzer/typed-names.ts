import { escapeRegExp } from '../../model/names.js';
import { cached, once } from '../../support/maps.js';
import { namesAfterFrom } from '../manifest/typed-tables.js';
import type { DbtNode, DbtProject } from '../project.js';
import { callerFinder, definitions, listJinjaWords } from './edits.js';

/**
 * Gives the names that a model's SQL may read as tables with no `ref()`: those typed into its own code, and into
 * the macros and vars that it uses. Nothing is rendered to find them.
 */
export function typedNameFinder(project: DbtProject): (node: DbtNode) => string[] {
  /** For each macro or var that types one of the project's tables: those tables, and all the names that lead to it. */
  const shared = once(() => {
    const addCallers = callerFinder([project]);
    const tables = new Set([...project.nodes.values()].map((it) => it.dataset?.relation?.name.toLowerCase()));
    return [...definitions(project)].flatMap(([name, texts]) => {
      const typed = texts
        // A var's whole value may be a table's name.
        .flatMap((text) => namesAfterFrom(text.replace(/^var \S+ "(?=\S+\.)/, 'from ')))
        .filter((table) => tables.has(table));
      return typed.length > 0 ? { typed, callers: addCallers(new Set([name])) } : [];
    });
  });
  return cached(({ code }) => {
    if (!code) return [];
    const used = shared().length > 0 ? listJinjaWords(code.load().raw) : [];
    const through = shared().filter(({ callers }) => used.some((name) => callers.has(name)));
    return [...(code.typedNames ?? []), ...through.flatMap(({ typed }) => typed)];
  });
}

/** Whether the model never gives the name a schema, and defines it: by `name as (`, or to a macro as `('name', …)`. */
export function isOnlyCte({ code }: DbtNode, name: string): boolean {
  const [raw, word] = [code?.load().raw ?? '', escapeRegExp(name)];
  const has = (pattern: string): boolean => new RegExp(pattern, 'i').test(raw);
  return (
    !has(String.raw`\.["\`[]?${word}\b`) &&
    has(String.raw`\b${word}\s+as\s*\(|[[,]\s*\(\s*['"]${word}['"]\s*,`)
  );
}
