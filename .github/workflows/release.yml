# Builds an archive on each platform's own runner, tries it there, and drafts a release for a version tag.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - name: Put the C runtime inside the Windows programs
        if: runner.os == 'Windows'
        run: echo 'RUSTFLAGS=-C target-feature=+crt-static' >>"$GITHUB_ENV"
      - run: packaging/release.sh dist
      - run: python -m pytest tests/platforms
      - name: Install from the archive
        env:
          WOLF_HOME: ${{ runner.temp }}/state
          WOLF_INSTALL_DIR: ${{ runner.temp }}/bin
          WOLF_NO_SERVICE: "1"
        run: |
          mkdir unpacked && tar xf dist/*.tar.gz -C unpacked --strip-components 1
          git init "$RUNNER_TEMP/app"
          if [ "$RUNNER_OS" = Windows ]; then
            powershell -ExecutionPolicy Bypass -File unpacked/install.ps1 "$RUNNER_TEMP/app"
          else
            unpacked/install.sh "$RUNNER_TEMP/app"
          fi
          "$WOLF_INSTALL_DIR/wolfctl" daemon stop
      - name: Install on older systems
        if: runner.os == 'Linux'
        run: |
          for image in debian:11 ubuntu:20.04; do
            docker run --rm -v "$PWD/unpacked:/unpacked:ro" "$image" sh -ec 'mkdir /app; /unpacked/install.sh /app'
          done
      - uses: actions/upload-artifact@v4
        with:
          name: wolfd-${{ matrix.os }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
