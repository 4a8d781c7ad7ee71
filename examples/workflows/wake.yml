# It does nothing but end, which starts the judge's workflow from the default branch.
name: Wake the judge
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, closed, labeled, unlabeled, ready_for_review, converted_to_draft]
permissions: {}
jobs:
  wake:
    runs-on: ubuntu-latest
    steps:
      - run: "true"
