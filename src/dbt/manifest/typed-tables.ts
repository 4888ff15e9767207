const NAME = String.raw`(?:[\w$"\`[\]-]|\{\{[^{}]{0,200}\}\})`;
const TABLE = String.raw`(?:${NAME}*\.){0,3}[\w$"\`[\]-]+`;
const ALIAS = String.raw`(?:\s+as)?(?:\s+\w+)?`;
const OTHERS = String.raw`(?:${ALIAS}\s*,\s*(?:${TABLE}|\{\{[^{}]{0,200}\}\}))`;
/** A table after FROM or JOIN, or in a list of tables that follows. */
const AFTER_FROM = new RegExp(
  String.raw`\b(?:from|join)\s+((?:${TABLE}|\{\{[^{}]{0,200}\}\}(?=${ALIAS}\s*,))${OTHERS}{0,9})`,
  'gi',
);

/** The own names, in lower case, of the tables that code may name with no `ref()`. It runs on every model, so it only searches. */
export function namesAfterFrom(code: string): string[] {
  const names: string[] = [];
  for (const [, list = ''] of code.matchAll(AFTER_FROM)) {
    for (const item of list.replace(/\{\{.*?\}\}/gs, '?').split(',')) {
      const [table = ''] = item.trim().split(/\s/, 1);
      const isCte = !table.includes('.') && (code.includes(`${table} as`) || code.includes(`${table} AS`));
      const name = table.slice(table.lastIndexOf('.') + 1).replace(/["`[\]?]/g, '');
      // A copy, so that the name does not keep the whole code in memory.
      if (name && !isCte) names.push(Buffer.from(name.toLowerCase()).toString());
    }
  }
  return names;
}
