name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      # Without these, the sandbox's tests would be skipped.
      - run: sudo apt-get update && sudo apt-get install -y bubblewrap
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
  # What a class runs, and the slower tests that need neither a browser nor Linux.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install -e .
      - run: pinocchio doctor
      - run: pinocchio demo
      - run: python -m pytest -q
      - run: >-
          python -m pytest -q tests/slow/test_systems.py tests/slow/test_book_parts.py
          tests/slow/test_capstone_steps.py tests/slow/test_eval_tasks.py
          tests/slow/test_grading_input.py
