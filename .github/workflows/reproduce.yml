name: Reproduce the report

on:
  push:
    branches: [main, master]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    working-directory: .

jobs:
  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install
        # A cloud remote needs its plugin as well, for example: uv pip install dvc-s3
        run: |
          pip install uv
          uv sync --locked --no-dev
      - name: Fetch the data
        # Give a private remote its credentials here, as env entries taken from secrets.
        run: git ls-files -z '*.dvc' | xargs -0 --no-run-if-empty uv run --no-sync dvc pull
      - name: Summarise the changes
        run: |
          if git cat-file -e "$BASE:./dvc.lock" 2>/dev/null; then
            echo "## Params against the base"
            uv run --no-sync dvc params diff --md "$BASE"
            echo
            echo "## Metrics against the base"
            uv run --no-sync dvc metrics diff --md "$BASE"
          else
            echo "The base has no report to compare with."
          fi >> "$GITHUB_STEP_SUMMARY"
      - name: Check
        run: uv run --no-sync separatrix check
