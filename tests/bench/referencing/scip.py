"""Reading a SCIP index, with the decoder that scip-typescript ships."""

import json
from dataclasses import dataclass
from pathlib import Path

from .tools import node_modules, run, source_lines
from .truth import Place

DEFINITION_ROLE = 1
AS_JSON = """
const index = require(process.argv[1]).scip.Index.deserializeBinary(fs.readFileSync(process.argv[2]));
console.log(JSON.stringify(index.documents.map(d => [d.relative_path, d.occurrences.map(o => o.toObject())])));
"""


@dataclass
class Occurrence:
    symbol: str
    place: Place
    column: int
    spelling: str
    source_line: str
    is_definition: bool
    has_body: bool

    @property
    def is_local(self) -> bool:
        return self.symbol.startswith("local ")


def read(index: Path, root: Path, tools: Path) -> dict[str, list[Occurrence]]:
    """The occurrences in each file. A local symbol gets its file's name, which makes it unique."""
    decoder = node_modules(tools) / "@sourcegraph/scip-typescript/dist/src/scip.js"
    documents: dict[str, list[Occurrence]] = {}
    for path, occurrences in json.loads(run("node", "-e", AS_JSON, decoder, index, cwd=root)):
        lines = source_lines(root / path)
        found = documents.setdefault(path, [])
        for raw in occurrences:
            row, start, *_, end = raw["range"]
            found.append(
                Occurrence(
                    symbol=f"{raw['symbol']} {path}" if raw["symbol"].startswith("local ") else raw["symbol"],
                    place=Place(path, row + 1),
                    column=start,
                    spelling=lines[row][start:end],
                    source_line=lines[row],
                    is_definition=bool(raw.get("symbol_roles", 0) & DEFINITION_ROLE),
                    has_body=bool(raw.get("enclosing_range")),
                )
            )
    return documents
