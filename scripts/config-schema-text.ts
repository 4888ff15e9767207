import { configJsonSchema } from '../src/config/schema.js';

export function configSchemaText(): string {
  return `${JSON.stringify({ title: 'Contract Gate config', ...configJsonSchema() }, null, 2)}\n`;
}
