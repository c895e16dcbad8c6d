#!/usr/bin/env bash
# Makes the two kinds of install that tests/e2e/test_packages.py tries: the archive, and `cargo install --git`.
set -euo pipefail
cd "$(dirname "$0")/.."
packages=$PWD/.tools/packages
rm -rf "$packages"
packaging/release.sh "$packages"

# A repository of the working tree, so that what is not yet committed is tested too.
source=$packages/source
git init -q "$source"
git --git-dir "$source/.git" --work-tree . add -A
GIT_AUTHOR_DATE='2026-01-01T00:00Z' GIT_COMMITTER_DATE='2026-01-01T00:00Z' \
  git -C "$source" -c user.name=Test -c user.email=test@example.invalid commit -qm Source
target=$PWD/target
(cd / && cargo install --quiet --locked --git "file://$source" --root "$packages/cargo" --target-dir "$target" wolfd wolf-hook)
# That shared the compiled dependencies, and left its own programs in their folder.
cargo build --release --locked
