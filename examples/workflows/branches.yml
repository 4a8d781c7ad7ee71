# For agents that push a branch and open no pull request. The verdict goes on the issue.
name: Judge branches
on:
  push:
    branches: ["claude/issue-*", "openhands-fix-issue-*", "agents/**"]
  workflow_dispatch:
    inputs:
      issue:
        description: An issue or a pull request
        required: true
permissions: {}
concurrency: ${{ github.workflow }}-${{ github.event_name == 'push' && github.ref || github.run_id }}
jobs:
  judge:
    runs-on: ubuntu-latest
    permissions: { actions: read, checks: read, contents: read, issues: write, pull-requests: write, statuses: write }
    steps:
      - id: judge
        uses: OWNER/agent-pr-judge@v1
        with:
          branch-patterns: agents/{issue}-*
      - if: steps.judge.outputs.verdict != ''
        uses: actions/upload-artifact@v6
        with:
          name: verdict
          path: ${{ steps.judge.outputs.verdict }}
