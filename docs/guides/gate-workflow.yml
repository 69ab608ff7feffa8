name: Performance gate
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install perfexp
        env:
          PERFEXP_REPOSITORY: ${{ vars.PERFEXP_REPOSITORY }}
        run: |
          git clone --depth 1 "$PERFEXP_REPOSITORY" "$RUNNER_TEMP/perfexp"
          "$RUNNER_TEMP/perfexp/scripts/build"
          echo "$RUNNER_TEMP/perfexp/build" >> "$GITHUB_PATH"
      - name: Measure both commits
        run: |
          git branch --force main "origin/$GITHUB_BASE_REF"
          perfexp run gate.yaml
      - name: Gate
        if: ${{ !cancelled() }}
        run: perfexp analyze --gate commit --format markdown > comment.md
      - name: Comment
        if: ${{ !cancelled() && hashFiles('comment.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          cat comment.md >> "$GITHUB_STEP_SUMMARY"
          gh pr comment "$NUMBER" --body-file comment.md || echo "A pull request from a fork gets no comment."
