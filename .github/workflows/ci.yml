name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # Inside its namespace root has no special rights, and the checkout lies in the runner's private home.
      - name: Let bubblewrap reach the checkout
        run: chmod o+rx "$HOME"
      - name: Get micromamba
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download --repo mamba-org/micromamba-releases --pattern micromamba-linux-64 --dir "$RUNNER_TEMP"
          sudo install "$RUNNER_TEMP/micromamba-linux-64" /usr/local/bin/micromamba
      - name: Run the checks
        run: sudo env "PATH=$PATH" .ci/run
