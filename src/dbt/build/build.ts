import fs from 'node:fs';
import path from 'node:path';
import type { Side } from '../../model/change.js';
import type { LocalFile, Workspace } from '../../sources/source.js';
import { withCleanUp, type OnEnd } from '../../support/clean-up.js';
import { InputError, unlessFailing } from '../../support/error.js';
import { whileInterruptible } from '../../support/interrupt.js';
import { cached, once } from '../../support/maps.js';
import { folderTree } from '../../support/tree.js';
import { identifyDbt, type DbtIdentity } from '../cache/environment.js';
import { ParseCache, type CacheContext } from '../cache/parse-cache.js';
import { readProjectFiles } from '../cache/project-files.js';
import { prepareFolder } from '../cache/store.js';
import { explainFailures, type DbtError } from './failure.js';
import { projectFileIn } from './find-project.js';
import { installFolder } from './packages.js';
import { parseSides, shareLockFile } from './parse-sides.js';
import { commandWords, installDbt, namesScript, type DbtSettings } from './process.js';
import {
  blamesProfile,
  findAdapter,
  findProductionTarget,
  ownProfile,
  placeholderProfile,
  type OwnProfile,
} from './profile.js';
import { manifestPath, sideBuild, type SideBuild } from './side-build.js';
import { addWorktree, completeWorktree } from './worktree.js';

const PASSED_OVER =
  "dbt could not use the project's `profiles.yml`, so both sides were parsed under a placeholder profile.";

interface Builder {
  dbt: DbtSettings;
  workspace: Workspace;
  caching?: CacheContext;
}

/** Makes the manifests of the checkout and of the base commit at the same time, for each side that has a folder. */
export function buildManifests(
  folders: Partial<Record<Side, string>>,
  dbt: DbtSettings,
  workspace: Workspace,
): Promise<Partial<Record<Side, LocalFile>>> {
  return whileInterruptible((stop) => buildSides(folders, { dbt: { ...dbt, stop }, workspace }));
}

function buildSides(
  folders: Partial<Record<Side, string>>,
  { dbt, workspace }: Builder,
): Promise<Partial<Record<Side, LocalFile>>> {
  return withCleanUp(async (onEnd) => {
    if (folders.head === undefined && folders.base === undefined) return {};
    await installDbt(dbt, workspace);
    // dbt takes a second or two to give its version. The base is checked out and the files are hashed meanwhile.
    const identity = startIdentifying(dbt, workspace, folders.head);
    onEnd(async () => void (await identity));
    const builds = (['head', 'base'] as const).flatMap((side) => {
      const folder = folders[side];
      if (folder === undefined) return [];
      const root = side === 'head' ? workspace.root : checkOutBase(workspace, onEnd);
      if (side === 'base' || workspace.checkout) completeWorktree(workspace, root, folder);
      return [sideBuild(side, root, folder, workspace)];
    });
    // Sides that may install their packages in one place cannot run together.
    const groups = builds.every((build) => installFolder(build)) ? [builds] : builds.map((build) => [build]);
    const caching = identity && (await startCaching(groups, { dbt, workspace }, identity));
    const note = await buildGroups(groups, { dbt, workspace, caching });
    return Object.fromEntries(
      builds.map((build) => [
        build.side,
        { path: manifestPath(build), label: `The manifest built on the ${build.side}`, isExact: true, note },
      ]),
    );
  });
}

function checkOutBase(workspace: Workspace, onEnd: OnEnd): string {
  const { baseCommit } = workspace;
  if (!baseCommit) throw new InputError('The base', 'it is not known', 'Give --base-ref or --base-manifest.');
  return addWorktree(workspace, 'base', baseCommit, onEnd);
}

function startIdentifying(
  dbt: DbtSettings,
  { root, progress }: Workspace,
  folder = '.',
): Promise<DbtIdentity | undefined> | undefined {
  const { cache } = dbt;
  if (!cache) return undefined;
  // If dbt cannot be started, its next run says so.
  if (prepareFolder(cache.folder))
    return (cache.identity ??= identifyDbt(dbt, path.join(root, folder)).catch(() => undefined));
  progress(`Nothing is cached, since ${cache.folder} is not a folder that only this user can write to`);
  return undefined;
}

async function startCaching(
  groups: SideBuild[][],
  { dbt: { cache, command }, workspace: { root, checkout = root, progress } }: Builder,
  identity: Promise<DbtIdentity | undefined>,
): Promise<CacheContext | undefined> {
  groups.forEach(shareLockFile);
  const [program = '', ...words] = commandWords(command);
  const isItself = words.length === 0 && path.parse(program).name === 'dbt';
  const start = namesScript(command, checkout, folderTree(checkout))
    ? 'script'
    : isItself
      ? 'itself'
      : 'launcher';
  const files = new Map(groups.flat().map((build) => [build, readProjectFiles(build, start)]));
  const dbt = await identity;
  return cache && dbt && { settings: cache, dbt, progress, start, files };
}

/** Gives a note if the project's own profile had to be passed over. */
async function buildGroups(groups: SideBuild[][], builder: Builder): Promise<string | undefined> {
  const { dbt, workspace, caching } = builder;
  const { root, checkout = root, scratch, progress } = workspace;
  const builds = groups.flat();
  const [{ folder, cwd }] = builds as [SideBuild];
  const names = builds.map((build) => projectFileIn(build.tree, build.folder)?.profile);
  // Both sides use the checkout's profile, which may be one that git ignores.
  const own = ownProfile(path.join(checkout, folder), names);
  const placeholder = once(async (): Promise<NodeJS.ProcessEnv | undefined> => {
    const adapter = await findAdapter(dbt, own, folderTree(checkout), cwd);
    return adapter === undefined ? undefined : placeholderProfile(adapter, names, scratch);
  });
  const cacheUnder = cached(
    (profile?: NodeJS.ProcessEnv) => caching && new ParseCache(caching, describeProfile(profile, own)),
  );
  const buildAll = async (profile?: NodeJS.ProcessEnv): Promise<DbtError[]> => {
    const parser = { dbt, progress, profile, cache: cacheUnder(profile) };
    const failures: DbtError[] = [];
    for (const group of groups) failures.push(...(await parseSides(group, parser)));
    return failures;
  };

  const target = own && findProductionTarget(own, names, cwd);
  let profile = own ? { ...own.env, ...(target && { DBT_TARGET: target }) } : await placeholder();
  // A placeholder's entry is keyed by the project's own profile too, so it shows that dbt could not use that one.
  const fallback = own && caching && (await placeholder());
  const hasFailed = fallback && builds.every((build) => cacheUnder(fallback)?.hasParsed(build));
  let failures = hasFailed ? [] : await buildAll(profile);
  let note: string | undefined;
  if (own && (hasFailed || failures.some(({ output }) => blamesProfile(output, own)))) {
    profile = await placeholder();
    if (profile) {
      progress('dbt could not use `profiles.yml`. Trying a placeholder profile.');
      note = PASSED_OVER;
    } else if (target) {
      profile = own.env;
      note = `dbt could not use the target \`${target}\`, so both sides were parsed under the profile's usual one.`;
    }
    if (profile) failures = await buildAll(profile);
  }
  if (failures.length > 0) throw await explainFailures(failures, dbt, profile !== undefined);
  return note;
}

function describeProfile(profile: NodeJS.ProcessEnv | undefined, own: OwnProfile | undefined): string {
  const { DBT_PROFILES_DIR: folder, ...choices } = profile ?? {};
  const used = folder && unlessFailing(() => fs.readFileSync(path.join(folder, 'profiles.yml'), 'utf8'));
  return [JSON.stringify(choices), used, own?.text].join('\0');
}
