# shellcheck shell=bash
# Sourced from the repository's root: installs what builds for other platforms on Linux, outside the project's tree.

# shellcheck source=tests/packages_needed.sh
. tests/packages_needed.sh

WINDOWS=x86_64-pc-windows-gnu
MACOS=aarch64-apple-darwin
ARM=aarch64-unknown-linux-gnu
RUST_VERSION=1.95.0
toolchains=${WOLF_TOOLCHAINS:-$HOME/.cache/wolfd-toolchains}
export CARGO_TARGET_DIR=$PWD/target/platforms
standard_library=()

install_zig() {
  if [ ! -x "$toolchains/zig/bin/cargo-zigbuild" ]; then
    python3 -m venv "$toolchains/zig"
    "$toolchains/zig/bin/pip" install -q ziglang==0.15.2 cargo-zigbuild==0.24.1
  fi
  export CARGO_ZIGBUILD_PYTHON_PATH=$toolchains/zig/bin/python
}

# conda-forge has the standard library's source, from which each target's is built. Without it, rustup fetches them.
install_rust() {
  if ! command -v micromamba >/dev/null; then
    rustup target add $WINDOWS $MACOS $ARM
    return
  fi
  local rust=$toolchains/rust-$RUST_VERSION
  local startup=$rust/lib/rustlib/$WINDOWS/lib
  PATH=$rust/bin:$PATH
  export RUSTC_BOOTSTRAP=1
  standard_library=(-Zbuild-std)
  [ -f "$startup/rsend.o" ] && return
  micromamba create -qy -p "$rust" -c conda-forge --no-deps \
    {rust,rust-src,rust-std-x86_64-unknown-linux-gnu}=$RUST_VERSION
  mkdir -p "$startup"
  for object in rsbegin rsend; do
    rustc --target $WINDOWS --emit=obj -o "$startup/$object.o" "$rust/lib/rustlib/src/rust/library/rtstartup/$object.rs"
  done
}

# cargo_for TARGET SUBCOMMAND [ARGUMENTS]
cargo_for() {
  local target=$1 subcommand=$2 cargo=cargo
  shift 2
  if [ "$target" != $WINDOWS ]; then
    cargo=$toolchains/zig/bin/cargo-zigbuild
    subcommand=${subcommand/build/zigbuild}
  fi
  "$cargo" "$subcommand" "${standard_library[@]}" --locked --workspace --target "$target" "$@"
}

need_packages x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32
install_zig
install_rust
# There is no Apple SDK here. What is built with these stand-ins is a check, and must never be shipped.
export CFLAGS_aarch64_apple_darwin=-I$PWD/tests/platforms/apple
