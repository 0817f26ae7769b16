name: Gate

on:
  pull_request:
  merge_group:
  push:
    branches: [$branch]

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
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
${setup}      - id: gate
        uses: ${action}/host@v1 # zizmor: ignore[unpinned-uses]
        with:
          run: true
${inputs}      - name: Save the baseline for later changes
        if: ${{ !cancelled() && github.event_name == 'push' }}
        uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: gate-baseline
          path: $baseline
          overwrite: true
