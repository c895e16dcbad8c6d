name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  every-check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - run: sudo apt-get update && sudo apt-get install -y tmux zstd rubocop gcc-mingw-w64-x86-64-win32
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 && echo "$HOME/go/bin" >>"$GITHUB_PATH"
      - run: tests/run

  platform-suite:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - run: cargo clippy --release --locked --workspace --all-targets -- -D warnings
      - run: cargo build --release --locked
      - run: python -m pytest tests/platforms
