#!/usr/bin/env bash
# Installs Gate into an environment of its own, once for each job, and names that environment's Python.
# The caller's PATH and packages stay as they are.
set -euo pipefail

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
environment="$RUNNER_TEMP/gate-$(printf %s "$source_dir" | cksum | cut -d ' ' -f 1)"
if [ "${RUNNER_OS:-}" = Windows ]; then python="$environment/Scripts/python.exe"; else python="$environment/bin/python"; fi

find_python() {
  local cache=${RUNNER_TOOL_CACHE:-/nonexistent} candidate
  for candidate in python3 python python3.{14,13,12,11} "${cache//\\//}"/Python/3.*/*/{bin/python3,python.exe}; do
    if "$candidate" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1; then
      echo "$candidate"
      return
    fi
  done
  echo "::error title=Gate::Gate needs Python 3.11 or newer on this runner. Add actions/setup-python before it." >&2
  exit 2
}

if [ ! -e "$environment/installed" ]; then
  base=$(find_python)
  "$base" -I -m venv --clear "$environment"
  env -u PIP_TARGET -u PIP_PREFIX -u PIP_USER "$python" -I -m pip install --quiet --disable-pip-version-check \
    --require-hashes --no-deps --requirement "$source_dir/requirements.txt"
  # The action's own folder is the package: there is nothing to build.
  "$python" -I - "$source_dir" <<'PYTHON'
import pathlib, sys, sysconfig
pathlib.Path(sysconfig.get_path("purelib"), "gate.pth").write_text(str(pathlib.Path(sys.argv[1]).resolve()))
PYTHON
  touch "$environment/installed"
fi
echo "python=$python" >>"$GITHUB_OUTPUT"
