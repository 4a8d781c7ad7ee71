# One runner for each candidate; it needs wake.yml beside it. Other settings go in .github/agent-pr-judge.yml.
name: Judge
on: # zizmor: ignore[dangerous-triggers] nothing is checked out, and nothing of the waking run is read
  workflow_run:
    workflows: [Wake the judge]
    types: [completed]
  issue_comment:
  merge_group:
  # The sweep judges what no event brought: runs that wait for approval, finished checks and reviews.
  schedule:
    - cron: "17 * * * *"
permissions: {}
# Sweeps, and runs for one pull request, go one at a time. Only the latest waits.
concurrency: >-
  ${{ github.workflow }}-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.schedule ||
  github.event.workflow_run.conclusion == 'success' && github.event.workflow_run.head_branch || github.run_id }}
jobs:
  judge:
    # A comment counts if it is a command, or a box of the verdict was ticked.
    if: >-
      github.event.workflow_run.conclusion != 'skipped' &&
      (!github.event.comment || contains(github.event.comment.body, '[x] <!-- agent-pr-judge') ||
      !startsWith(github.event.comment.body, '<!-- agent-pr-judge') &&
      (contains(github.event.comment.body, '/judge') || contains(github.event.changes.body.from, '/judge')))
    permissions: { actions: read, checks: read, contents: read, issues: write, pull-requests: write, statuses: write }
    uses: OWNER/agent-pr-judge/.github/workflows/matrix.yml@v1
    with:
      min-score: "70"
