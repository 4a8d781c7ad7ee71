name: Judge
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, closed]
  pull_request_review:
  issue_comment:
  merge_group:
permissions: {}
jobs:
  judge:
    if: >-
      github.event_name != 'issue_comment' || contains(github.event.comment.body, '/judge') ||
      contains(github.event.changes.body.from, '/judge')
    runs-on: ubuntu-latest
    permissions: { contents: read, issues: write, pull-requests: write, statuses: write }
    steps:
      - uses: OWNER/agent-pr-judge@v1
        with:
          min-score: 70
