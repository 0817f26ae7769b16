# Merges a pull request unread only on a PASS with nothing for review.
# Allow auto-merge in the repository's settings, and make both jobs required checks.
name: Gate
on:
  pull_request:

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
      needs-review: ${{ steps.gate.outputs.needs-review }}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      # Install your toolchain and dependencies here.
      - id: gate
        uses: org/gate-action/host@v1
        with:
          run: true

  # A job of its own, so that the change's code never runs beside a token that can merge.
  merge:
    needs: gate
    if: always() && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      PULL: ${{ github.event.pull_request.number }}
      COMMIT: ${{ github.event.pull_request.head.sha }}
      UNREAD: ${{ needs.gate.outputs.verdict == 'PASS' && needs.gate.outputs.needs-review == 'false' }}
    steps:
      - if: env.UNREAD == 'true'
        run: gh pr merge "$PULL" --auto --squash --match-head-commit "$COMMIT"
      # An earlier push may have turned it on.
      - if: env.UNREAD != 'true'
        run: |
          if [ "$(gh pr view "$PULL" --json autoMergeRequest --jq '.autoMergeRequest != null')" != false ]; then
            gh pr merge "$PULL" --disable-auto
          fi
