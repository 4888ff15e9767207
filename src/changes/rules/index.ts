import { COLUMN_RULES } from './columns.js';
import { CONSTRAINT_RULES } from './constraints.js';
import { DEPRECATION_RULES } from './deprecation.js';
import { FILE_RULES } from './files.js';
import { MEANING_RULES } from './meaning.js';
import { MODEL_RULES } from './models.js';
import type { DbtRule, Rule } from './rule.js';
import { TABLE_RULES } from './tables.js';
import { VERSION_RULES } from './versions.js';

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
