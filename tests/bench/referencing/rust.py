"""The truth for Rust, from rust-analyzer's SCIP index with all features on."""

import json
import re
from collections import defaultdict
from pathlib import Path

from . import scip
from .scip import Occurrence
from .tools import run
from .truth import Index, Place, Symbol

# The index also ties these, and operators, to the type or method behind them.
KEYWORDS = {"Self", "self", "await", "for"}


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
    return Index(set(documents), [symbol for found in definitions.values() for symbol in found.values()])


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
        is_variant = not re.search(r"\b(struct|enum|union|trait|type) $", before)
        return "constant" if is_variant else "type"
    if symbol.endswith("."):
        return "constant" if re.search(r"\b(const|static|mut) $", before) else "field"
    return None
