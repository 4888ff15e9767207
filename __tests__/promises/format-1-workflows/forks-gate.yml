# The other half of forks-analyze.yml. It runs from the default branch, and never runs the pull request's code.
name: Contract Gate status
on:
  workflow_run: { workflows: [Contract Gate], types: [completed] }
  issue_comment: { types: [created, edited, deleted] }

jobs:
  gate:
    if: github.event_name == 'workflow_run' || github.event.issue.pull_request
    runs-on: ubuntu-latest
    permissions: { actions: read, contents: read, pull-requests: write, statuses: write }
    concurrency: contract-gate-${{ github.event.issue.number || github.event.workflow_run.pull_requests[0].number || github.event.workflow_run.head_sha }}
    steps:
      - uses: your-org/contract-gate@main
        with: { mode: gate, analyze-workflow: forks-analyze.yml }
