# Judges the solutions in a problem folder. The verdict goes to the step summary and the outputs.
name: Judge solutions
on:
  push:
    paths: ["problems/two-sum/**"]
permissions:
  contents: read
jobs:
  judge:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/agent-pr-judge@v1
        with:
          problem: problems/two-sum
