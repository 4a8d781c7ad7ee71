name: Agent PR Judge
description: Runs the competing pull requests for an issue, says which to merge and why, and gates the merge.
branding:
  icon: award
  color: purple

inputs:
  github-token:
    description: The token for reading the repository and posting there.
    default: ${{ github.token }}
  issue:
    description: The issue or pull request to judge; by default the event's.
  candidates:
    description: More pull requests and branches, such as 12, 15, fix/parser.
  problem:
    description: A problem folder in the workspace, to judge in place of pull requests.
  mode:
    description: judge does everything; discover, evaluate and publish split it over jobs.
  plan:
    description: "For evaluate and publish: the plan output of discover."
  shard:
    description: "For evaluate: one entry of the matrix output; by default every candidate."
  output-dir:
    description: The folder in the workspace for the verdict's JSON and for shards.

  # The settings. None has a default here, which would beat the settings file; docs/action.md lists them.
  setup:
    description: Shell command that installs dependencies. It has the network.
  test:
    description: Shell command that runs the tests and writes JUnit XML to $JUNIT_XML.
  test-some:
    description: Shell command that runs only the files in $JUDGE_TEST_FILES.
  suite:
    description: Which tests each candidate runs, `full` or `affected`; the recommended one runs them all.
  acceptance:
    description: "Tests that outrank all else: paths on the base, or a ref that adds them."
  search:
    description: Varied inputs to try for each source of tests. 0 tries none, flips no condition and counts no work.
  timeout:
    description: Seconds for one test run.
  setup-timeout:
    description: Seconds for one set-up.
  jobs:
    description: Runs at a time; 0 is one for each core.
  cache-dir:
    description: Folder that keeps runs from one verdict to the next.
  max-candidates:
    description: The most candidates in one contest.
  sandbox:
    description: Where candidates run.
  image:
    description: Container image for set-up and tests; by default the language's.
  test-network:
    description: Let the tests reach the network.
  container-network:
    description: The Docker network of a container that may reach the network.
  env:
    description: Names of variables to pass in. Every candidate can read them.
  services:
    description: Containers started afresh for each test run, on localhost.
  max-memory:
    description: The most memory for one run, such as 4 GB.
  max-processes:
    description: The most processes and threads in one run.
  max-disk:
    description: The most that one run may write to disk, such as 10 GB.
  scoring:
    description: The ranking method.
  weights:
    description: Weights such as correctness=50, security=20.
  judgments:
    description: "For ahp: pairwise judgments such as correctness/security=3."
  min-score:
    description: The least composite that passes the gate.
  require-recommended:
    description: Only the recommended candidate passes the gate.
  require-approval:
    description: A changed expectation waits for a maintainer's approval.
  require-proof:
    description: A candidate for an issue passes only if something that fails on the base passes with it.
  llm-url:
    description: Base URL of an OpenAI-compatible endpoint; its key is in JUDGE_LLM_KEY.
  llm-model:
    description: The model to ask there.
  llm-max-calls:
    description: The most questions put to the model for one verdict.
  llm-timeout:
    description: Seconds to wait for one reply from the model.
  authors:
    description: Judge only pull requests by these authors.
  ignore-authors:
    description: Do not judge pull requests by these authors.
  labels:
    description: Judge only pull requests with one of these labels.
  ignore-labels:
    description: Do not judge pull requests with one of these labels.
  drafts:
    description: Judge draft pull requests too.
  branch-patterns:
    description: More branch names that point to an issue, such as agents/{issue}-*.
  forks:
    description: Whose forks run without a maintainer's word.
  trusted-authors:
    description: Authors whose forks run, besides those with write access.
  comment:
    description: Where the verdict is posted.
  comment-alone:
    description: When a candidate with no rival gets a comment.
  status-name:
    description: The commit status that carries the gate.

outputs:
  recommended:
    description: "The recommended candidate's label, such as #12; empty if there is none."
  best:
    description: The label of the candidate to bet on, even if it first needs an old test updated; empty if there is none.
  composite:
    description: The recommended candidate's composite, from 0 to 100.
  gate:
    description: true or false for the event's pull request, or else whether anyone passed; empty without min-score.
  verdict:
    description: The path of the verdict's JSON, relative to the workspace.
  matrix:
    description: "From discover: a JSON list with one shard for each candidate."
  plan:
    description: "From discover: what evaluate and publish must agree on."

runs:
  using: docker
  image: Dockerfile
