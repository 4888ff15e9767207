import { escapeRegExp } from '../../model/names.js';
import { asText, asTexts } from '../../support/json.js';
import {
  joinWithOr,
  INHERITED,
  OTHER_FIELD,
  OWN_TABLE,
  textsUnder,
  type ViewDefinition,
} from '../views/definition.js';
import { blocksIn, findLine, type Block } from './blocks.js';
import { expandLookmlSql, REFERENCE, SQL_KEY } from './views.js';

const CONDITION_KEY = /^sql_(on|where|always_where|always_having)$/;
const LIQUID_VALUE = /\{\{[^]*?\}\}|\{%-?\s*parameter\b[^]*?%\}/g;
const QUALIFIED_COLUMN = /(?<!\w)["`]?\w+["`]?(?:\.["`]?\w+["`]?)+/g;
const HAS_TABLE = /\b(from|join)\b/i;

/** An explore's SQL can name a column or a table with no field between. That counts as a refinement of the view. */
export function refinementsBy(explore: Block): ViewDefinition[] {
  const { file, settings } = explore;
  const own = explore.name.replace(/^\+/, '');
  const texts = textsUnder(settings, SQL_KEY);
  const sql = texts.join('\n').replace(REFERENCE, (_, name) => (name === 'TABLE' ? own : OTHER_FIELD));
  // A fix edits only the columns that have a view's name before them.
  const written = texts.map((text) => ({ text, file, line: findLine(explore), expand: () => '0' }));
  return [explore, ...blocksIn(explore, 'join')].flatMap((block): ViewDefinition | [] => {
    const alias = block === explore ? (asText(settings.view_name) ?? own) : block.name;
    const names = [...new Set([alias, block === explore ? own : alias])].map(escapeRegExp).join('|');
    const columns = sql.matchAll(
      new RegExp(`(?<![\\w.])["\`]?(?:${names})["\`]?(\\.["\`]?\\w+["\`]?)`, 'gi'),
    );
    const line = findLine(block);
    const field = { name: `explore ${own}`, place: file.findPlace(line), references: [] };
    const fields = [
      { ...field, sql: [...columns].map(([, column = '']) => OWN_TABLE + column), written },
      { ...field, sql: listConditions(block), isShared: true },
    ].filter((it) => it.sql.length > 0);
    const sources = asTexts(block.settings.sql_table_name).map((table) => ({
      sql: joinWithOr([INHERITED, expandLookmlSql(table, block)]),
      place: field.place,
    }));
    if (fields.length + sources.length === 0) return [];
    const name = asText(block.settings.from) ?? alias;
    return { name, file, line, isRefinement: true, extends: [], sources, fields };
  });
}

/** What is left of its SQL to read: the columns with no view before them, and the tables that it names. */
function listConditions(block: Block): string[] {
  const plain = (sql: string): string => expandLookmlSql(sql.replace(LIQUID_VALUE, '0'), block);
  const conditions = Object.entries(block.settings).flatMap(([key, value]) =>
    CONDITION_KEY.test(key) ? asTexts(value).map(plain) : [],
  );
  return [
    ...conditions.map((sql) => (HAS_TABLE.test(sql) ? sql : sql.replace(QUALIFIED_COLUMN, OTHER_FIELD))),
    ...asTexts(block.settings.sql)
      .filter((sql) => /\bjoin\s+[\w"`@{}-]+\./i.test(sql))
      .map((sql) => `select 1 from ${OTHER_FIELD} ${plain(sql)}`),
  ];
}

/** A datagroup has a query and no fields. */
export function readDatagroup(block: Block): ViewDefinition {
  const { file, name, settings } = block;
  const line = findLine(block);
  const sources = asTexts(settings.sql_trigger).map((sql) => ({
    sql: expandLookmlSql(sql, block),
    place: file.findPlace(findLine(block, 'sql_trigger')),
    isStatement: true,
  }));
  return { name, file, line, extends: [], sources, fields: [] };
}
