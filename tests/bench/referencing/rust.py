"""The truth for Rust, from rust-analyzer's SCIP index with all features on."""

import json
import re
from collections import defaultdict
from pathlib import Path

from . import scip
from .scip import Occurrence
from .tools import run, source_lines
from .truth import Index, Place, Symbol

# The index also ties these, and operators, to the type or method behind them.
KEYWORDS = {"Self", "self", "await", "for"}
COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|\br(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL)


def index(root: Path, tools: Path) -> Index:
    config, output = root.parent / "config.json", root.parent / "index.scip"
    config.write_text(json.dumps({"cargo": {"features": "all"}}))
    run("rust-analyzer", "scip", ".", "--config-path", config, "--output", output, cwd=root)
    documents = scip.read(output, root, tools)

    definitions: dict[str, dict[Place, Symbol]] = defaultdict(dict)
    uses: dict[str, set[Place]] = defaultdict(set)
    for document in documents.values():
        for occurrence in filter(is_name, document):
            if not occurrence.is_definition:
                uses[occurrence.symbol].add(occurrence.place)
            elif kind := kind_of(occurrence):
                definitions[occurrence.symbol][occurrence.place] = Symbol(occurrence.spelling, kind, [occurrence.place])
    for name, found in definitions.items():
        # Namesakes in two test programs get one symbol. Their uses cannot be told apart, so they are no queries.
        if len(found) == 1:
            next(iter(found.values())).references = uses[name]
    symbols = [symbol for found in definitions.values() for symbol in found.values()]
    return Index(set(documents), symbols, uncompiled(root, documents))


def uncompiled(root: Path, documents: dict[str, list[Occurrence]]) -> dict[str, set[Place]]:
    """Words in code that the index says nothing about: those under a `cfg` that is off, and in the bodies of macros."""
    places: dict[str, set[Place]] = defaultdict(set)
    for path, document in documents.items():
        resolved = {(occurrence.place.line, occurrence.column) for occurrence in document}
        code = COMMENT_OR_LITERAL.sub(blanks, "\n".join(source_lines(root / path)))
        for number, line in enumerate(code.split("\n"), 1):
            for word in re.finditer(r"\w+", line):
                if (number, word.start()) not in resolved:
                    places[word[0]].add(Place(path, number))
    return places


def blanks(text: re.Match[str]) -> str:
    return re.sub(".", " ", text[0])


def is_name(occurrence: Occurrence) -> bool:
    in_comment = occurrence.source_line.lstrip().startswith("//")
    return occurrence.spelling.isidentifier() and occurrence.spelling not in KEYWORDS and not in_comment


def kind_of(definition: Occurrence) -> str | None:
    """None for what is no query: local variables, modules and macros."""
    symbol, before = definition.symbol, definition.source_line[: definition.column]
    if definition.is_local:
        return None
    if symbol.endswith("()."):
        return "method" if "#" in symbol else "function"
    if symbol.endswith("#"):
        is_variant = re.search(r"#\w+#$", symbol) and not before.endswith("type ")
        return "constant" if is_variant else "type"
    if symbol.endswith("."):
        return "constant" if re.search(r"\b(const|static|mut) $", before) else "field"
    return None
