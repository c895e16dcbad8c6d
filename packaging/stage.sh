#!/bin/sh
# Builds wolfd and lays out a release in FOLDER: programs, completions, man pages, installer and checksums.
set -eu
mkdir -p "${1:?usage: stage.sh FOLDER}"
stage=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
# shellcheck source=packaging/prerequisites.sh
. packaging/prerequisites.sh
need_to_build
stop_if_missing
cargo build --release --locked --target-dir target

mkdir -p "$stage/bin" "$stage/share/bash-completion/completions" "$stage/share/zsh/site-functions" "$stage/share/fish/vendor_completions.d"
for program in wolfd wolfctl wolf-hook; do
  [ ! -f "target/release/$program.exe" ] || program=$program.exe
  cp "target/release/$program" "$stage/bin/"
done
cp README.md LICENSE-MIT LICENSE-APACHE packaging/install.sh "$stage/"
cp -R docs "$stage/"
cd "$stage"
bin/wolfctl completions bash >share/bash-completion/completions/wolfctl
bin/wolfctl completions zsh >share/zsh/site-functions/_wolfctl
bin/wolfctl completions fish >share/fish/vendor_completions.d/wolfctl.fish
bin/wolfctl manual --man share/man/man1
find bin share -type f | sort | while read -r file; do sha256 "$file"; done >SHA256SUMS
