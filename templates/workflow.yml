name: Judge
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, closed, labeled, unlabeled]
  pull_request_review:
  issue_comment:
  merge_group:
permissions: {}
# Pushes to one pull request run one at a time, and only the latest waits.
concurrency: ${{ github.workflow }}-${{ github.event.action == 'synchronize' && github.event.number || github.run_id }}
jobs:
  judge:
    if: >-
      (!github.event.label || startsWith(github.event.label.name, 'judge:')) &&
      (github.event_name != 'issue_comment' || contains(github.event.comment.body, '/judge') ||
      contains(github.event.changes.body.from, '/judge'))
    runs-on: ubuntu-latest
    permissions: { contents: read, issues: write, pull-requests: write, statuses: write }
    steps:
      - uses: OWNER/agent-pr-judge@v1
        with:
          min-score: 70
