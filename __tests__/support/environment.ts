/** Opens one SQL parser when a test worker starts, and closes it when the worker ends. */
import type { Environment } from 'vitest/runtime';
import { openSqlParser } from '../../src/sql/parser/open.js';
import { tuneV8 } from '../../src/support/v8.js';

export default {
  name: 'node-with-parser',
  viteEnvironment: 'ssr',
  setup(global) {
    tuneV8();
    global.sqlParser = openSqlParser();
    return { teardown: () => global.sqlParser.close() };
  },
} satisfies Environment;
