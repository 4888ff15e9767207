# Also asks the owners of the LookML, cubes and SQL files in another repository. See docs/consumers.md.
name: Contract Gate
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
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      - uses: actions/checkout@v7 # after the first checkout, which empties the folder
        with:
          repository: your-org/looker
          path: looker
          token: ${{ secrets.LOOKER_READ_TOKEN }} # Contents: read, on that repository. Leave it out for a public one
          persist-credentials: false
      - uses: actions/setup-python@v7
        with: { python-version: '3.12' }
      - uses: your-org/contract-gate@main
        with:
          mode: analyze
          install-command: pip install dbt-snowflake # runs only when dbt is needed
          consumer-dir: looker

  gate: # comments and sets the status, with no checkout and no dbt
    needs: analyze
    if: ${{ !cancelled() && (github.event_name != 'issue_comment' || (github.event.issue.pull_request && (github.event.comment.user.type != 'Bot' || github.event.sender.type != 'Bot'))) }}
    runs-on: ubuntu-latest
    permissions: { actions: read, contents: read, pull-requests: write, statuses: write }
    concurrency: contract-gate-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}
    steps:
      - uses: your-org/contract-gate@main
        with: { mode: gate }
