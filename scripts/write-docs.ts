import fs from 'node:fs';
import { configSchemaText } from './config-schema-text.js';
import { rulesPage } from './rules-page.js';

fs.writeFileSync('docs/rules.md', rulesPage());
fs.writeFileSync('docs/config.schema.json', configSchemaText());
