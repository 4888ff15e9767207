import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { stringify } from 'yaml';
import { InputError } from '../../support/error.js';
import { decodeText } from '../../support/text.js';
import { warehouseNamed, WAREHOUSES } from '../../warehouses/find.js';
import { PLACEHOLDER } from '../../warehouses/warehouse.js';

export const ADAPTERS = WAREHOUSES.filter((each) => each.placeholderTarget).map(({ name }) => name);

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
  const { placeholderTarget } = warehouseNamed(adapter);
  if (!placeholderTarget) {
    throw new InputError(
      'adapter',
      `there is no placeholder profile for "${adapter}"`,
      `Use one of ${ADAPTERS.join(', ')}, or put a profiles.yml with made-up credentials in the project's folder.`,
    );
  }
  // Projects switch models on, and name schemas, by `target.name == 'prod'`.
  const target = process.env.DBT_TARGET ?? 'prod';
  const outputs = { [target]: { type: adapter, schema: PLACEHOLDER, threads: 1, ...placeholderTarget } };
  const folder = fs.mkdtempSync(path.join(scratch, 'profile-'));
  // Before 1.8 dbt ignores DBT_PROFILE, and looks for the project's own name.
  const profiles = Object.fromEntries(
    [PLACEHOLDER, name ?? PLACEHOLDER].map((each) => [each, { target, outputs }]),
  );
  fs.writeFileSync(path.join(folder, 'profiles.yml'), stringify(profiles, { aliasDuplicateObjects: false }));
  return { DBT_PROFILES_DIR: folder, DBT_PROFILE: PLACEHOLDER };
}
