# Snowflake with dbt Cloud. The base is production's manifest; the head is parsed here, with no warehouse login.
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
      - uses: actions/setup-python@v7
        with: { python-version: '3.12' }
      - uses: your-org/contract-gate@main
        env:
          # Each env_var() with no default needs a value. For a parse, most can be made up.
          DBT_RAW_DATABASE: raw
          # For private packages, as in packages.yml:
          #   git: https://{{ env_var('DBT_ENV_SECRET_GIT_TOKEN') }}@github.com/your-org/dbt-shared.git
          # The pull request's code can read it, so let it read those repositories and nothing else.
          DBT_ENV_SECRET_GIT_TOKEN: ${{ secrets.DBT_PACKAGES_TOKEN }}
        with:
          mode: analyze
          install-command: pip install dbt-snowflake # runs only when dbt is needed
          # The latest successful run of the production job. Use your account's own host if it has one.
          base-manifest: https://cloud.getdbt.com/api/v2/accounts/${{ vars.DBT_ACCOUNT_ID }}/jobs/${{ vars.DBT_PRODUCTION_JOB_ID }}/artifacts/manifest.json
          # A read-only service token. Add it to Dependabot's secrets too.
          base-manifest-token: ${{ secrets.DBT_CLOUD_TOKEN }}

  gate: # comments and sets the status, with no checkout and no dbt
    needs: analyze
    if: ${{ !cancelled() && (github.event_name != 'issue_comment' || (github.event.issue.pull_request && (github.event.comment.user.type != 'Bot' || github.event.sender.type != 'Bot'))) }}
    runs-on: ubuntu-latest
    permissions: { actions: read, contents: read, pull-requests: write, statuses: write }
    concurrency: contract-gate-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}
    steps:
      - uses: your-org/contract-gate@main
        with: { mode: gate }
