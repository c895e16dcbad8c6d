"""scip-typescript gives `require` and `module.exports` symbols of their own. This joins them to what they stand for."""

import re
from collections import defaultdict

from .scip import Occurrence

WHOLE_MODULE = re.compile(r"""\s*(const |let )?\s*[\w$]+ = require\(["'][^"']+["']\)[,;]""")
SOLE_EXPORT = re.compile(r"module\.exports = [\w$]+;")


def aliases(documents: dict[str, list[Occurrence]]) -> dict[str, str]:
    """From each symbol that only passes another on, to the symbol at the end of the chain."""
    scripts = [document for path, document in documents.items() if path.endswith(".js")]
    sole_exports: dict[str, str] = {}
    for script in scripts:
        for occurrence in script:
            # The last occurrence on the line is the exported name, and the first in a file is its module.
            if SOLE_EXPORT.match(occurrence.source_line):
                sole_exports[script[0].symbol] = occurrence.symbol
    links: dict[str, str] = {}
    for script in scripts:
        links |= exported(script) | required(script, sole_exports)
    return {alias: end_of_chain(alias, links) for alias in links}


def exported(script: list[Occurrence]) -> dict[str, str]:
    """`module.exports = { name }` defines a property and uses `name`, in the same place."""
    links: dict[str, str] = {}
    in_exports = False
    for first, second in zip(script, script[1:]):
        if not first.source_line.startswith((" ", "\t")):
            in_exports = first.source_line.startswith("module.exports = {")
        is_outermost = not first.source_line.startswith(" " * 8)
        if in_exports and is_outermost and first.symbol.endswith(":") and is_shorthand(first, second):
            links[first.symbol] = second.symbol
    return links


def required(script: list[Occurrence], sole_exports: dict[str, str]) -> dict[str, str]:
    """`const name = require(…)` and `const { name } = require(…)`."""
    foreign: dict[str, list[str]] = defaultdict(list)
    own = {occurrence.symbol for occurrence in script if occurrence.is_definition}
    for occurrence in script:
        is_member = occurrence.source_line[: occurrence.column].endswith(".")
        if occurrence.symbol not in own and not occurrence.is_local and not is_member:
            foreign[occurrence.spelling].append(occurrence.symbol)
    links: dict[str, str] = {}
    for position, binding in enumerate(script[:-1]):
        if not binding.is_definition:
            continue
        following = script[position + 1]
        if WHOLE_MODULE.match(binding.source_line) and following.symbol in sole_exports:
            links[binding.symbol] = sole_exports[following.symbol]
        elif is_shorthand(binding, following) and binding.is_local and foreign[binding.spelling]:
            if ends_in_require(script[position:]):
                links[binding.symbol] = foreign[binding.spelling][0]
    return links


def ends_in_require(rest: list[Occurrence]) -> bool:
    """Whether the pattern that these occurrences start in takes a module apart."""
    closing = next((occurrence for occurrence in rest if "=" in occurrence.source_line), None)
    return closing is not None and "} = require(" in closing.source_line


def is_shorthand(first: Occurrence, second: Occurrence) -> bool:
    return first.is_definition and (first.place, first.column) == (second.place, second.column)


def end_of_chain(symbol: str, links: dict[str, str]) -> str:
    seen = set()
    while symbol in links and symbol not in seen:
        seen.add(symbol)
        symbol = links[symbol]
    return symbol
