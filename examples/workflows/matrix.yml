# Each suite of gate.yml, or each of its shards, runs on a machine of its own, and one job judges them all.
name: Gate
on:
  pull_request:
  merge_group:
  push:
    branches: [main] # every branch that takes pull requests
  workflow_dispatch: # renews an expired baseline

permissions: {}

jobs:
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      any: ${{ steps.plan.outputs.any }}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - id: plan
        uses: org/gate-action@v1
        with:
          command: plan

  run:
    needs: plan
    if: needs.plan.outputs.any == 'true'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # the base's baseline
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      # Install your toolchain and dependencies here.
      - uses: org/gate-action/host@v1
        with:
          command: run
          suite: ${{ matrix.suite }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: gate-state-${{ strategy.job-index }}
          path: gate-out/state
          overwrite: true

  gate:
    needs: [plan, run]
    if: always() # also after a cancellation: a skipped job would satisfy a required check
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read
      pull-requests: read
    outputs:
      verdict: ${{ steps.gate.outputs.verdict }}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v8
        with: {pattern: gate-state-*, path: gate-out/state}
      - id: gate
        uses: org/gate-action@v1
      - if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        uses: actions/upload-artifact@v7
        with: {name: gate-baseline, path: gate-out/baseline.json, overwrite: true}

  report:
    needs: gate
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - run: echo "The verdict is $VERDICT"
        env:
          VERDICT: ${{ needs.gate.outputs.verdict }}
