import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '../config/config.js';
import { CONFIG_FILE, configFiles } from '../config/settings.js';
import {
  ADAPTERS,
  declaredAdapter,
  listProjectFolders,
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
import { formatNumber, listFirst } from '../report/words.js';
import { findUnlisted } from '../schemas/files/find.js';
import { InputError } from '../support/error.js';
import { tryGit } from '../support/git.js';
import { misspelt } from '../support/suggest.js';
import { auditProject } from './audit.js';
import { readToday, type Command, type Flags } from './command.js';
import { planGates, type Gate } from './plan-gates.js';
import { hasManifest, projectFolder, withProject } from './project.js';
import { openRepository, type Repository } from './repository.js';
import {
  ACTION_PLACEHOLDER,
  configText,
  forksAnalyzeText,
  forksGateText,
  pipPackage,
  statusWorkflowFile,
  workflowFile,
  workflowText,
  type WorkflowChoices,
} from './templates.js';

/** A gate, with what could be found out about its project. */
interface FoundGate extends Gate {
  adapter?: string;
  coverage?: Coverage;
}

export const init: Command = {
  name: 'init',
  summary: 'Write a workflow for each dbt project, and a config, overwriting nothing',
  operands: [],
  flags: ['root', 'project-dir', 'adapter', 'manifest', 'forks'],
  examples: ['init', 'init --forks', 'init --project-dir transform --adapter snowflake'],

  async run(flags) {
    const repository = openRepository(flags);
    const { root, head, settings } = repository;
    const plan = planGates(repository);
    const gates: FoundGate[] = [];
    for (const gate of plan.gates) gates.push(await inspect(gate, flags, repository));
    const oldConfig = configFiles().find((file) => head.read(file) !== undefined);
    const teams = uniqueHandles(
      gates.flatMap(
        ({ coverage }) => coverage?.teamsWithoutRoster ?? settings.codeowners.owners.filter(isTeam),
      ),
    );
    const unmapped = [...new Set(gates.flatMap(({ coverage }) => coverage?.unmappedOwners ?? []))];
    const contracts = findUnlisted(head, settings.config.contracts).filter(
      (file) => !SAMPLE_PROJECT.test(path.posix.dirname(file)),
    );

    const folders = gates.flatMap(({ folder }) => folder ?? []);
    // The gate finds a repository's only project by itself, but a written folder outlives the adding of a second.
    const givenFolder = ({ folder }: Gate): string | undefined =>
      folder === '.' && folders.length === 1 && repository.projectDir === undefined ? undefined : folder;
    const workflows = gates.flatMap((gate) =>
      workflowFiles(flags, repository, { ...gate, projectDir: givenFolder(gate) }),
    );
    const branch = defaultBranch(root);
    const names = [...new Set(gates.map(({ name }) => name))];
    const lines = [
      ...gates.map(({ folder, adapter = '' }) =>
        folder
          ? `Found a dbt project in ${folder}, on ${adapter}.`
          : 'Found no dbt project, so only contract files will be judged.',
      ),
      ...(plan.others.length > 0
        ? [
            `Wrote no gate for ${nameFiles(plan.others)}. If one is no sample or local package, and has no gate, give it as --project-dir.`,
          ]
        : []),
      ...[...new Map(workflows)].map(([file, text]) => create(root, file, text)),
      create(root, oldConfig ?? CONFIG_FILE, configText(teams, unmapped, contracts)),
      ...(contracts.length > 0 && !oldConfig
        ? [`Listed under \`contracts\` in it: ${nameFiles(contracts)}.`]
        : []),
      ...(folders.length > 0 ? ['', ...whatIsJudged(settings.config.inferred, gates)] : []),
      '',
      'To see what your branch would break, and who would be asked:',
      ...firstCheck(branch, flags, gates),
      '',
      'Left to do:',
      ...leftToDo(branch, {
        teams,
        unmapped,
        unlisted: oldConfig ? contracts : [],
        sqlFolders: folders.length > 0 ? unlistedSqlFolders(repository, folders) : [],
        needsManifest: gates.some(({ folder, coverage }) => folder !== undefined && !coverage),
        names,
        hasSeveralProjects: folders.length > 1,
      }),
      ...(flags.forks || names.some((name) => head.read(statusWorkflowFile(name)) !== undefined)
        ? []
        : [
            '',
            'Does this repository take pull requests from forks, or is it on Enterprise Server? Then a gate needs two workflows:',
            `delete ${names.map(workflowFile).join(', ')}, and run this command again with --forks.`,
          ]),
      '',
      'To see what it would have said of your last 50 merges:',
      ...writeCommands(`replay --ref ${branch}`, flags, gates),
    ];
    process.stdout.write(`${lines.map(plain).join('\n')}\n`);
    return 0;
  },
};

async function inspect(gate: Gate, flags: Flags, whole: Repository): Promise<FoundGate> {
  const repository = { ...whole, projectDir: gate.folder };
  // One manifest is of one project.
  const own =
    flags.manifest === undefined || projectFolder(whole) === gate.folder
      ? flags
      : { ...flags, manifest: undefined };
  const project = hasManifest(own, repository)
    ? await withProject(own, repository, (run) => run.project)
    : undefined;
  return {
    ...gate,
    adapter: gate.folder && chooseAdapter(flags, repository, gate.folder, project),
    coverage: project && auditProject(project, repository.settings, readToday(flags)),
  };
}

function workflowFiles(flags: Flags, { head }: Repository, choices: WorkflowChoices): [string, string][] {
  const file = workflowFile(choices.name);
  if (!flags.forks) return [[file, workflowText(choices)]];
  if (head.read(file)?.includes('issue_comment')) {
    throw new InputError(
      file,
      'it is the single workflow, which the two for forks replace',
      'Delete it, and run this command again.',
    );
  }
  return [
    [file, forksAnalyzeText(choices)],
    [statusWorkflowFile(choices.name), forksGateText(choices)],
  ];
}

function chooseAdapter(flags: Flags, { head }: Repository, folder: string, project?: DbtProject): string {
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

function whatIsJudged(inferred: Config['inferred'], gates: FoundGate[]): string[] {
  const total = (count: (coverage: Coverage) => number): string => {
    const amounts = gates.flatMap(({ coverage }) => (coverage ? count(coverage) : []));
    return amounts.length < gates.length ? '' : ` (${formatNumber(amounts.reduce((a, b) => a + b))})`;
  };
  return [
    `Models with a contract${total((each) => each.contractedModels)} are judged by it.`,
    `Models with none${total((each) => each.models - each.contractedModels)} are ${INFERRED_EFFECTS[inferred]}.`,
  ];
}

/** The top folders whose SQL files neither dbt nor the gate reads. */
function unlistedSqlFolders({ head, settings }: Repository, folders: string[]): string[] {
  const read = folders.map((folder) => ({ folder, inputs: findInputs(head, folder) }));
  const [entryFor, projects] = [entryFinder(settings.config), listProjectFolders(head)];
  const isUnread = (file: string): boolean =>
    !read.some(({ folder, inputs }) => (inputs ? isInput(file, inputs) : isWithin(file, folder))) &&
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

function firstCheck(branch: string, flags: Flags, gates: FoundGate[]): string[] {
  const packages = [...new Set(gates.flatMap(({ adapter }) => (adapter ? pipPackage(adapter) : [])))];
  return [
    ...(packages.length > 0
      ? [`  pip install ${packages.join(' ')}   # unless you have dbt Core already`]
      : []),
    ...writeCommands(`check --base-ref ${branch}`, flags, gates),
  ];
}

/** One for each gate. */
function writeCommands(command: string, flags: Flags, gates: FoundGate[]): string[] {
  const option = (flag: string, folder?: string): string[] =>
    folder === undefined ? [] : [flag, /^[\w./-]+$/.test(folder) ? folder : `"${folder}"`];
  return gates.map(({ folder }) => {
    const isOnly = gates.length === 1 && folder === '.';
    const places = [
      ...option('--root', flags.root),
      ...option('--project-dir', isOnly ? flags['project-dir'] : folder),
    ];
    return `  ${['contract-gate', command, ...places].join(' ')}`;
  });
}

function leftToDo(
  branch: string,
  found: {
    teams: string[];
    unmapped: string[];
    unlisted: string[];
    sqlFolders: string[];
    needsManifest: boolean;
    names: string[];
    hasSeveralProjects: boolean;
  },
): string[] {
  const steps = [
    `In each workflow, replace ${ACTION_PLACEHOLDER} with the repository that holds this action.`,
    'If that repository is private, share it: in its Settings, under Actions, General, Access.',
    found.needsManifest &&
      `Run \`dbt parse\`, then \`contract-gate audit${found.hasSeveralProjects ? ' --project-dir FOLDER' : ''}\`, to find the owners that dbt files name.`,
    found.teams.length > 0 && `In the config, list the members of ${found.teams.join(', ')} under \`teams\`.`,
    found.unmapped.length > 0 && `In the config, map ${found.unmapped.length} owner names under \`aliases\`.`,
    found.unlisted.length > 0 &&
      `In the config, list these files under \`contracts\`: ${nameFiles(found.unlisted)}.`,
    found.sqlFolders.length > 0 &&
      `There are SQL files outside dbt, in ${nameFiles(found.sqlFolders)}. If they read your models, list them in the config, as in \`consumers: [{ files: ${JSON.stringify(found.sqlFolders[0])} }]\`.`,
    found.hasSeveralProjects &&
      'If a project is read by others, give their manifests to its analyze step as `consumer-manifest`.',
    'Merge these files. The gate then comments and sets a status, which holds nothing until you require it.',
    `Update the open pull requests, and require ${found.names.length > 1 ? 'the statuses' : 'the status'} ${found.names.map((name) => `"${name}: ${branch}"`).join(', ')}.`,
  ];
  return steps.filter((step) => step !== false).map((step, index) => `  ${index + 1}. ${step}`);
}
