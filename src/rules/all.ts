import { COLUMN_RULES } from './definitions/columns.js';
import { CONSTRAINT_RULES } from './definitions/constraints.js';
import { DEPRECATION_RULES } from './definitions/deprecation.js';
import { FILE_RULES } from './definitions/files.js';
import { MEANING_RULES } from './definitions/meaning.js';
import { MODEL_RULES } from './definitions/models.js';
import type { DbtRule, Rule } from './rule.js';
import { TABLE_RULES } from './definitions/tables.js';
import { VERSION_RULES } from './definitions/versions.js';

export const DBT_RULES: DbtRule[] = [
  ...MODEL_RULES,
  ...COLUMN_RULES,
  ...CONSTRAINT_RULES,
  ...TABLE_RULES,
  ...VERSION_RULES,
  ...DEPRECATION_RULES,
  ...MEANING_RULES,
];

/** Every rule of every format. */
export const RULES: Rule[] = [...DBT_RULES, ...FILE_RULES];
