"""What a compiler knows of a project, the queries that are drawn from it, and the file that keeps them."""

import json
import random
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

QUERIES = 100
DATA_KINDS = {"constant", "field"}
DATA_SHARE = 0.2


class Place(NamedTuple):
    path: str
    line: int


@dataclass
class Symbol:
    name: str
    # One of function, method, type, constant and field.
    kind: str
    # Overloads and accessors have several. A query names the first.
    definitions: list[Place] = field(default_factory=list)
    references: set[Place] = field(default_factory=set)


@dataclass
class Index:
    files: set[str]
    symbols: list[Symbol]
    # Where each name stands in code that the compiler passed over.
    uncompiled: dict[str, set[Place]] = field(default_factory=dict)


@dataclass
class Query:
    name: str
    kind: str
    shared: bool
    definitions: list[Place]
    references: list[Place]
    # The compiler has no opinion on these lines, so an answer there is neither right nor wrong.
    unjudged: list[Place] = field(default_factory=list)


@dataclass
class Truth:
    files: list[str]
    queries: list[Query]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), separators=(",", ":")))

    @staticmethod
    def load(path: Path) -> "Truth":
        saved = json.loads(path.read_text())
        queries = [Query(**query) for query in saved["queries"]]
        for query in queries:
            query.definitions = [Place(*place) for place in query.definitions]
            query.references = [Place(*place) for place in query.references]
            query.unjudged = [Place(*place) for place in query.unjudged]
        return Truth(saved["files"], queries)


def candidates(index: Index) -> list[Query]:
    """Every symbol that is used, and that PATH:LINE names without doubt."""
    by_name = Counter(symbol.name for symbol in index.symbols)
    by_line = Counter(min(symbol.definitions) for symbol in index.symbols)
    return [
        Query(symbol.name, symbol.kind, by_name[symbol.name] > 1, sorted(symbol.definitions), sorted(symbol.references))
        for symbol in index.symbols
        if symbol.references and by_line[min(symbol.definitions)] == 1
    ]


def draw(index: Index, seed: str) -> Truth:
    """Half of the queries have a name that several definitions share. A fifth of each half are constants or fields."""
    pool = sorted(candidates(index), key=lambda query: query.definitions)
    random.Random(seed).shuffle(pool)
    queries: list[Query] = []
    for shared in (True, False):
        half = [query for query in pool if query.shared == shared]
        data = [query for query in half if query.kind in DATA_KINDS]
        code = [query for query in half if query.kind not in DATA_KINDS]
        share = round(QUERIES // 2 * DATA_SHARE)
        queries += (data[:share] + code + data[share:])[: QUERIES // 2]
    for query in queries:
        query.unjudged = sorted(index.uncompiled.get(query.name, set()) - set(query.references))
    return Truth(sorted(index.files), sorted(queries, key=lambda query: query.definitions))
