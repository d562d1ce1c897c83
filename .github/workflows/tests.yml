name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", target: test }
          - { python: "3.11", target: test-ecosystem }
          - { python: "3.10", target: test-versions ALSO=gymnasium==1.2.2 }
          - { python: "3.12", target: test-versions }
          - { python: "3.13", target: test-versions }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Allow the namespace that keeps Ray off the network
        if: matrix.target == 'test-ecosystem'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make ${{ matrix.target }}
