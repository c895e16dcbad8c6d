#!/usr/bin/env bash
# Builds, under DIR, the projects that the references benchmark adds to the developer corpus.
# shellcheck source=tests/eval/corpus.sh
. "$(dirname "$0")/../../eval/corpus.sh"

project lobe-chat npm @lobehub/chat 1.34.6
project mkdocs pypi mkdocs 1.5.3

# Held out.
project tldraw npm @tldraw/editor 2.0.2
project query-core npm @tanstack/query-core 5.51.1
project httpx pypi httpx 0.27.0
project paramiko pypi paramiko 3.4.0
project goldmark debian golang-github-yuin-goldmark 1.5.4-1
project h2 crate h2 0.4.5
project jsoup debian jsoup 1.15.3-1
