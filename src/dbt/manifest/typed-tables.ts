const NAME = String.raw`(?:[\w$"\`[\]-]|\{\{[^{}]{0,200}\}\})`;
const TABLE = String.raw`(?:${NAME}*\.){0,3}[\w$"\`[\]-]+`;
const ALIAS = String.raw`(?:\s+as)?(?:\s+\w+)?`;
const OTHERS = String.raw`(?:${ALIAS}\s*,\s*(?:${TABLE}|\{\{[^{}]{0,200}\}\}))`;
/** Brackets, comments and Jinja's tags. */
const BETWEEN = String.raw`(?:[\s(]|--.*\n|/\*[^*]{0,500}\*/|\{[%#][^{}]{0,200}[%#]\})*`;
/** A table after FROM or JOIN, or in a list of tables that follows. */
const AFTER_FROM = new RegExp(
  String.raw`\b(?:from|join)\b${BETWEEN}(?!select\b)((?:${TABLE}|\{\{[^{}]{0,200}\}\}(?=${ALIAS}\s*,))${OTHERS}{0,9})`,
  'gi',
);
/** A table that ends such a list, after a subquery or a join's condition. */
const LAST_IN_LIST =
  /,\s*([\w"`-]+\.[\w"`.-]+)(?![\w"`.-])(?:\s+as)?(?:\s+\w+)?\s*(?:$|\b(?:where|group|left|inner|join)\b)/gi;
/** A table that Jinja gives or chooses, other than by a plain `ref()`, `source()` or `this`. */
const BY_JINJA = /\b(?:from|join)\s+[\w"`.-]*\{(?!\{-?\s*(?:(?:ref|source)\s*\([^()]*\)|this)\s*-?\}\})/i;
/** A name in a string, or in a branch. */
const IN_JINJA = /(?:['"]|%\}\s*)([\w`.-]+)(?=['"]|\s*\{%)/g;

/** The own names, in lower case, of the tables that code may name with no `ref()`. It runs on every model, so it only searches. */
export function namesAfterFrom(code: string): string[] {
  const [names, seen] = [new Set<string>(), new Set<string>()];
  for (const pattern of [AFTER_FROM, LAST_IN_LIST, ...(BY_JINJA.test(code) ? [IN_JINJA] : [])]) {
    for (const [, list = ''] of code.matchAll(pattern)) {
      if (seen.has(list)) continue;
      seen.add(list);
      for (const item of list.replace(/\{\{.*?\}\}/gs, '?').split(',')) {
        const [table = ''] = item.trim().split(/\s/, 1);
        const isCte =
          !table.includes('.') && (code.includes(`${table} as (`) || code.includes(`${table} AS (`));
        const name = table.slice(table.lastIndexOf('.') + 1).replace(/["`[\]?]/g, '');
        // A copy, so that the name does not keep the whole code in memory.
        if (name && !isCte) names.add(Buffer.from(name.toLowerCase()).toString());
      }
    }
  }
  return [...names];
}
