import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '../config/config.js';
import { CONFIG_FILE, configFiles } from '../config/settings.js';
import {
  ADAPTERS,
  declaredAdapter,
  hasProject,
  listProjectFolders,
  noProjectIn,
  profileAdapter,
  PROJECT_FILE,
} from '../dbt/build/find-project.js';
import { findInputs, isInput, isWithin } from '../dbt/build/inputs.js';
import type { DbtProject } from '../dbt/project.js';
import { entryFinder, mayBeConsumer } from '../engine/consumer-files.js';
import { SAMPLE_PROJECT } from '../engine/dbt-plan.js';
import type { Coverage } from '../owners/coverage.js';
import { isTeam, uniqueHandles } from '../owners/handle.js';
import { INFERRED_EFFECTS } from '../report/coverage.js';
import { plain } from '../report/escape.js';
import { listFirst } from '../report/words.js';
import { findUnlisted } from '../schemas/files/find.js';
import { InputError } from '../support/error.js';
import { tryGit } from '../support/git.js';
import { misspelt } from '../support/suggest.js';
import { auditProject } from './audit.js';
import { readToday, type Command, type Flags } from './command.js';
import { hasManifest, loadProject, projectFolder } from './project.js';
import { openRepository, type Repository } from './repository.js';
import {
  ACTION_PLACEHOLDER,
  configText,
  forksAnalyzeText,
  forksGateText,
  pipPackage,
  STATUS_WORKFLOW_FILE,
  WORKFLOW_FILE,
  workflowText,
  type WorkflowChoices,
} from './templates.js';
import { withWorkspace } from './workspace.js';

const FORKS_OFFER = [
  'Does this repository take pull requests from forks, or is it on Enterprise Server? Then it needs two workflows:',
  `delete ${WORKFLOW_FILE}, and run this command again with --forks.`,
];

export const init: Command = {
  name: 'init',
  summary: 'Write the workflow and a config for this repository, overwriting nothing',
  operands: [],
  flags: ['root', 'project-dir', 'adapter', 'manifest', 'forks'],
  examples: ['init', 'init --forks', 'init --project-dir transform --adapter snowflake'],

  async run(flags) {
    const repository = openRepository(flags);
    const { root, head, settings } = repository;
    const projectDir = projectFolder(repository);
    if (projectDir !== undefined && !hasProject(head, projectDir)) {
      throw noProjectIn(projectDir);
    }
    const project = hasManifest(flags, repository)
      ? await withWorkspace(repository, (...workspace) => loadProject(flags, repository, ...workspace))
      : undefined;
    const adapter = projectDir && adapterOf(flags, repository, projectDir, project);
    const oldConfig = configFiles().find((file) => head.read(file) !== undefined);
    const inferred = oldConfig ? settings.config.inferred : 'breaking';
    const coverage =
      project &&
      auditProject(project, { ...settings, config: { ...settings.config, inferred } }, readToday(flags));
    const teams = coverage?.teamsWithoutRoster ?? uniqueHandles(settings.codeowners.owners.filter(isTeam));
    const unmapped = coverage?.unmappedOwners ?? [];
    const contracts = findUnlisted(head, settings.config.contracts).filter(
      (file) => !SAMPLE_PROJECT.test(path.posix.dirname(file)),
    );

    // A new gate starts as advice, until its teams are listed and open pull requests have a status.
    const workflows = workflowFiles(flags, repository, { adapter, projectDir, isAdvisory: true });
    const branch = defaultBranch(root);
    const lines = [
      projectDir
        ? `Found a dbt project in ${projectDir}, on ${adapter ?? ''}.`
        : 'Found no dbt project, so only contract files will be judged.',
      ...workflows.map(([file, text]) => create(root, file, text)),
      create(root, oldConfig ?? CONFIG_FILE, configText(teams, unmapped, contracts)),
      ...(contracts.length > 0 && !oldConfig
        ? [`Listed under \`contracts\` in it: ${nameFiles(contracts)}.`]
        : []),
      ...(projectDir ? ['', ...whatIsJudged(inferred, coverage)] : []),
      '',
      'To see what your branch would break, and who would be asked:',
      ...firstCheck(branch, flags, adapter),
      '',
      'Left to do:',
      ...leftToDo(branch, {
        teams,
        unmapped,
        unlisted: oldConfig ? contracts : [],
        sqlFolders: projectDir === undefined ? [] : unlistedSqlFolders(repository, projectDir),
        needsManifest: projectDir !== undefined && !project,
      }),
      ...(flags.forks || head.read(STATUS_WORKFLOW_FILE) !== undefined ? [] : ['', ...FORKS_OFFER]),
    ];
    process.stdout.write(`${lines.map(plain).join('\n')}\n`);
    return 0;
  },
};

function workflowFiles(flags: Flags, { head }: Repository, choices: WorkflowChoices): [string, string][] {
  if (!flags.forks) return [[WORKFLOW_FILE, workflowText(choices)]];
  if (head.read(WORKFLOW_FILE)?.includes('issue_comment')) {
    throw new InputError(
      WORKFLOW_FILE,
      'it is the single workflow, which the two for forks replace',
      'Delete it, and run this command again.',
    );
  }
  return [
    [WORKFLOW_FILE, forksAnalyzeText(choices)],
    [STATUS_WORKFLOW_FILE, forksGateText(choices)],
  ];
}

function adapterOf(flags: Flags, { head }: Repository, folder: string, project?: DbtProject): string {
  const adapter =
    flags.adapter ??
    project?.warehouse ??
    profileAdapter(head.read(path.posix.join(folder, 'profiles.yml'))) ??
    declaredAdapter(head);
  const meant = flags.adapter && misspelt(flags.adapter.toLowerCase(), ADAPTERS);
  if (meant)
    throw new InputError('--adapter', `"${flags.adapter ?? ''}" is not known`, `Did you mean ${meant}?`);
  if (adapter && /^[\w-]+$/.test(adapter)) return adapter.toLowerCase();
  throw new InputError(
    `${folder}/${PROJECT_FILE}`,
    "its warehouse could not be told from a manifest, a profile or the repository's requirements",
    'Give it, as in `contract-gate init --adapter snowflake`.',
  );
}

function whatIsJudged(inferred: Config['inferred'], coverage?: Coverage): string[] {
  const [declared, others] = coverage
    ? [coverage.contractedModels, coverage.models - coverage.contractedModels].map(
        (amount) => ` (${amount.toLocaleString('en-US')})`,
      )
    : [];
  return [
    `Models with a contract${declared ?? ''} are judged by it.`,
    `Models with none${others ?? ''} are ${INFERRED_EFFECTS[inferred]}.`,
  ];
}

/** The top folders whose SQL files neither dbt nor the gate reads. */
function unlistedSqlFolders({ head, settings }: Repository, projectDir: string): string[] {
  const inputs = findInputs(head, projectDir);
  const [entryFor, projects] = [entryFinder(settings.config), listProjectFolders(head)];
  const isUnread = (file: string): boolean =>
    !(inputs ? isInput(file, inputs) : isWithin(file, projectDir)) &&
    !projects.some((folder) => isWithin(file, folder)) &&
    !entryFor(file);
  const files = head
    .list()
    .filter((file) => /\/.*\.sql$/i.test(file) && mayBeConsumer(file, true) && isUnread(file));
  return [...new Set(files.map((file) => file.slice(0, file.indexOf('/'))))].sort();
}

function nameFiles(files: string[]): string {
  return listFirst(files, 5, String).join(', ');
}

function create(root: string, file: string, text: string): string {
  const target = path.join(root, file);
  if (fs.existsSync(target)) return `Kept ${file}, which was there already.`;
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.writeFileSync(target, text, { flag: 'wx' });
  return `Wrote ${file}.`;
}

function defaultBranch(root: string): string {
  const remote = tryGit(root, ['symbolic-ref', '--short', 'refs/remotes/origin/HEAD'])?.replace(
    'origin/',
    '',
  );
  const exists = (name: string): boolean =>
    [name, `origin/${name}`].some((ref) => tryGit(root, ['rev-parse', '--verify', '--quiet', ref]));
  return (
    remote ?? ['main', 'master'].find(exists) ?? tryGit(root, ['symbolic-ref', '--short', 'HEAD']) ?? 'main'
  );
}

function firstCheck(branch: string, flags: Flags, adapter?: string): string[] {
  const places = (['root', 'project-dir'] as const).flatMap((flag) => {
    const folder = flags[flag];
    return folder === undefined ? [] : [`--${flag}`, /^[\w./-]+$/.test(folder) ? folder : `"${folder}"`];
  });
  return [
    ...(adapter ? [`  pip install ${pipPackage(adapter)}   # unless you have dbt Core already`] : []),
    `  ${['contract-gate check --base-ref', branch, ...places].join(' ')}`,
  ];
}

function leftToDo(
  branch: string,
  found: {
    teams: string[];
    unmapped: string[];
    unlisted: string[];
    sqlFolders: string[];
    needsManifest: boolean;
  },
): string[] {
  const steps = [
    `In the workflow, replace ${ACTION_PLACEHOLDER} with the repository that holds this action.`,
    'If that repository is private, share it: in its Settings, under Actions, General, Access.',
    found.needsManifest &&
      'Run `dbt parse`, then `contract-gate audit`, to find the owners that dbt files name.',
    found.teams.length > 0 && `In the config, list the members of ${found.teams.join(', ')} under \`teams\`.`,
    found.unmapped.length > 0 && `In the config, map ${found.unmapped.length} owner names under \`aliases\`.`,
    found.unlisted.length > 0 &&
      `In the config, list these files under \`contracts\`: ${nameFiles(found.unlisted)}.`,
    found.sqlFolders.length > 0 &&
      `There are SQL files outside dbt, in ${nameFiles(found.sqlFolders)}. If they read your models, list them in the config, as in \`consumers: [{ files: ${JSON.stringify(found.sqlFolders[0])} }]\`.`,
    'Merge these files. At first the gate only comments, because the workflow says `enforce: false`.',
    `When its comments look right, remove \`enforce: false\`, update the open pull requests, and require the status "contract-gate: ${branch}".`,
  ];
  return steps.filter((step) => step !== false).map((step, index) => `  ${index + 1}. ${step}`);
}
