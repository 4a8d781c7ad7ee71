# Started by hand: judges a small contest in a scratch repository with this very commit. See CONTRIBUTING.md.
name: Self-test
on:
  workflow_dispatch:
    inputs:
      repository:
        description: The scratch repository, as OWNER/NAME
        required: true
permissions: {}
concurrency: self-test
jobs:
  self-test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: self-test
    permissions: { contents: read }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Install the judge
        run: python3 -m venv .venv && .venv/bin/pip install -c requirements/runtime.txt .
      - name: Open a contest, check its verdict and clean up
        env:
          # What the workflow's own token opens starts no run.
          GH_TOKEN: ${{ secrets.SELF_TEST_TOKEN }}
          SCRATCH: ${{ inputs.repository }}
        run: exec .venv/bin/python .ci/self_test.py "$SCRATCH" "$GITHUB_REPOSITORY@$GITHUB_SHA"
