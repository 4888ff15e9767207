/** Opens one SQL parser when a test worker starts, and closes it when the worker ends. */
import type { Environment } from 'vitest/runtime';
import { openSqlParser } from '../../src/sql/parser/open.js';
import { optimiseOnlyHotCode } from '../../src/support/v8.js';

export default {
  name: 'node-with-parser',
  viteEnvironment: 'ssr',
  setup(global) {
    optimiseOnlyHotCode();
    global.sqlParser = openSqlParser();
    return { teardown: () => global.sqlParser.close() };
  },
} satisfies Environment;
