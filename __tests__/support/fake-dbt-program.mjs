// Stands in for dbt: "parses" by copying the project's manifest.json, and records how it was called.
import fs from 'node:fs';
import path from 'node:path';

const args = process.argv.slice(2);
const profiles = path.join(process.env.DBT_PROFILES_DIR ?? '.', 'profiles.yml');
const profile = fs.existsSync(profiles) ? fs.readFileSync(profiles, 'utf8') : undefined;
if (process.env.DBT_CALLS) {
  const call = { args, cwd: process.cwd(), env: process.env, profile };
  fs.appendFileSync(process.env.DBT_CALLS, `${JSON.stringify(call)}\n`);
}

if (args[0] === '--version') {
  console.log('Core:\n  - installed: 1.11.7\n\nPlugins:\n  - redshift: 1.10.0\n  - postgres: 1.10.0');
} else if (fs.existsSync('broken.sql')) {
  console.log('Compilation Error in model broken\n::error::from dbt');
  process.exitCode = 2;
} else if (args[0] === 'parse') {
  const target = args[args.indexOf('--target-path') + 1];
  fs.mkdirSync(target, { recursive: true });
  fs.copyFileSync('manifest.json', path.join(target, 'manifest.json'));
}
