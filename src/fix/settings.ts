import { BY_COLUMN_KEYS, columnSettings, DETAIL_KEYS } from '../dbt/analyzer/config.js';
import type { Item } from '../dbt/declarations.js';
import type { DbtNode } from '../dbt/project.js';
import { quote } from '../model/change.js';
import type { Edit, Rename } from '../model/edit.js';
import { mentions } from '../model/names.js';
import type { RenameContext } from './context.js';
import { escapeInString, listJinjaStrings } from './jinja-text.js';
import { listTexts, renameInExpression, type YamlEditor } from './yaml.js';

/** A table's settings that name its column, wherever they are written. */
export function fixSettings(table: DbtNode, rename: Rename, yaml: YamlEditor): Edit[] {
  const { declared, dialect } = yaml;
  const { file = '', code, dataset } = table;
  const settings = code
    ? columnSettings(code.load().config)
    : [{ key: 'event_time', role: 'rows', text: dataset?.eventTime ?? '' }];
  const types = table.seed?.types.has(rename.from)
    ? [{ key: 'column_types', role: 'names', text: rename.from }]
    : [];
  return [...settings, ...types].flatMap(({ key, role, text }): Edit[] => {
    if (!mentions(text, rename.from)) return [];
    const [inBlock, [item]] = [declared.findInConfigBlock(table, key), declared.findSettings(table, key)];
    const leave = (problem: string): Edit[] =>
      item && !inBlock
        ? yaml.leave(item, problem)
        : [{ file, start: inBlock?.start ?? 0, end: inBlock?.start ?? 0, problem }];
    if (role === 'unknown') return leave(`the setting ${quote(key)} may name the column`);
    if (!inBlock && item && !item.isOwn) return leave(`other models share this ${quote(key)}`);
    const edits = inBlock
      ? editConfigBlock(file, inBlock.start, key, rename, yaml)
      : editEntry(item, key, rename, yaml);
    const isNamed = renameInExpression(text, rename, dialect).length > 0;
    return edits.length === 0 && isNamed ? leave(`code puts ${quote(key)} together`) : edits;
  });
}

function editEntry(item: Item | undefined, key: string, rename: Rename, yaml: YamlEditor): Edit[] {
  if (!item) return [];
  if (key === 'column_types' || BY_COLUMN_KEYS.has(key)) return yaml.renameKey(item, rename);
  return listTexts(item)
    .filter(({ path }) => !DETAIL_KEYS.has(String(path.at(-1))))
    .flatMap((each) => yaml.renameInSql(each, rename));
}

/** The strings of the one argument that starts here, with the setting's name. */
function editConfigBlock(file: string, start: number, key: string, rename: Rename, yaml: YamlEditor): Edit[] {
  const text = yaml.declared.text(file) ?? '';
  const edits: Edit[] = [];
  let [at, depth] = [start + (/^\w+['"]?/.exec(text.slice(start))?.[0].length ?? 0), 0];
  for (const string of listJinjaStrings(text).filter((it) => it.start >= at)) {
    for (const mark of text.slice(at, string.start)) {
      depth += Number('([{'.includes(mark)) - Number(')]}'.includes(mark));
      if (depth < 0 || (depth === 0 && mark === ',')) return edits;
    }
    const [, detail = ''] = /(\w+)['"]\s*:\s*$/.exec(text.slice(start, string.start)) ?? [];
    const isKey = /^\s*:/.test(text.slice(string.end));
    at = string.end;
    if (DETAIL_KEYS.has(detail) || (isKey && !BY_COLUMN_KEYS.has(key))) continue;
    const inside = string.start + 1;
    for (const edit of renameInExpression(text.slice(inside, string.end - 1), rename, yaml.dialect)) {
      const escaped = escapeInString(edit.text ?? '', text, string);
      edits.push({ file, start: inside + edit.start, end: inside + edit.end, text: escaped });
    }
  }
  return edits;
}

/** A hook is not bound, so it is never edited. It is listed where it names both an old column and a table that had it. */
export function listHookProblems(node: DbtNode, context: RenameContext, { declared }: YamlEditor): Edit[] {
  const { file, id, parents } = node;
  const { old, renames } = context;
  const sql = old
    .settings(node)
    .hooks.flatMap((it) => (it.isBuild ? [] : it.sql))
    .join(' ');
  const isInHook = (parent: string): boolean => {
    const { name = '', dataset } = old.project.nodes.get(parent) ?? {};
    return mentions(sql, name.split('.').at(-1) ?? '') || mentions(sql, dataset?.relation?.name ?? name);
  };
  const { from } =
    [id, ...parents.filter(isInHook)]
      .flatMap((it) => renames.get(it) ?? [])
      .find((it) => mentions(sql, it.from)) ?? {};
  if (file === undefined || from === undefined) return [];
  const start = Math.max(0, declared.text(file)?.search(/(pre|post)[_-]hook|sql_header/) ?? 0);
  return [{ file, start, end: start, problem: `a hook names ${quote(from)}` }];
}
