# shellcheck shell=sh
# Sourced by the build scripts and the test command.

missing=

# need PROGRAM WHERE-TO-GET-IT
need() {
  command -v "$1" >/dev/null 2>&1 || missing="$missing
  $1: $2"
}

need_to_build() {
  need cargo "Rust 1.95 or later, from https://rustup.rs"
  need cc "a C compiler (build-essential on Debian, the command line tools on macOS)"
  need npm "Node.js 20.19 or later, to build the dashboard"
}

stop_if_missing() {
  [ -z "$missing" ] && return
  echo "Install these first:$missing" >&2
  exit 1
}

sha256() {
  if command -v sha256sum >/dev/null 2>&1; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}
