name: Tests

on:
  push:
    branches: [main, master]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # the highest resolution moves without a commit

permissions:
  contents: read

jobs:
  tests:
    name: Python ${{ matrix.python }}, ${{ matrix.resolution }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14", "3.15"]
        resolution: [highest]
        include:
          - python: "3.11"
            resolution: lowest-direct
    env:
      RESOLUTION: ${{ matrix.resolution }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Install
        # From the ranges in pyproject.toml, leaving uv.lock as it is.
        run: |
          pip install uv
          uv venv --python python
          uv pip install --resolution "$RESOLUTION" --requirements pyproject.toml --group dev
          uv pip install --no-deps --editable .
      - name: Test
        run: .venv/bin/python -m pytest
