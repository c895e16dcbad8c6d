"""The truth for TypeScript and JavaScript, from scip-typescript."""

import json
import re
from pathlib import Path

from . import commonjs, scip
from .scip import Occurrence
from .tools import node_modules, npm_install, run
from .truth import Index, Symbol

# A project's own settings often extend files that its package leaves out.
SETTINGS = {
    "compilerOptions": {
        "allowJs": True,
        "strict": True,
        "jsx": "preserve",
        "target": "esnext",
        "moduleResolution": "node",
        "esModuleInterop": True,
        "experimentalDecorators": True,
        "baseUrl": ".",
    },
    "include": ["src", "lib", "bin", "conf", "messages"],
}


def index(root: Path, tools: Path, libraries: tuple[str, ...]) -> Index:
    if libraries:
        npm_install(libraries, root.parent)
    keep_only_aliases(root / "tsconfig.json")
    output = root.parent / "index.scip"
    indexer = node_modules(tools) / ".bin/scip-typescript"
    run("node", "--max-old-space-size=8192", indexer, "index", "--no-progress-bar", "--output", output, cwd=root)
    documents = scip.read(output, root, tools)
    aliases = commonjs.aliases(documents)
    occurrences = [occurrence for document in documents.values() for occurrence in document]

    symbols: dict[str, Symbol] = {}
    for occurrence in occurrences:
        if occurrence.is_definition and occurrence.symbol not in aliases and (kind := kind_of(occurrence)):
            symbol = symbols.setdefault(identity(occurrence.symbol), Symbol(occurrence.spelling, kind))
            symbol.definitions.append(occurrence.place)
    for occurrence in occurrences:
        is_use = not occurrence.is_definition or occurrence.symbol in aliases
        symbol = symbols.get(identity(aliases.get(occurrence.symbol, occurrence.symbol)))
        # The index also gives symbols to strings, as in `object["member"]`.
        if is_use and symbol and not occurrence.spelling.startswith(("'", '"', "`")):
            symbol.references.add(occurrence.place)
    return Index(set(documents), list(symbols.values()))


def keep_only_aliases(config: Path) -> None:
    own = json.loads(config.read_text())["compilerOptions"] if config.exists() else {}
    options = {**SETTINGS["compilerOptions"], "paths": own.get("paths", {})}
    config.write_text(json.dumps({**SETTINGS, "compilerOptions": options}))


def identity(symbol: str) -> str:
    """`new X()` is a use of the class, and a getter is one symbol with its setter."""
    return symbol.removesuffix("`<constructor>`().").replace("`<set>", "`<get>")


def kind_of(definition: Occurrence) -> str | None:
    """None for what is no query: parameters, variables in functions, keys of objects, modules and constructors."""
    symbol, before = definition.symbol, definition.source_line[: definition.column]
    if definition.is_local:
        return "function" if re.fullmatch(r"\s*(async )?function\*? ", before) else None
    if symbol.endswith("`<constructor>`().") or "require(" in definition.source_line:
        return None
    if symbol.endswith("#"):
        return "type"
    if re.search(r"#(typeLiteral\d+:)?(`[^`]+`|[\w$]+)(\(\))?\.$", symbol):
        return "method" if symbol.endswith("().") else "field"
    if re.search(r"/[\w$]+(\(\))?\.$", symbol):
        return "function" if symbol.endswith("().") or definition.has_body else "constant"
    return None
