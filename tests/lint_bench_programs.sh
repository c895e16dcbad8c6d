#!/usr/bin/env bash
# Lints the small Go, Java and Ruby programs through which the benchmarks ask those languages' own compilers.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tests/packages_needed.sh
. tests/packages_needed.sh
need_packages go:golang-go javac:default-jdk-headless rubocop:rubocop

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
diff <(gofmt -d tests/bench/*/*.go) /dev/null
GOCACHE=$scratch/go go vet tests/bench/*/*.go
javac -Xlint:all -Werror -d "$scratch/java" tests/bench/*/*.java
rubocop --lint --cache false --format quiet tests/bench/*/*.rb
