# Judges the pull request from staging to main, judges the merge once more, and deploys only behind that verdict.
# Make the `Gate` job a required check of main.
name: release

on:
  pull_request:
    branches: [main]
    # With `edited`, a new `Closes` or `Covers` line in the description is judged at once.
    types: [opened, synchronize, reopened, edited]
  push:
    branches: [main]
  workflow_dispatch: # renews an expired baseline, and deploys nothing

permissions: {}

concurrency:
  group: release-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  gate:
    name: Gate
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # to download main's baseline
      issues: read # to read the criteria of the issues that the release closes
      pull-requests: write # to find what is shipping, read overrides and keep the comment
    outputs:
      allowed: ${{ steps.gate.outputs.allowed }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # Gate tells a release from an ordinary change by its commits
          persist-credentials: false

      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"

      - run: pip install --requirement requirements.txt

      # Gate decides which failures matter. A run that writes no report is an ERROR.
      - id: tests
        run: pytest --junitxml=junit.xml
        continue-on-error: true

      - id: gate
        uses: org/gate-action@v1
        with:
          tests: junit.xml
          outcome: ${{ steps.tests.outcome }}
          criteria: issues
          comment: true

      # Also after a BLOCK: the baseline is what keeps the next push from passing the same failure as old.
      - if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        uses: actions/upload-artifact@v7
        with:
          name: gate-baseline
          path: gate-out/baseline.json
          overwrite: true

  deploy:
    name: Deploy
    needs: gate
    if: github.event_name == 'push' && needs.gate.outputs.allowed == 'true'
    runs-on: ubuntu-latest
    environment: production
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - run: ./deploy.sh
