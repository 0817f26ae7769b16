# A fork's pull request has a read-only token, so it gets a verdict and a summary but no comment.
# This workflow follows matrix.yml, judges the state that it recorded, and comments. It never runs the fork's code.
name: Gate comment
on: # zizmor: ignore[dangerous-triggers] nothing of the pull request is checked out or executed
  workflow_run:
    workflows: [Gate]
    types: [completed]

permissions: {}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v8
        with:
          pattern: gate-state-*
          path: gate-out/state
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: org/gate-action@v1
        with:
          comment: true
          dry-run: true # the pull request's own run is the one that blocks
