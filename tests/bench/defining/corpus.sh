#!/usr/bin/env bash
# Builds, under DIR, the projects that the definitions benchmark adds to the developer corpus.
# shellcheck source=tests/eval/corpus.sh
. "$(dirname "$0")/../../eval/corpus.sh"

export TAR_OPTIONS=--no-same-owner # Some archives name an owner for their top folder.

from_debian_gem() { # A Ruby binary package holds the source files as they are.
  apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "$1=$2"
  dpkg-deb -x ./*.deb deb && tar cf gem.tar -C deb/usr/share/rubygems-integration/all gems && rm -r deb ./*.deb
}

from_debian_files() { # What a binary package installs, for scripts and schemas.
  apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "$1=$2"
  dpkg-deb -x ./*.deb deb && tar cf files.tar -C deb usr && rm -r deb ./*.deb
}
from_npm_dist() { # Components are published under dist, as they were written.
  from_npm "$@" && tar xf ./*.tgz && rm ./*.tgz && tar cf dist.tar -C package dist && rm -r package
}
from_wheel() {
  pip download -q --no-deps "$1==$2" && python3 -m zipfile -e ./*.whl wheel && tar cf wheel.tar wheel && rm -r wheel ./*.whl
}
from_dart_sdk() { tar cf library.tar -C "$parsers/dart/lib" "$1"; }

# The parsers for the languages that Universal Ctags does not know or misreads.
parsers=$out/.parsers
[ -d "$parsers/dart" ] || micromamba create -qy -p "$parsers/dart" -c conda-forge dart-sdk=3.12.1
echo 3.12.1 >"$parsers/dart/version" # The analysis server needs it, and the package lacks it.
[ -d "$parsers/ruby" ] || micromamba create -qy -p "$parsers/ruby" -c conda-forge ruby=3.3.6
[ -d "$parsers/python" ] || pip install -q --target "$parsers/python" tree-sitter==0.25.2 tree-sitter-swift==0.7.4
[ -d "$parsers/node_modules" ] || npm install --silent --prefix "$parsers" typescript@5.6.3 @vue/compiler-sfc@3.5.13 svelte@5.63.0

project libuv debian libuv1 1.44.2-1+deb12u1
project kcoreaddons debian kcoreaddons 5.103.0-1
project leveldb debian leveldb 1.23-4
project pythonnet pypi pythonnet 3.0.3
project expo-modules npm expo-modules-core 2.5.0
project dart-io dart_sdk io 3.12.1
project element-ui npm element-ui 2.15.14
project vitepress npm_dist vitepress 1.6.3
project svelte-ux npm_dist svelte-ux 1.0.11
project kworkflow debian kworkflow 20191112-1.2
project partman debian_files postgresql-15-partman 4.7.2-1
project sqitch debian_files sqitch 1.3.1-1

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
project vision-camera npm react-native-vision-camera 4.6.4
project flet-charts wheel flet-charts 1.0.5
project nuxt-ui npm_dist @nuxt/ui 2.18.7
project flowbite npm_dist flowbite-svelte 1.33.1
project dracut debian_files dracut-core 059-4
project director debian_files icingaweb2-module-director 1.10.2-1
