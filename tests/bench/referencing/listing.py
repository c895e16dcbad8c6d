"""The truth for Go and Java, from two small programs over the compilers' own libraries.

Each prints rows of tab-separated fields: `file PATH`, `definition PATH LINE ID NAME KIND` and `use PATH LINE ID`.
"""

import os
from pathlib import Path

from .tools import run
from .truth import Index, Place, Symbol

HERE = Path(__file__).resolve().parent


def index_go(root: Path) -> Index:
    program = root.parent / "uses"
    run("go", "build", "-o", program, "uses.go", cwd=HERE)
    module = (root / "go.mod").read_text().partition("module ")[2].split()[0]
    return read(run("env", f"GOROOT={run('go', 'env', 'GOROOT', cwd=HERE).strip()}", program, module, cwd=root))


def index_java(root: Path, libraries: tuple[str, ...]) -> Index:
    run("apt-get", "download", *libraries, cwd=root.parent)
    for package in root.parent.glob("*.deb"):
        run("dpkg-deb", "-x", package, "libraries", cwd=root.parent)
    jars = os.pathsep.join(map(str, sorted(root.parent.glob("libraries/usr/share/java/*.jar"))))
    sources = sorted(path.relative_to(root) for path in root.glob("src/*/java/**/*.java"))
    return read(run("java", HERE / "Uses.java", jars, *sources, cwd=root))


def read(listing: str) -> Index:
    files: set[str] = set()
    symbols: dict[str, Symbol] = {}
    uses: list[tuple[str, Place]] = []
    for row in listing.splitlines():
        match row.split("\t"):
            case ["file", path]:
                files.add(path)
            case ["definition", path, line, identity, name, kind]:
                symbols[identity] = Symbol(name, kind, [Place(path, int(line))])
            case ["use", path, line, identity]:
                uses.append((identity, Place(path, int(line))))
            case _:
                raise ValueError(f"a row of an unknown form: {row}")
    for identity, place in uses:
        if identity in symbols:
            symbols[identity].references.add(place)
    return Index(files, list(symbols.values()))
