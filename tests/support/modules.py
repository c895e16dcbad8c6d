"""Which of the daemon's source files name which others."""

import re
from collections.abc import Iterator
from pathlib import Path

from .world import REPOSITORY

SOURCE = REPOSITORY / "daemon/src"

Module = tuple[str, ...]


def module_of(path: Path) -> Module:
    parts = path.relative_to(SOURCE).with_suffix("").parts
    return parts[:-1] if parts[-1] == "mod" else parts


def code_of(path: Path) -> str:
    """Without its tests and comments."""
    return re.sub(r"(?m)^\s*//.*", "", re.split(r"#\[cfg\(test\)\]\nmod tests \{", path.read_text())[0])


def paths_in(code: str) -> Iterator[list[str]]:
    """Each path of two or more names, with the braces of a `use` multiplied out."""
    for tree in re.findall(r"\buse ([^;]*);", code):
        tree = re.sub(r"\s+as \w+|\s+", "", tree)
        while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
            members = ",".join(group[1] + member for member in group[2].split(",") if member)
            tree = tree[: group.start()] + members + tree[group.end() :]
        yield from (path.split("::") for path in tree.split(","))
    yield from (path.split("::") for path in re.findall(r"\b\w+(?:::\w+)+", re.sub(r"\buse [^;]*;", "", code)))


def imports() -> dict[Module, set[Module]]:
    files = {module_of(path): path for path in SOURCE.rglob("*.rs") if path.stem not in ("lib", "tests")}
    graph = {}
    for module, file in files.items():
        graph[module] = set()
        for path in paths_in(code_of(file)):
            target = () if path[0] == "crate" else module
            for name in path:
                if name == "super":
                    target = target[:-1]
                elif (*target, name) in files:
                    target = (*target, name)
                elif name not in ("crate", "self"):
                    break
            graph[module] |= {target} - {module, ()}
    return graph
