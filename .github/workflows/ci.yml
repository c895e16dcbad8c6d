name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95.0 --component clippy,rustfmt && rustup default 1.95.0
      - name: Every check
        if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          sudo apt-get update && sudo apt-get install -y tmux zstd rubocop
          tests/run
      - name: Lints and unit tests
        if: runner.os != 'Linux'
        run: |
          cargo clippy --release --locked --workspace --all-targets -- -D warnings
          cargo test --release --locked --workspace
      - run: packaging/release.sh dist
      - name: Enrol a project and send an event
        run: |
          export WOLF_HOME="$RUNNER_TEMP/state" PATH="$PWD/target/release:$PATH"
          git init "$RUNNER_TEMP/app" && cd "$RUNNER_TEMP/app"
          wolfctl init --agent claude
          echo '{"hook_event_name":"Stop","session_id":"s"}' | WOLF_DEADLINE_MS=5000 wolf-hook
          wolfctl status
          wolfctl daemon stop
      - uses: actions/upload-artifact@v4
        with:
          name: wolfd-${{ runner.os }}
          path: dist
