#!/usr/bin/env bash
# Installs Gate into an environment of its own, once for each job, and names that environment's Python.
# The caller's PATH and packages stay as they are.
set -euo pipefail

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
environment="$RUNNER_TEMP/gate-$(printf %s "$source_dir" | cksum | cut -d ' ' -f 1)"
if [ "${RUNNER_OS:-}" = Windows ]; then python="$environment/Scripts/python.exe"; else python="$environment/bin/python"; fi

find_python() {
  local cache=${RUNNER_TOOL_CACHE:-/nonexistent} candidate
  local usable='import sys; from importlib.util import find_spec as has
sys.exit(sys.version_info < (3, 15) or not (has("pip") or has("ensurepip")))'
  for candidate in python3 python python3.15 "${cache//\\//}"/Python/3.*/*/{bin/python3,python.exe}; do
    if "$candidate" -I -c "$usable" >/dev/null 2>&1; then
      echo "$candidate"
      return
    fi
  done
  echo "::error title=Gate::Gate needs Python 3.15 or newer on this runner. Add actions/setup-python before it, with python-version 3.15 and, to keep your own Python, update-environment false." >&2
  exit 2
}

if [ ! -e "$environment/installed" ]; then
  base=$(find_python)
  "$base" -I "$source_dir/host/install.py" "$environment" "$python"
  touch "$environment/installed"
fi
echo "python=$python" >>"$GITHUB_OUTPUT"
