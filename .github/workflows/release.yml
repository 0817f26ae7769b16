# Releases the version in gate/__init__.py from main.
name: Release
on:
  workflow_dispatch:
    inputs:
      prebuilt:
        description: Publish an image for the tag to pull. A private repository's tag always builds the Dockerfile.
        type: boolean
        default: true

permissions: {}

concurrency: release

env:
  # A runner pulls an action's image without logging in.
  PREBUILT: ${{ inputs.prebuilt && !github.event.repository.private }}

jobs:
  image:
    if: github.ref == 'refs/heads/main'
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
      - run: python3 scripts/release.py build "$ARCH"
        env:
          ARCH: ${{ matrix.arch }}
      - run: make test ARGS=tests/image
        env:
          GATE_IMAGE: gate
      - run: python3 scripts/release.py push "$ARCH"
        env:
          ARCH: ${{ matrix.arch }}
          REGISTRY_TOKEN: ${{ github.token }}

  tag:
    needs: image
    runs-on: ubuntu-latest
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: # zizmor: ignore[artipacked] the tags are pushed with these credentials
          fetch-depth: 0
          persist-credentials: true
      - run: python3 scripts/release.py tag
        env:
          REGISTRY_TOKEN: ${{ github.token }}
