"""The share of the definitions that Universal Ctags, or another parser, finds in public projects which wolfd finds too."""

import argparse
import json
import os
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from defining import ctags, parsers
from defining.ctags import Tag
from defining.languages import LANGUAGES, Language
from measure import table, throwaway_world

from support.world import BIN, World

REPOS = Path(os.environ.get("REPOS") or sys.exit("Set REPOS to the corpus folder.")).resolve()


@dataclass(frozen=True)
class Symbol:
    path: str
    kind: str
    name: str
    # Its heading runs from its first line to the line of its name.
    start: int
    line: int


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [language.name for language in LANGUAGES]
    parser.add_argument("--only", nargs="+", choices=names, metavar="LANGUAGE", help="run these languages only")
    parser.add_argument("--bin", type=Path, default=BIN, metavar="DIR", help="the folder with the three programs")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--misses", action="store_true", help="print what only Ctags finds")
    which.add_argument("--extras", action="store_true", help="print what only wolfd finds, where false symbols show")
    which.add_argument("--held-out", action="store_true", help="run the projects that nobody tunes on")
    return parser.parse_args()


def repository(project: str) -> Path:
    in_corpus = REPOS / project
    return in_corpus if in_corpus.is_dir() else REPOS / ".definitions" / project


def symbols_in(world: World, root: Path, paths: list[str]) -> list[Symbol]:
    """A file that the index leaves out has none, so all its definitions are misses."""
    world.ctl("init", cwd=root)
    symbols = []
    for path in paths:
        done = world.ctl("find", "--file", path, "--json", cwd=root, check=False)
        for found in [] if done.returncode else json.loads(done.stdout)["symbols"]:
            symbols.append(Symbol(path, found["kind"], found["name"], found["start"], found["line"]))
    return symbols


def place(definition: Tag | Symbol) -> tuple[str, str]:
    """Ctags writes `operator ==` for `operator==`, and leaves the markup in a heading."""
    if definition.path.endswith(".md"):
        return definition.path, "heading"
    return definition.path, definition.name.replace(" ", "").strip("`")


def compare(tags: list[Tag], symbols: list[Symbol]) -> tuple[list[Tag], list[Symbol]]:
    """What only Ctags finds, and what only wolfd finds."""
    namesakes: dict[tuple[str, str], list[Symbol]] = {}
    for symbol in symbols:
        namesakes.setdefault(place(symbol), []).append(symbol)
    misses, matched = [], set()
    for tag in tags:
        same = [symbol for symbol in namesakes.get(place(tag), []) if symbol.start <= tag.line <= symbol.line]
        matched.update(same)
        if not same:
            misses.append(tag)
    return misses, [symbol for symbol in symbols if symbol not in matched]


def print_lines(root: Path, definitions: list[Tag] | list[Symbol]) -> None:
    for found in definitions:
        line = (root / found.path).read_bytes().split(b"\n")[found.line - 1].decode(errors="replace").strip()
        print(f"{root.name}/{found.path}:{found.line}\t{found.kind}\t{found.name}\t{line[:120]}")


def measure(world: World, language: Language, project: str, options: argparse.Namespace) -> list[object]:
    root = world.base / project
    if not root.exists():
        world.git("clone", "-qs", repository(project), root)
    tracked = world.git("ls-files", "-z", cwd=root).split("\0")
    paths = [path for path in tracked if path.endswith(language.endings)]
    if language.parser:
        tags = parsers.BY_NAME[language.parser](REPOS / ".definitions/.parsers", root, paths)
    else:
        tags = ctags.definitions(language, root, paths)
    misses, extras = compare(tags, symbols_in(world, root, paths))
    if options.misses:
        print_lines(root, misses)
    if options.extras:
        print_lines(root, extras)
    # Ctags names `TEST(Suite, Dims) {` after the macro, and `void A.Run()` in C# with its interface.
    lines_with_extras = {(symbol.path, symbol.line) for symbol in extras}
    renamed = sum((tag.path, tag.line) in lines_with_extras for tag in misses)
    shares = [f"{count / len(tags):.1%}" for count in (len(tags) - len(misses), renamed)]
    commonest = ", ".join(f"{count} {kind}" for kind, count in Counter(tag.kind for tag in misses).most_common(3))
    return [language.name, project, len(tags), *shares, commonest]


def main() -> None:
    options = arguments()
    rows = []
    with throwaway_world() as world:
        world.bin = options.bin.resolve()
        for language in LANGUAGES:
            if not options.only or language.name in options.only:
                projects = language.held_out if options.held_out else language.tuned
                rows += [measure(world, language, project, options) for project in projects]
    table(["language", "project", "definitions", "found", "named otherwise", "missed most"], rows)


if __name__ == "__main__":
    main()
