name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The runner's own image has MySQL, beside which the tests' MariaDB cannot be installed.
    container:
      image: rust:1.95-bookworm
      options: --init --shm-size=1g
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Debian's is too old for the web app's tools.
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      # For scripts/lint-deploy.
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: docker build --tag querent .
      - run: docker run --rm querent sql --db demo "SELECT COUNT(*) FROM customer"
