# The base comes from an artifact that main's own runs upload, which saves parsing it on every push.
# Teams are read with a GitHub App (organization permission Members: read), so the config needs no roster.
name: Contract Gate
on:
  pull_request: { types: [opened, synchronize, reopened, edited, ready_for_review] }
  pull_request_review: { types: [submitted, edited, dismissed] }
  issue_comment: { types: [created, edited, deleted] }
  merge_group:
  push: { branches: [main] }

jobs:
  manifest:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions: { contents: read }
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: { python-version: '3.12' }
      - run: pip install dbt-snowflake
      - run: dbt deps && dbt parse # needs a profiles.yml in the project; made-up credentials will do
      - uses: actions/upload-artifact@v7
        with: { name: dbt-manifest, path: target/manifest.json }

  analyze: # runs the pull request's code, so its token can only read
    if: github.event_name == 'merge_group' || (github.event_name == 'pull_request' && (github.event.action != 'edited' || github.event.changes.base))
    runs-on: ubuntu-latest
    permissions: { actions: read, contents: read }
    steps:
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      - uses: actions/setup-python@v7
        with: { python-version: '3.12' }
      - uses: your-org/contract-gate@main
        with:
          mode: analyze
          install-command: pip install dbt-snowflake # runs only when dbt is needed
          base-manifest: artifact:dbt-manifest

  gate: # comments and sets the status, with no checkout and no dbt
    needs: analyze
    if: ${{ !cancelled() && github.event_name != 'push' && (github.event_name != 'issue_comment' || (github.event.issue.pull_request && (github.event.comment.user.type != 'Bot' || github.event.sender.type != 'Bot'))) }}
    runs-on: ubuntu-latest
    permissions: { actions: read, contents: read, pull-requests: write, statuses: write }
    concurrency: contract-gate-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}
    steps:
      - uses: actions/create-github-app-token@v3.1.1
        id: app
        continue-on-error: true # Dependabot's runs have no secrets
        with:
          client-id: ${{ vars.TEAM_READER_CLIENT_ID }}
          private-key: ${{ secrets.TEAM_READER_PRIVATE_KEY }}
          owner: ${{ github.repository_owner }}
          permission-members: read
      - uses: your-org/contract-gate@main
        with:
          mode: gate
          org-token: ${{ steps.app.outputs.token }}
