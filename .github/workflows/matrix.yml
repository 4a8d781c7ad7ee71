# A reusable workflow: one runner for each candidate. See examples/workflows/matrix.yml.
# `$/.` is this repository's Action at this commit. A release spells it out, for Enterprise Server.
name: Judge on a matrix
on:
  workflow_call:
    inputs:
      issue:
        description: An issue or a pull request; by default the event's.
        type: string
      candidates:
        description: More pull requests and branches.
        type: string
      min-score:
        description: The least composite that passes the gate.
        type: string
      registry:
        description: The registry that the credentials are for; by default Docker Hub.
        type: string
      registry-username:
        description: For pulling images.
        type: string
    secrets:
      llm-key:
        description: The key for the model that the settings file names.
      registry-password:
        description: For pulling images; see the registry inputs.
    outputs:
      recommended:
        description: The recommended candidate's label.
        value: ${{ jobs.publish.outputs.recommended }}
      best:
        description: The label of the candidate to bet on, even if it needs work first.
        value: ${{ jobs.publish.outputs.best }}
      composite:
        description: The recommended candidate's composite score.
        value: ${{ jobs.publish.outputs.composite }}
      gate:
        description: Whether the gate was passed.
        value: ${{ jobs.publish.outputs.gate }}
# discover and publish take the caller's permissions: asking for one that it lacks would stop the whole run.
jobs:
  discover:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.judge.outputs.matrix }}
      plan: ${{ steps.judge.outputs.plan }}
    steps:
      - id: judge
        uses: $/.
        with:
          mode: discover
          issue: ${{ inputs.issue }}
          candidates: ${{ inputs.candidates }}
          min-score: ${{ inputs.min-score }}
        env:
          JUDGE_LLM_KEY: ${{ secrets.llm-key }} # zizmor: ignore[secrets-outside-env] as below

  # The only job that runs candidates' code. Its token cannot write.
  evaluate:
    needs: discover
    if: needs.discover.outputs.matrix != '[]'
    runs-on: ubuntu-latest
    permissions: { contents: read, issues: read, pull-requests: read }
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.discover.outputs.matrix) }}
    steps:
      - uses: $/.
        with:
          mode: evaluate
          plan: ${{ needs.discover.outputs.plan }}
          shard: ${{ matrix.shard }}
          issue: ${{ inputs.issue }}
          candidates: ${{ inputs.candidates }}
          min-score: ${{ inputs.min-score }}
        env:
          JUDGE_REGISTRY: ${{ inputs.registry }}
          JUDGE_REGISTRY_USERNAME: ${{ inputs.registry-username }}
          JUDGE_REGISTRY_PASSWORD: ${{ secrets.registry-password }} # zizmor: ignore[secrets-outside-env] as below
      - uses: actions/upload-artifact@v6
        with:
          name: judge-evidence-${{ matrix.shard }}
          path: agent-pr-judge-output/*.shard
          overwrite: true
          retention-days: 1

  # It runs after a failure too, to turn `pending` into `error`.
  publish:
    needs: [discover, evaluate]
    if: always()
    runs-on: ubuntu-latest
    outputs:
      recommended: ${{ steps.judge.outputs.recommended }}
      best: ${{ steps.judge.outputs.best }}
      composite: ${{ steps.judge.outputs.composite }}
      gate: ${{ steps.judge.outputs.gate }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: judge-evidence-*
          path: agent-pr-judge-output
      - id: judge
        if: always()
        uses: $/.
        with:
          mode: publish
          plan: ${{ needs.discover.outputs.plan }}
          issue: ${{ inputs.issue }}
          candidates: ${{ inputs.candidates }}
          min-score: ${{ inputs.min-score }}
        env:
          JUDGE_LLM_KEY: ${{ secrets.llm-key }} # zizmor: ignore[secrets-outside-env] the caller chooses its scope
