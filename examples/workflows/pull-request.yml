name: Gate
on:
  pull_request:
  merge_group:
  push:
    branches: [main] # every branch that takes pull requests
  workflow_dispatch: # renews an expired baseline

permissions: {}

jobs:
  gate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # the base's baseline
      pull-requests: read # overrides
    outputs:
      verdict: ${{ steps.gate.outputs.verdict }}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - run: pip install pytest
      - id: tests
        run: python -m pytest --junitxml=junit.xml
        continue-on-error: true # Gate decides which failures count
      - id: gate
        uses: org/gate-action@v1
        with:
          tests: junit.xml
          outcome: ${{ steps.tests.outcome }}
      - if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        uses: actions/upload-artifact@v7
        with: {name: gate-baseline, path: gate-out/baseline.json, overwrite: true}

  preview:
    needs: gate
    if: needs.gate.outputs.verdict == 'PASS'
    runs-on: ubuntu-latest
    steps:
      - run: echo "Deploy a preview here"
