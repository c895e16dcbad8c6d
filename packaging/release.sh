#!/bin/sh
# Builds this platform's release archive and its checksum in FOLDER (default: dist).
set -eu
packaging=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=packaging/prerequisites.sh
. "$packaging/prerequisites.sh"
mkdir -p "${1:-dist}"
cd "${1:-dist}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$packaging/stage.sh" "$work/stage" --portable
name=$("$work/stage/bin/wolfd" --version | tr ' ' -)-$(rustc --print host-tuple)
mv "$work/stage" "$work/$name"
tar -czf "$name.tar.gz" -C "$work" "$name"
sha256 "$name.tar.gz" >"$name.tar.gz.sha256"
echo "$PWD/$name.tar.gz"
