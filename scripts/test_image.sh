#!/usr/bin/env bash
# Builds the real Dockerfile with buildah, then runs tests/image against it. Needs root, buildah and debootstrap.
# The base is a Debian that is bootstrapped here, so no container registry is needed. Like the default base, it has no git.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
store=${GATE_IMAGE_STORE:-${TMPDIR:-/tmp}/gate-image-store}
mkdir -p "$store"
printf '[storage]\ndriver="vfs"\ngraphroot="%s/graph"\nrunroot="%s/run"\n' "$store" "$store" >"$store/storage.conf"
export BUILDAH_ISOLATION=chroot CONTAINERS_STORAGE_CONF="$store/storage.conf"

if ! buildah inspect --type image localhost/gate-base >/dev/null 2>&1; then
  rm -rf "$store/rootfs"
  debootstrap --variant=minbase --include=ca-certificates,python3,python3-pip,python3-venv bookworm "$store/rootfs" >/dev/null
  rm -rf "$store"/rootfs/var/cache/apt/archives/*.deb "$store"/rootfs/var/lib/apt/lists/*_*
  container=$(buildah from scratch)
  buildah add --quiet "$container" "$store/rootfs" /
  buildah commit --quiet --rm "$container" localhost/gate-base
  rm -rf "$store/rootfs"
fi

certificates=()
if [ -n "${PIP_CERT:-}" ]; then certificates=(--volume "$PIP_CERT:/etc/ssl/certs/ca-certificates.crt:ro"); fi
buildah rmi --force localhost/gate >/dev/null 2>&1 || true
buildah build --quiet --pull-never --build-arg BASE=localhost/gate-base "${certificates[@]}" --tag localhost/gate "$root"
buildah images
cd "$root"
GATE_IMAGE=localhost/gate GATE_ENGINE=buildah "${PYTHON:-.venv/bin/python}" -m pytest tests/image
