name: CI
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  workflow_dispatch: # renews an expired baseline

permissions: {}

jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # the base's baseline
      pull-requests: read # overrides
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version-file: .python-version
      - run: make lint
      - run: make test-reports
        continue-on-error: true # the next step decides
      - name: Gate this repository with itself
        uses: ./
      - if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: gate-baseline
          path: gate-out/baseline.json
          overwrite: true

  host:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version-file: .python-version
      - name: Make a project whose change breaks one test beside an old failure
        run: |
          python -m pip install pytest
          cp -r examples/shop/main sample
          echo 'suites: [{name: unit, command: python -B -m pytest}]' >sample/gate.yml
          touch sample/pytest.ini
          git add sample
          git -c user.name=CI -c user.email=ci@example.com commit --message "Add a sample"
          cp examples/shop/change/shop/cart.py sample/shop/
      - id: gate
        uses: ./host
        with: {working-directory: sample, base: HEAD, run: true, dry-run: true, token: ""}
      - run: test "$VERDICT $FAILURES" = "BLOCK 1"
        env:
          VERDICT: ${{ steps.gate.outputs.verdict }}
          FAILURES: ${{ steps.gate.outputs.new-failures }}

  image:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - run: docker build --tag gate .
      - run: make test ARGS=tests/image
        env:
          GATE_IMAGE: gate

  lint-actions:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
      - run: PATH="$PATH:$HOME/go/bin" make lint-actions
