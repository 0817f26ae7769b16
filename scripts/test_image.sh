#!/usr/bin/env bash
# Builds the real Dockerfile with buildah, then runs tests/image against it. Needs root, buildah, debootstrap and micromamba.
# The base is a Debian that is bootstrapped here, with conda-forge's Python, so no container registry is needed.
# Like the default base, it has no git.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
store=${GATE_IMAGE_STORE:-${TMPDIR:-/tmp}/gate-image-store}
mkdir -p "$store"
printf '[storage]\ndriver="vfs"\ngraphroot="%s/graph"\nrunroot="%s/run"\n' "$store" "$store" >"$store/storage.conf"
export BUILDAH_ISOLATION=chroot CONTAINERS_STORAGE_CONF="$store/storage.conf"

python=$(cat "$root/.python-version")
base=localhost/gate-base:$python
if ! buildah inspect --type image "$base" >/dev/null 2>&1; then
  rm -rf "$store/rootfs"
  debootstrap --variant=minbase --include=ca-certificates bookworm "$store/rootfs" >/dev/null
  prefix=$store/rootfs/usr/local
  rm -rf "$prefix"
  micromamba create --quiet --yes --always-copy --prefix "$prefix" --relocate-prefix /usr/local --channel conda-forge "python=$python" pip
  ln -sf /etc/ssl/certs/ca-certificates.crt "$prefix/ssl/cert.pem"
  rm -rf "$store"/rootfs/var/cache/apt/archives/*.deb "$store"/rootfs/var/lib/apt/lists/*_*
  container=$(buildah from scratch)
  buildah add --quiet "$container" "$store/rootfs" /
  buildah commit --quiet --rm "$container" "$base"
  rm -rf "$store/rootfs"
fi

certificates=()
if [ -n "${PIP_CERT:-}" ]; then certificates=(--volume "$PIP_CERT:/etc/ssl/certs/ca-certificates.crt:ro"); fi
buildah rmi --force localhost/gate >/dev/null 2>&1 || true
buildah build --quiet --pull-never --build-arg BASE="$base" "${certificates[@]}" --tag localhost/gate "$root"
buildah images
cd "$root"
GATE_IMAGE=localhost/gate GATE_ENGINE=buildah "${PYTHON:-.venv/bin/python}" -m pytest tests/image
