import fs from 'node:fs';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { licensesOf } from './licenses.js';
import { WAREHOUSE_LIST, warehouseList } from './warehouse-list.js';

const outdir = process.argv[2] ?? 'dist';

// Bundled CommonJS packages still call require() for Node's own modules.
const REQUIRE =
  "import { createRequire as createBundleRequire } from 'node:module';const require = createBundleRequire(import.meta.url);";

/** Gives the files that went into it. */
async function bundle(entryPoints: Record<string, string>): Promise<string[]> {
  const { metafile } = await build({
    entryPoints,
    outdir,
    bundle: true,
    // What only `import()` loads gets a file of its own, so that other runs start no slower for it.
    splitting: true,
    // Its default build loads its own files in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    platform: 'node',
    target: 'node20',
    format: 'esm',
    minify: true,
    banner: { js: REQUIRE },
    define: { VERSION: JSON.stringify(manifest.version) },
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}

fs.writeFileSync(WAREHOUSE_LIST, warehouseList());
fs.rmSync(outdir, { recursive: true, force: true });
const inputs = [
  ...(await bundle({ index: 'src/action/main.ts', cli: 'src/cli/main.ts' })),
  ...(await bundle({ 'sql-worker': 'src/sql/parser/worker.ts' })),
];
fs.chmodSync(`${outdir}/cli.js`, 0o755);
const wasm = new URL(import.meta.resolve('@polyglot-sql/sdk/polyglot_sql.wasm'));
fs.writeFileSync(`${outdir}/sql-parser.wasm`, fs.readFileSync(wasm));
fs.writeFileSync(`${outdir}/licenses.txt`, licensesOf(inputs));
// The bundles stay ES modules wherever the folder is copied.
fs.writeFileSync(`${outdir}/package.json`, '{ "type": "module" }\n');
