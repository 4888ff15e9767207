import type { Macros } from './macros.js';

export const JINJA_TAG = /\{\{[^]*?(?:\}\}|$)|\{%[^]*?(?:%\}|$)/g;
const WORD = /\w+/g;

/** The ways in which Jinja learns of the run. */
const OF_RUN =
  /\b(?:is_incremental|env_var|flags|run_query|statement|run_started_at|invocation_args_dict|modules\.datetime)\b|\btarget\b(?!\.type\b)|\badapter\.(?!(?:dispatch|quote|type)\b)/;

/** One asks only how many rows a date spine needs, and the other puts the database's name in a string. */
const HARMLESS = ['get_intervals_between', 'apply_source_relation'];

/** Fivetran's packages look for their tables through these macros, which leave a mark where they found nothing. */
const FIVETRAN = ['union_data', 'union_connections', 'fill_staging_columns'];
const FIVETRAN_ARGUMENTS =
  /source_columns\s*=\s*adapter\.get_columns_in_relation|default_database\s*=\s*target\./g;
/** A warehouse that answered about one table answered about the others too. */
const TABLE_LOOKUP = /\badapter\.get_relation\([^%}]*/g;
const NO_TABLE = /\blimit 0\b|No columns were returned|no columns returned/;
const FOUND_COLUMN = /\b(\w+)\s+as\s+\1\b/;

/** Whether this is a Fivetran staging model whose compiled code shows that the warehouse had its table. */
export function warehouseAnswered(code: string, compiled: string | undefined): boolean {
  if (compiled === undefined || NO_TABLE.test(compiled)) return false;
  if (code.includes('fivetran_utils.fill_staging_columns')) return FOUND_COLUMN.test(compiled);
  return FIVETRAN.some((name) => code.includes(`fivetran_utils.${name}`));
}

/** Judges by the text of the code and of every macro that it might call, for code that could not be run to its end. */
export function mightDependOnRun(code: string, macros: Macros, answered: boolean): boolean {
  const seen = new Set([...HARMLESS, ...(answered ? FIVETRAN : [])]);
  const pending = [answered ? code.replace(FIVETRAN_ARGUMENTS, '') : code];
  for (const template of pending) {
    const jinja = template.match(JINJA_TAG)?.join(' ') ?? '';
    if (OF_RUN.test(answered ? jinja.replace(TABLE_LOOKUP, '') : jinja)) return true;
    for (const name of jinja.match(WORD) ?? []) {
      if (!seen.has(name)) pending.push(...macros.anyNamed(name).map((macro) => macro.code));
      seen.add(name);
    }
  }
  return false;
}
