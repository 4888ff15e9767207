import { COLUMN_RULES } from './definitions/columns.js';
import { CONSTRAINT_RULES } from './definitions/constraints.js';
import { DEPRECATION_RULES } from './definitions/deprecation.js';
import { FILE_RULES } from './definitions/files.js';
import { MEANING_RULES } from './definitions/meaning.js';
import { MODEL_RULES } from './definitions/models.js';
import { TABLE_RULES } from './definitions/tables.js';
import { VERSION_RULES } from './definitions/versions.js';
import type { Rule } from './rule.js';

const DEFINITIONS = [
  ...MODEL_RULES,
  ...COLUMN_RULES,
  ...CONSTRAINT_RULES,
  ...TABLE_RULES,
  ...VERSION_RULES,
  ...DEPRECATION_RULES,
  ...MEANING_RULES,
  ...FILE_RULES,
];

export type RuleId = (typeof DEFINITIONS)[number]['id'];

export const RULES: Rule[] = DEFINITIONS;
