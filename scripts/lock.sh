#!/usr/bin/env bash
# Rewrites requirements.txt, which the image and the host action install from. Needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."
# actions-toolkit needs these two only for modules that Gate does not import.
uv pip compile pyproject.toml --universal --python-version 3.15 --generate-hashes --no-header --no-annotate --quiet \
  --excludes <(printf '%s\n' requests pygithub) --output-file requirements.txt "$@"
