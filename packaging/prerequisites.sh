# shellcheck shell=sh
# Sourced by the installer and the test command.

missing=

# need PROGRAM WHERE-TO-GET-IT
need() {
  command -v "$1" >/dev/null 2>&1 || missing="$missing
  $1: $2"
}

need_to_build() {
  need cargo "Rust 1.95 or later, from https://rustup.rs"
  need cc "a C compiler (build-essential on Debian, the command line tools on macOS)"
}

stop_if_missing() {
  [ -z "$missing" ] && return
  echo "Install these first:$missing" >&2
  exit 1
}
