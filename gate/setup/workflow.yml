name: Gate

on:
  pull_request:
  merge_group:
  push:
    branches: $branches # every branch that takes pull requests
  workflow_dispatch: # renews an expired baseline

permissions: {}

jobs:
  gate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # the base's baseline
      pull-requests: read # overrides
      issues: read # acceptance criteria
    outputs:
      verdict: ${{ steps.gate.outputs.verdict }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
${checkout}          persist-credentials: false
${setup}      - id: gate
        uses: ${action}/host@v1 # zizmor: ignore[unpinned-uses]
        with:
          run: true
${inputs}      - name: Save the baseline for later changes
        if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: gate-baseline
          path: $baseline
          overwrite: true
      - name: Save the report that the summary links to
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: report.html
          path: $report
          archive: false
          overwrite: true
