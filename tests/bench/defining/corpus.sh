#!/usr/bin/env bash
# Builds, under DIR, the projects that the definitions benchmark adds to the developer corpus.
# shellcheck source=tests/eval/corpus.sh
. "$(dirname "$0")/../../eval/corpus.sh"

from_debian_gem() { # A Ruby binary package holds the source files as they are.
  apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "$1=$2"
  dpkg-deb -x ./*.deb deb && tar cf gem.tar -C deb/usr/share/rubygems-integration/all gems && rm -r deb ./*.deb
}

project libuv debian libuv1 1.44.2-1+deb12u1
project kcoreaddons debian kcoreaddons 5.103.0-1
project leveldb debian leveldb 1.23-4
project pythonnet pypi pythonnet 3.0.3

# Held out.
project query-core npm @tanstack/query-core 5.51.1
project fastify npm fastify 4.28.1
project httpx pypi httpx 0.27.0
project goldmark debian golang-github-yuin-goldmark 1.5.4-1
project h2 crate h2 0.4.5
project jsoup debian jsoup 1.15.3-1
project jekyll debian_gem jekyll 4.3.1+dfsg-3+deb12u1
project twig debian php-twig 3.5.1-1+deb12u3
project tmux debian tmux 3.3a-3
project sfml debian libsfml 2.5.1+dfsg-2
project keepass debian keepass2 2.47+dfsg-2
