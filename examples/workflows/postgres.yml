# Every test run gets a PostgreSQL server of its own on localhost, which no rival can reach.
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
        env:
          DATABASE_URL: postgresql://postgres:throwaway@localhost/postgres
        with:
          setup: pip install -e '.[test]'
          test: pytest
          env: DATABASE_URL
          services: |
            postgres:
              image: postgres:17
              env:
                POSTGRES_PASSWORD: throwaway
              # Over TCP: while the image prepares its data, a temporary server answers on the socket.
              ready: pg_isready --host localhost
