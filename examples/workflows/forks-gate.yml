# The second workflow for forks. Its place is .github/workflows/contract-gate-status.yml.
# It runs from the default branch, and never runs the pull request's code.
name: Contract Gate status
on:
  workflow_run: { workflows: [Contract Gate], types: [completed] }
  issue_comment: { types: [created, edited, deleted] }

jobs:
  gate:
    if: github.event_name == 'workflow_run' || (github.event.issue.pull_request && (github.event.comment.user.type != 'Bot' || github.event.sender.type != 'Bot'))
    runs-on: ubuntu-latest
    permissions: { actions: read, contents: read, pull-requests: write, statuses: write }
    concurrency: ${{ github.event.workflow_run.display_title || format('Contract Gate for {0}', github.event.issue.number) }}
    steps:
      - uses: your-org/contract-gate@main
        with: { mode: gate, analyze-workflow: contract-gate.yml }
