# Posts the agents' leaderboard every Monday, as a comment on the issue whose number is in the
# repository variable LEADERBOARD_ISSUE. Without that variable it goes to the run's summary only.
name: Leaderboard
on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:
permissions: {}
concurrency: leaderboard
jobs:
  leaderboard:
    name: Leaderboard
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions: { contents: read, issues: write, pull-requests: read }
    steps:
      - name: Install the judge
        run: pipx install "git+https://github.com/OWNER/agent-pr-judge@v1"
      - name: Gather the verdicts
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # The settings file, if there is one, says which author or branch stands for which agent.
          mkdir .github
          gh api "repos/$GITHUB_REPOSITORY/contents/.github/agent-pr-judge.yml" \
            --header "Accept: application/vnd.github.raw+json" > .github/agent-pr-judge.yml || rm .github/agent-pr-judge.yml
          judge leaderboard --repository "$GITHUB_REPOSITORY" --format markdown > leaderboard.md
          cat leaderboard.md >> "$GITHUB_STEP_SUMMARY"
      - name: Post it
        if: vars.LEADERBOARD_ISSUE != ''
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUE: ${{ vars.LEADERBOARD_ISSUE }}
        run: gh issue comment "$ISSUE" --repo "$GITHUB_REPOSITORY" --body-file leaderboard.md
