import { plain } from '../report/escape.js';
import { warehouseNamed } from '../warehouses/find.js';

export const ACTION_PLACEHOLDER = 'your-org/contract-gate@main';

export interface WorkflowChoices {
  /** Absent for a repository with no dbt project. */
  adapter?: string;
  projectDir?: string;
}

/** The README shows this same workflow. */
export function workflowText({ adapter, projectDir }: WorkflowChoices): string {
  const installDbt = `
      - uses: actions/setup-python@v6
        with: { python-version: '3.12' }
      - run: pip install ${warehouseNamed(adapter).pipPackage ?? `dbt-${adapter ?? ''}`}`;
  const folder = projectDir && projectDir !== '.' ? `, project-dir: ${JSON.stringify(projectDir)}` : '';
  return `name: Contract Gate
on:
  pull_request: { types: [opened, synchronize, reopened, edited, ready_for_review] }
  pull_request_review: { types: [submitted, edited, dismissed] }
  issue_comment: { types: [created, edited, deleted] }
  merge_group:

jobs:
  analyze: # runs the pull request's code, so its token can only read
    if: github.event_name == 'merge_group' || (github.event_name == 'pull_request' && (github.event.action != 'edited' || github.event.changes.base))
    runs-on: ubuntu-latest
    permissions: { contents: read }
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }${adapter ? installDbt : ''}
      - uses: ${ACTION_PLACEHOLDER}
        with: { mode: analyze${folder} }

  gate: # comments and sets the status, with no checkout and no dbt
    needs: analyze
    if: \${{ !cancelled() && (github.event_name != 'issue_comment' || github.event.issue.pull_request) }}
    runs-on: ubuntu-latest
    permissions: { actions: read, contents: read, pull-requests: write, statuses: write }
    concurrency: contract-gate-\${{ github.event.pull_request.number || github.event.issue.number || github.sha }}
    steps:
      - uses: ${ACTION_PLACEHOLDER}
        with: { mode: gate }
`;
}

export function configText(teams: string[], unmappedOwners: string[]): string {
  const quoted = (name: string): string => JSON.stringify(plain(name));
  const teamLines = teams.map((team) => `  ${quoted(team)}: []`);
  const aliasLines = unmappedOwners.map((name) => `  # ${quoted(name)}: "@login-or-org/team"`);
  return [
    '# Every setting is optional, and takes effect once it is merged.',
    '',
    '# Models with no contract are judged from their SQL. A change holds the merge only if it leaves a reader broken.',
    'inferred: breaking',
    '',
    '# The workflow\'s token cannot read teams. List each one\'s members, as in ["@login"], or give an org-token.',
    'teams:',
    ...teamLines,
    '',
    '# Owners in dbt files that are no GitHub user or team. Until they are mapped, CODEOWNERS decides.',
    'aliases:',
    ...aliasLines,
    '',
  ].join('\n');
}
