# Save as .github/workflows/gate.yml.
name: Paired Gate

on: pull_request

permissions:
  contents: read

jobs:
  evaluate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Evaluate this change
        run: ./eval/run candidate.jsonl # Replace this with your own evaluation.
      - uses: actions/upload-artifact@v4
        with:
          name: candidate
          path: candidate.jsonl
          if-no-files-found: error
          overwrite: true

  # Runs none of the change's code, and takes only the candidate from it.
  gate:
    needs: evaluate
    # GitHub counts a skipped job as a passed check, so this one must run, and fail, if the evaluation failed.
    if: always()
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    env:
      CHANGE: ${{ github.event.pull_request.number }}
    steps:
      - name: Require a finished evaluation
        if: needs.evaluate.result != 'success'
        run: exit 1
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: trusted
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: candidate
          path: change
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r trusted/eval/requirements.txt
      - name: Judge
        run: |
          set -- --policy trusted/eval/policy.toml
          if [ -e trusted/eval/questions.csv ]; then set -- "$@" --questions trusted/eval/questions.csv; fi
          if [ -e trusted/eval/reviews.csv ]; then set -- "$@" --reviews trusted/eval/reviews.csv; fi
          gate check trusted/eval/baseline.jsonl change/candidate.jsonl "$@" \
            --output reports/gate.md --output reports/gate.html --output reports/gate.json
      - name: Write the job summary
        if: always() && hashFiles('reports/gate.md') != ''
        run: cat reports/gate.md >> "$GITHUB_STEP_SUMMARY"
      - name: Comment on the pull request
        # The token of a fork's pull request cannot write.
        if: always() && hashFiles('reports/gate.md') != '' && github.event.pull_request.head.repo.full_name == github.repository
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh pr comment "$CHANGE" --repo "$GITHUB_REPOSITORY" --body-file reports/gate.md
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gate-reports
          path: reports
          overwrite: true
