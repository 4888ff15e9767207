/** Strips types for Jest with the bundler's own compiler, which is several times quicker than TypeScript's. */
import { transformSync } from 'esbuild';

export default {
  process: (source, sourcefile) =>
    transformSync(source, { sourcefile, loader: 'ts', format: 'esm', target: 'node20', sourcemap: 'inline' }),
};
