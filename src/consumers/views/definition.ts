import type { Doubt, Place } from '../../model/consumer.js';
import type { Edit } from '../../model/edit.js';
import type { ConsumerFile } from '../reader.js';

// A LookML view and a cube are the same thing: a table or a query, and fields that are SQL over it and each other.

/** In a field's SQL: the view's own table. */
export const OWN_TABLE = '__own_table__';
/** In a field's SQL: another field. */
export const OTHER_FIELD = '__other_field__';
/** In any SQL: what the view that this one extends has in its place. */
export const INHERITED = '__inherited__';
/** In a reference: every field of a view. */
export const ALL_FIELDS = '*';
const SOURCE_OF = /__source_of_(\w+?)__end__/g;

/** In any SQL: the table or the query of that view. */
export function nameSource(view: string): string {
  return `__source_of_${view}__end__`;
}

/** `isWholeQuery`: it stands where a query does, as in `(… where …)`, and not where a table does. */
export function replaceSources(
  sql: string,
  replace: (view: string, isWholeQuery: boolean) => string,
): string {
  return sql.replace(SOURCE_OF, (mark, view: string, index: number) => {
    const [before, after] = [sql.slice(Math.max(0, index - 200), index), sql.slice(index + mark.length)];
    return replace(view, /(\(|\b(union|all))\s*$/i.test(before) && /^\s*(\)|(where|union)\b)/i.test(after));
  });
}

/** A template that gives any one of these texts. With none, it gives what is not known. */
export function joinWithOr(texts: string[]): string {
  return texts.length > 1 ? `{% if %}${texts.join('{% else %}')}{% endif %}` : (texts[0] ?? '{{ }}');
}

export function inBrackets(query: string): string {
  return `(${query.replace(/;\s*$/, '')}\n)`;
}

/** What stands before and after an expression to make a query of it. It may call its table `alias`. */
export function aroundField(alias = ''): [string, string] {
  return ['select (', `\n) as ${OTHER_FIELD} from ${OWN_TABLE}${/^\w+$/.test(alias) ? ` as ${alias}` : ''}`];
}

export function asFieldQuery(sql: string): string {
  return aroundField().join(sql);
}

/** SQL as its file gives it, which a fix can edit. */
export interface WrittenSql {
  text: string;
  file: ConsumerFile;
  /** It stands on this line, or below. */
  line: number;
  /** Turns the tool's own notation into SQL. */
  expand: (text: string) => string;
}

/** Files that are deployed together. */
export interface ViewProject {
  name?: string;
  /** The names of the projects whose files it includes. */
  imports: string[];
}

/** A view as one block of a file writes it. */
export interface ViewDefinition {
  name: string;
  file: ConsumerFile;
  line: number;
  project?: ViewProject;
  extends: string[];
  /** It changes the view of the same name. */
  isRefinement?: boolean;
  /** Each is a table's name or a query in brackets, unless it is a whole statement. */
  sources: { sql: string; place: Place; isStatement?: boolean; written?: WrittenSql }[];
  /** The table that it reads if it is given none. */
  defaultTable?: string;
  fields: FieldDefinition[];
  /** Present where it may read more than it shows. */
  doubt?: Doubt;
}

export interface FieldDefinition {
  name: string;
  place: Place;
  /** Its SQL expressions. */
  sql: string[];
  written?: WrittenSql[];
  /** Gives it SQL that reads this column, where it has none. */
  addSql?: (column: string) => Edit[];
  /** It reads the column of its own name if it is given no SQL. */
  hasDefaultColumn?: boolean;
  /** Its SQL adds to that of the field that it overrides. */
  keepsInherited?: boolean;
  /** Its SQL may name the columns of other views too. */
  isShared?: boolean;
  /** It makes several fields, such as `created_date` and `days_open`. */
  isGroup?: boolean;
  /** The fields that it is built on, as `field` or `view.field`. */
  references: string[];
  /** The fields that `ALL_FIELDS` leaves out. */
  excluded?: string[];
  /** It is a join or a setting, which `ALL_FIELDS` never means. */
  isSetting?: boolean;
}

/** Every text that stands under a matching key, at any depth. */
export function textsUnder(value: unknown, key: RegExp, isUnder = false): string[] {
  if (typeof value === 'string') return isUnder ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    name.startsWith('$') ? [] : textsUnder(inner, key, Array.isArray(value) ? isUnder : key.test(name)),
  );
}
