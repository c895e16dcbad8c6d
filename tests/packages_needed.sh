# shellcheck shell=bash
# Sourced from the repository's root.

# shellcheck source=packaging/prerequisites.sh
. packaging/prerequisites.sh

# Takes COMMAND:PACKAGE pairs. As root on Debian or Ubuntu, which is what a fresh CI machine is, they install themselves.
need_packages() {
  local pair
  for pair; do
    if ! command -v "${pair%:*}" >/dev/null && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
      apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${pair#*:}" >/dev/null
    fi
    need "${pair%:*}" "your system's ${pair#*:} package"
  done
  stop_if_missing
}

install_python_tools() {
  if ! cmp -s tests/requirements.txt .tools/venv/requirements.txt; then
    python3 -m venv .tools/venv
    .tools/venv/bin/pip install -q -r tests/requirements.txt
    cp tests/requirements.txt .tools/venv/
  fi
  export PATH=$PWD/.tools/venv/bin:$PATH
}
