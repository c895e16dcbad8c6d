#!/bin/sh
# Builds wolfd, installs it for this user, and enrols a project.
#   install.sh [PROJECT [options for wolfctl init]]
# WOLF_INSTALL_DIR chooses another folder than ~/.local/bin.
set -eu
source_dir=$(cd "$(dirname "$0")/.." && pwd)
bin_dir=${WOLF_INSTALL_DIR:-$HOME/.local/bin}

case ${1:-} in
  -*) sed -n '2,4s/^# //p' "$0" && exit ;;
  ?*) [ -d "$1" ] || { echo "$1 is not a folder. Name the project to enrol." >&2 && exit 1; } ;;
esac
# shellcheck source=packaging/prerequisites.sh
. "$source_dir/packaging/prerequisites.sh"
need_to_build
stop_if_missing

(cd "$source_dir" && cargo build --release --locked --target-dir target)
mkdir -p "$bin_dir"
bin_dir=$(cd "$bin_dir" && pwd)
# Renamed into place, the client last, so that a hook that fires meanwhile finds a whole program.
for program in wolfd wolfctl wolf-hook; do
  cp "$source_dir/target/release/$program" "$bin_dir/.$program.new"
  mv -f "$bin_dir/.$program.new" "$bin_dir/$program"
done
echo "Installed wolfd, wolfctl and wolf-hook in $bin_dir"
case :$PATH: in
  *:"$bin_dir":*) ;;
  *) echo "Add that folder to PATH, so that you and your agent can run wolfctl." ;;
esac

if [ $# -eq 0 ]; then
  echo "Now run wolfctl init in a project."
else
  cd "$1" && shift && exec "$bin_dir/wolfctl" init "$@"
fi
