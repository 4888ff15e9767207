import { escapeRegExp } from '../../model/names.js';
import { textOf, textsOf } from '../../support/json.js';
import {
  anyOf,
  INHERITED,
  OTHER_FIELD,
  OWN_TABLE,
  textsUnder,
  type ViewDefinition,
} from '../views/definition.js';
import { blocksIn, lineOf, type Block } from './blocks.js';
import { plainSql, REFERENCE, SQL_KEY } from './views.js';

const CONDITION_KEY = /^sql_(on|where|always_where|always_having)$/;
const LIQUID_VALUE = /\{\{[^]*?\}\}|\{%-?\s*parameter\b[^]*?%\}/g;
const QUALIFIED_COLUMN = /(?<!\w)["`]?\w+["`]?(?:\.["`]?\w+["`]?)+/g;
const HAS_TABLE = /\b(from|join)\b/i;

/** An explore's SQL can name a column or a table with no field between. That counts as a refinement of the view. */
export function refinementsBy(explore: Block): ViewDefinition[] {
  const { file, settings } = explore;
  const own = explore.name.replace(/^\+/, '');
  const sql = textsUnder(settings, SQL_KEY)
    .join('\n')
    .replace(REFERENCE, (_, name) => (name === 'TABLE' ? own : OTHER_FIELD));
  return [explore, ...blocksIn(explore, 'join')].flatMap((block): ViewDefinition | [] => {
    const alias = block === explore ? (textOf(settings.view_name) ?? own) : block.name;
    const names = [...new Set([alias, block === explore ? own : alias])].map(escapeRegExp).join('|');
    const columns = sql.matchAll(
      new RegExp(`(?<![\\w.])["\`]?(?:${names})["\`]?(\\.["\`]?\\w+["\`]?)`, 'gi'),
    );
    const line = lineOf(block);
    const field = { name: `explore ${own}`, place: file.placeOf(line), references: [] };
    const fields = [
      { ...field, sql: [...columns].map(([, column = '']) => OWN_TABLE + column) },
      { ...field, sql: conditionsOf(block), isShared: true },
    ].filter((it) => it.sql.length > 0);
    const sources = textsOf(block.settings.sql_table_name).map((table) => ({
      sql: anyOf([INHERITED, plainSql(table, block)]),
      place: field.place,
    }));
    if (fields.length + sources.length === 0) return [];
    const name = textOf(block.settings.from) ?? alias;
    return { name, file, line, isRefinement: true, extends: [], sources, fields };
  });
}

/** What is left of its SQL to read: the columns with no view before them, and the tables that it names. */
function conditionsOf(block: Block): string[] {
  const plain = (sql: string): string => plainSql(sql.replace(LIQUID_VALUE, '0'), block);
  const conditions = Object.entries(block.settings).flatMap(([key, value]) =>
    CONDITION_KEY.test(key) ? textsOf(value).map(plain) : [],
  );
  return [
    ...conditions.map((sql) => (HAS_TABLE.test(sql) ? sql : sql.replace(QUALIFIED_COLUMN, OTHER_FIELD))),
    ...textsOf(block.settings.sql)
      .filter((sql) => /\bjoin\s+[\w"`@{}-]+\./i.test(sql))
      .map((sql) => `select 1 from ${OTHER_FIELD} ${plain(sql)}`),
  ];
}

/** A datagroup has a query and no fields. */
export function datagroupOf(block: Block): ViewDefinition {
  const { file, name, settings } = block;
  const line = lineOf(block);
  const sources = textsOf(settings.sql_trigger).map((sql) => ({
    sql: plainSql(sql, block),
    place: file.placeOf(lineOf(block, 'sql_trigger')),
    isStatement: true,
  }));
  return { name, file, line, extends: [], sources, fields: [] };
}
