#!/usr/bin/env bash
# Type-checks the protocol and the client for Windows. The daemon has C in it, and needs a Windows compiler.
set -euo pipefail
cd "$(dirname "$0")/.."
target=x86_64-pc-windows-msvc
toolchain=$PWD/.tools/windows

if [ ! -d "$(rustc --print sysroot)/lib/rustlib/$target" ]; then
  if command -v micromamba >/dev/null; then
    [ -d "$toolchain/lib/rustlib/$target" ] || micromamba create -qy -p "$toolchain" -c conda-forge rust=1.95.0 "rust-std-$target=1.95.0"
    PATH=$toolchain/bin:$PATH
  else
    rustup target add "$target"
  fi
fi
RUSTFLAGS="-D warnings" cargo check --locked --target "$target" --target-dir target/windows -p wolf-protocol -p wolf-hook
