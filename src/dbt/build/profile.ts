import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { stringify } from 'yaml';
import { InputError } from '../../support/error.js';
import { decodeText } from '../../support/text.js';

const NOWHERE = 'placeholder.invalid';
const WORD = 'placeholder';
const LOGIN = { user: WORD, password: WORD };

/** The least that each adapter accepts. `dbt parse` never connects. */
const TARGETS: Record<string, object> = {
  snowflake: { account: WORD, ...LOGIN, database: WORD },
  bigquery: { method: 'oauth', project: WORD },
  postgres: { host: NOWHERE, port: 5432, ...LOGIN, dbname: WORD },
  redshift: { host: NOWHERE, port: 5439, ...LOGIN, dbname: WORD },
  databricks: { host: NOWHERE, http_path: '/sql/1.0/warehouses/0', token: WORD, catalog: WORD },
  spark: { method: 'http', host: NOWHERE, cluster: WORD, token: WORD },
  duckdb: { path: ':memory:' },
  trino: { method: 'none', host: NOWHERE, port: 443, user: WORD, database: WORD },
  athena: { s3_staging_dir: `s3://${WORD}/`, region_name: 'us-east-1', database: 'awsdatacatalog' },
};

export const ADAPTERS = Object.keys(TARGETS);

/** The folder of a profile that dbt would find by itself. */
export function ownProfilesDir(projectDir: string, profile: string | undefined): string | undefined {
  const chosen = process.env.DBT_ENGINE_PROFILES_DIR ?? process.env.DBT_PROFILES_DIR;
  if (chosen) return path.resolve(chosen);
  if (fs.existsSync(path.join(projectDir, 'profiles.yml'))) return projectDir;
  const home = path.join(os.homedir(), '.dbt', 'profiles.yml');
  if (!fs.existsSync(home)) return undefined;
  const names = decodeText(fs.readFileSync(home)).match(/^[^\s#:][^:\n]*/gm) ?? [];
  const isListed =
    profile === undefined || names.some((name) => name.replace(/["']/g, '').trim() === profile);
  return isListed ? path.dirname(home) : undefined;
}

/** Writes a profile that needs no warehouse, and gives the variables that make dbt use it. */
export function placeholderProfile(
  adapter: string,
  name: string | undefined,
  scratch: string,
): NodeJS.ProcessEnv {
  if (!Object.hasOwn(TARGETS, adapter)) {
    throw new InputError(
      'adapter',
      `there is no placeholder profile for "${adapter}"`,
      `Use one of ${ADAPTERS.join(', ')}, or put a profiles.yml with made-up credentials in the project's folder.`,
    );
  }
  // Projects switch models on, and name schemas, by `target.name == 'prod'`.
  const target = process.env.DBT_TARGET ?? 'prod';
  const outputs = { [target]: { type: adapter, schema: WORD, threads: 1, ...TARGETS[adapter] } };
  const folder = fs.mkdtempSync(path.join(scratch, 'profile-'));
  // Before 1.8 dbt ignores DBT_PROFILE, and looks for the project's own name.
  const profiles = Object.fromEntries([WORD, name ?? WORD].map((each) => [each, { target, outputs }]));
  fs.writeFileSync(path.join(folder, 'profiles.yml'), stringify(profiles, { aliasDuplicateObjects: false }));
  return { DBT_PROFILES_DIR: folder, DBT_PROFILE: WORD };
}
