#!/bin/sh
# Installs wolfd for this user, from a release archive or from the source, and enrols a project.
#   install.sh [PROJECT [options for wolfctl init]]
# WOLF_INSTALL_DIR chooses another folder than ~/.local/bin. WOLF_NO_SERVICE=1 installs no service.
set -eu

release=$(cd "$(dirname "$0")" && pwd)
bin_dir=${WOLF_INSTALL_DIR:-$HOME/.local/bin}
case ${1:-} in
  -h | --help) sed -n '2,4s/^# //p' "$0" && exit ;;
  -*) echo "Name the project first: install.sh PROJECT $*" >&2 && exit 1 ;;
  ?*) [ -d "$1" ] || { echo "$1 is not a folder. Name the project to enrol." >&2 && exit 1; } ;;
esac

if [ -f "$release/stage.sh" ]; then
  stage=$(mktemp -d)
  trap 'rm -rf "$stage"' EXIT
  "$release/stage.sh" "$stage"
  release=$stage
fi
checker="shasum -a 256"
! command -v sha256sum >/dev/null 2>&1 || checker=sha256sum
(cd "$release" && $checker --quiet -c SHA256SUMS) || { echo "The archive is damaged. Fetch it again." >&2 && exit 1; }
"$release/bin/wolfd" --self-test >/dev/null

mkdir -p "$bin_dir" "$HOME/.local/share"
bin_dir=$(cd "$bin_dir" && pwd)
# Renamed into place, so that a hook that fires meanwhile finds a whole program.
for program in "$release"/bin/*; do
  cp "$program" "$bin_dir/.wolfd.new"
  mv -f "$bin_dir/.wolfd.new" "$bin_dir/${program##*/}"
done
cp -R "$release/share/." "$HOME/.local/share/"
# What `wolfctl uninstall --self` removes. The files of earlier installations stay listed.
list=$HOME/.local/share/doc/wolfd/installed-files.txt
mkdir -p "${list%/*}"
{
  for program in "$release"/bin/*; do printf '%s\n' "$bin_dir/${program##*/}"; done
  (cd "$release" && find share -type f) | while read -r file; do printf '%s\n' "$HOME/.local/$file"; done
} >>"$list"
sort -u -o "$list" "$list"
echo "Installed wolfd, wolfctl and wolf-hook in $bin_dir"
case :$PATH: in
  *:"$bin_dir":*) ;;
  *) echo "Add that folder to PATH in your login profile, so that you and your agent can run wolfctl." ;;
esac

has_manager() {
  case $(uname) in
    Linux) systemctl --user show-environment ;;
    Darwin) launchctl list ;;
    *) command -v schtasks ;;
  esac >/dev/null 2>&1
}
if [ -n "${WOLF_NO_SERVICE:-}" ] || ! has_manager || ! "$bin_dir/wolfctl" service install; then
  echo "No service was installed, so the daemon starts on demand."
fi

if [ $# -eq 0 ]; then
  echo "Now run wolfctl init in a project."
else
  cd "$1" && shift && "$bin_dir/wolfctl" init "$@"
fi
