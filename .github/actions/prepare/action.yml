name: Prepare
description: Installs Rust, Node.js and what the platform suite needs
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 20
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
    - shell: bash
      run: |
        rustup toolchain install 1.95.0 --component clippy,rustfmt && rustup default 1.95.0
        python -m pip install -r tests/requirements.txt
        echo PYTHONUTF8=1 >>"$GITHUB_ENV"
    - name: Allow the namespace in which the tests run
      if: runner.os == 'Linux'
      shell: bash
      run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
