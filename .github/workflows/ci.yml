name: CI
on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions: {}

jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # the base's baseline
      pull-requests: read # overrides
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: ${{ matrix.python }}
      - run: make lint
      - run: make test-reports
        continue-on-error: true # the next step decides
      - name: Gate this repository with itself
        uses: ./
        with:
          name: ${{ matrix.python }}
      - if: ${{ !cancelled() && github.event_name == 'push' }}
        uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: gate-baseline-${{ matrix.python }}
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
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {persist-credentials: false}
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.13"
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
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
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
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {persist-credentials: false}
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
      - run: PATH="$PATH:$HOME/go/bin" make lint-actions
