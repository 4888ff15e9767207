import { mentions } from '../../model/names.js';
import { isFields } from '../../support/json.js';

/** Settings that name a model's own columns, and choose by them which rows a run keeps. */
const MERGE_KEYS = [
  'unique_key',
  'incremental_predicates',
  'predicates',
  'check_cols',
  'updated_at',
  'event_time',
];
/** SQL that runs beside the model's own, and can name any column of any table. */
const HOOKS = ['pre-hook', 'post-hook', 'pre_hook', 'post_hook', 'sql_header'];
/** A statement that leaves every row and value as it is. */
const HARMLESS_HOOK = /^\s*(grant|revoke|comment|analyze|create\s+(unique\s+)?index)\b[^;]*;?\s*$/i;

type ModelConfig = Record<string, unknown>;

/** The settings by which a snapshot or an incremental model chooses which rows a run keeps. */
export function mergeSettings(config: ModelConfig): string[] {
  if (config.materialized !== 'snapshot' && config.materialized !== 'incremental') return [];
  const overwrites = config.incremental_strategy === 'insert_overwrite';
  return (overwrites ? [...MERGE_KEYS, 'partition_by'] : MERGE_KEYS).flatMap((key) => textsIn(config[key]));
}

/** Whether an output column decides which rows a snapshot or an incremental model keeps. */
export function decidesRows(config: ModelConfig, output: string): boolean {
  if (config.materialized === 'snapshot' && config.check_cols === 'all') return true;
  return mergeSettings(config).some((text) => mentions(text, output));
}

export function hooksOf(config: ModelConfig): string[] {
  return HOOKS.flatMap((key) => textsIn(config[key]));
}

export function isHarmless(hook: string): boolean {
  return HARMLESS_HOOK.test(hook);
}

/** What the hooks that name a column do with it. */
export function hookUse(config: ModelConfig, column: string): 'none' | 'names' | 'rewrites' {
  const naming = hooksOf(config).filter((sql) => mentions(sql, column));
  if (naming.length === 0) return 'none';
  return naming.every(isHarmless) ? 'names' : 'rewrites';
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return isFields(value) ? Object.values(value).flatMap(textsIn) : [];
}
