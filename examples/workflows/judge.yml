name: Judge
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, closed, labeled, unlabeled]
  issue_comment:
  merge_group:
  # The sweep judges what no event brought: runs that wait for approval, finished checks and reviews.
  schedule:
    - cron: "17 * * * *"
permissions: {}
# Sweeps, and pushes to one pull request, run one at a time. Only the latest waits.
concurrency: >-
  ${{ github.workflow }}-${{ github.event.schedule ||
  github.event.action == 'synchronize' && github.event.number || github.run_id }}
jobs:
  judge:
    # A fork's own run could not post. A comment counts if it is a command, or a box of the verdict was ticked.
    if: >-
      (!github.event.pull_request || github.event.pull_request.head.repo.id == github.event.repository.id) &&
      (!github.event.label || startsWith(github.event.label.name, 'judge:')) &&
      (!github.event.comment || contains(github.event.comment.body, '[x] <!-- agent-pr-judge') ||
      !startsWith(github.event.comment.body, '<!-- agent-pr-judge') &&
      (contains(github.event.comment.body, '/judge') || contains(github.event.changes.body.from, '/judge')))
    runs-on: ubuntu-latest
    permissions: { actions: read, checks: read, contents: read, issues: write, pull-requests: write, statuses: write }
    steps:
      - if: github.event_name != 'pull_request'
        uses: actions/cache/restore@v5
        with:
          path: judge-cache
          key: judge-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: judge-
      - id: judge
        uses: OWNER/agent-pr-judge@v1
        with:
          min-score: 70
          cache-dir: judge-cache
      - if: always() && github.event_name != 'pull_request' && steps.judge.outputs.verdict != ''
        uses: actions/cache/save@v5
        with:
          path: judge-cache
          key: judge-${{ github.run_id }}-${{ github.run_attempt }}
