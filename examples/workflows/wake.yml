# Goes with forks.yml or matrix.yml. It does nothing but end, which starts them from the default branch.
name: Wake the judge
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, closed, labeled, unlabeled, ready_for_review, converted_to_draft]
  pull_request_review:
permissions: {}
jobs:
  wake:
    if: github.event.review.state != 'commented' && github.event.review.user.type != 'Bot'
    runs-on: ubuntu-latest
    steps:
      - run: "true"
