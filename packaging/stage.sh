#!/bin/sh
# Builds wolfd and lays out a release in FOLDER: programs, completions, man pages, installer and checksums.
#   stage.sh FOLDER [--portable]
set -eu
mkdir -p "${1:?usage: stage.sh FOLDER [--portable]}"
stage=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
# shellcheck source=packaging/prerequisites.sh
. packaging/prerequisites.sh
need_to_build
stop_if_missing
cargo build --release --locked --target-dir target
mkdir -p "$stage/bin" "$stage/share/bash-completion/completions" "$stage/share/zsh/site-functions" \
  "$stage/share/fish/vendor_completions.d" "$stage/share/doc/wolfd"
case $(rustc --print host-tuple) in
  *windows*) ending=.exe installer=install.ps1 ;;
  *) ending='' installer=install.sh ;;
esac
cp "target/release/wolfd$ending" "target/release/wolfctl$ending" "target/release/wolf-hook$ending" "$stage/bin/"

# With the C library inside them, the programs run on a Linux that is older than the one that built them.
if [ "${2:-}" = --portable ] && [ "$(uname)" = Linux ]; then
  for program in wolfd wolfctl; do
    cargo rustc --release --locked --target-dir target -p wolfd --bin $program -- -C target-feature=+crt-static
    cp target/release/$program "$stage/bin/"
  done
  cargo build --release --locked --target-dir target
fi

cp README.md CONTRIBUTING.md LICENSE-MIT LICENSE-APACHE "packaging/$installer" "$stage/"
cp -R docs "$stage/"
cp packaging/*.schema.json "$stage/share/doc/wolfd/"
cd "$stage"
bin/wolfctl completions bash >share/bash-completion/completions/wolfctl
bin/wolfctl completions zsh >share/zsh/site-functions/_wolfctl
bin/wolfctl completions fish >share/fish/vendor_completions.d/wolfctl.fish
bin/wolfctl completions powershell >share/doc/wolfd/wolfctl-completions.ps1
bin/wolfctl manual --man share/man/man1
find bin share -type f | sort | while read -r file; do sha256 "$file"; done >SHA256SUMS
