# The form for forks and for a required check; it needs the workflow "Wake the judge" beside it.
# Put the settings, `min-score` among them, in .github/agent-pr-judge.yml, so that all three jobs share them.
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
  workflow_dispatch:
    inputs:
      issue:
        description: An issue or a pull request
        required: true
permissions: {}
# Sweeps, and runs for one pull request, go one at a time. Only the latest waits.
concurrency: >-
  ${{ github.workflow }}-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.schedule ||
  github.event.workflow_run.conclusion == 'success' && github.event.workflow_run.head_branch || github.run_id }}
jobs:
  discover:
    # A comment counts if it is a command, or a box of the verdict was ticked.
    if: >-
      github.event.workflow_run.conclusion != 'skipped' &&
      (!github.event.comment || contains(github.event.comment.body, '[x] <!-- agent-pr-judge') ||
      !startsWith(github.event.comment.body, '<!-- agent-pr-judge') &&
      (contains(github.event.comment.body, '/judge') || contains(github.event.changes.body.from, '/judge')))
    runs-on: ubuntu-latest
    permissions: { actions: read, checks: read, contents: read, issues: read, pull-requests: read, statuses: write }
    outputs:
      matrix: ${{ steps.judge.outputs.matrix }}
      plan: ${{ steps.judge.outputs.plan }}
    steps:
      - id: judge
        uses: OWNER/agent-pr-judge@v1
        with:
          mode: discover
        env:
          JUDGE_LLM_KEY: ${{ secrets.JUDGE_LLM_KEY }} # zizmor: ignore[secrets-outside-env] optional; for `llm-model`

  # The only job that runs candidates' code. Its token cannot write, and it has no key for a model.
  evaluate:
    needs: discover
    if: needs.discover.outputs.matrix != '[]'
    runs-on: ubuntu-latest
    permissions: { contents: read, issues: read, pull-requests: read }
    steps:
      - uses: actions/cache@v5
        with:
          path: judge-cache
          key: judge-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: judge-
      - uses: OWNER/agent-pr-judge@v1
        with:
          mode: evaluate
          plan: ${{ needs.discover.outputs.plan }}
          cache-dir: judge-cache
        env:
          JUDGE_CACHE_KEY: ${{ secrets.JUDGE_CACHE_KEY }} # zizmor: ignore[secrets-outside-env] optional; see SECURITY.md
      - uses: actions/upload-artifact@v6
        with:
          name: judge-evidence
          path: agent-pr-judge-output/*.shard
          overwrite: true
          retention-days: 1

  # It runs after a failure too, to turn `pending` into `error`.
  publish:
    needs: [discover, evaluate]
    if: always() && needs.discover.result != 'skipped'
    runs-on: ubuntu-latest
    permissions: { actions: read, checks: read, contents: read, issues: write, pull-requests: write, statuses: write }
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: judge-evidence
          path: agent-pr-judge-output
      - if: always()
        uses: OWNER/agent-pr-judge@v1
        with:
          mode: publish
          plan: ${{ needs.discover.outputs.plan }}
        env:
          JUDGE_LLM_KEY: ${{ secrets.JUDGE_LLM_KEY }} # zizmor: ignore[secrets-outside-env] optional; as above
