name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          # `make compat` reads the released commit.
          fetch-depth: 0
          persist-credentials: false
      # With micromamba, the build takes its pinned toolchain, so a new Rust release cannot fail the lints.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: bash .ci/run
