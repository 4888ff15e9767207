# For pull requests from forks, and for Enterprise Server. Install it with forks-gate.yml, keeping both names.
name: Contract Gate
on:
  pull_request: { types: [opened, synchronize, reopened, edited, ready_for_review] }
  pull_request_review: { types: [submitted, edited, dismissed] }
  merge_group:

jobs:
  review: # does nothing: its end starts the other workflow, whose token can write
    if: github.event_name == 'pull_request_review'
    runs-on: ubuntu-latest
    permissions: {}
    steps:
      - run: 'true'

  analyze: # runs the pull request's code, so its token can only read
    if: github.event_name == 'merge_group' || (github.event_name == 'pull_request' && (github.event.action != 'edited' || github.event.changes.base))
    runs-on: ubuntu-latest
    permissions: { contents: read }
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-python@v6
        with: { python-version: '3.12' }
      - run: pip install dbt-snowflake
      - uses: your-org/contract-gate@main
        with: { mode: analyze }
