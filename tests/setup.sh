# shellcheck shell=bash
# Sourced from the repository's root: installs the test tools into .tools/ and builds the binaries.

# shellcheck source=tests/packages_needed.sh
. tests/packages_needed.sh
need_to_build
need git "git"
need python3 "Python 3.11 or later, with venv"
need unshare "util-linux; the tests run on Linux, in a network namespace"
need_packages chromium:chromium tmux:tmux zstd:zstd ps:procps systemd-analyze:systemd

install_python_tools
PATH=$PATH:$PWD/.tools/conda/bin
if ! { command -v pwsh && command -v actionlint; } >/dev/null && command -v micromamba >/dev/null; then
  micromamba create -qy -p "$PWD/.tools/conda" -c conda-forge powershell=7.6.6 actionlint=1.7.12
fi
need pwsh "PowerShell 7, or micromamba, which installs it"
need actionlint "actionlint, or micromamba, which installs it"
stop_if_missing
if ! cmp -s tests/peers/package.json .tools/peers/installed.json; then
  mkdir -p .tools/peers
  cp tests/peers/package.json .tools/peers/
  npm install --prefix .tools/peers --ignore-scripts --no-audit --no-fund --no-package-lock --loglevel error
  node -e 'process.stdout.write(zlib.brotliDecompressSync(fs.readFileSync(0)))' \
    <.tools/peers/node_modules/@xai-official/grok-linux-x64/bin/grok.br >.tools/peers/grok
  chmod +x .tools/peers/grok .tools/peers/node_modules/@ccusage/*/bin/ccusage
  cp tests/peers/package.json .tools/peers/installed.json
fi
if ! cmp -s web/package-lock.json web/node_modules/installed.json; then
  npm ci --prefix web --ignore-scripts --no-audit --no-fund --loglevel error
  cp web/package-lock.json web/node_modules/installed.json
fi
cargo build --release --locked
