"""The truth for Python: Pyright says where each word that spells a defined name is declared.

scip-python is built on Pyright too, but its index loses names that are reached through a package, like `flask.send_file`.
"""

import ast
import json
import re
from pathlib import Path

from .pyright import Pyright
from .tools import node_modules, source_lines
from .truth import Index, Place, Symbol

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Declarations:
    """The symbols of a project, by the place and name of each statement that binds them."""

    def __init__(self) -> None:
        self.symbols: dict[tuple[ast.AST, str], Symbol] = {}
        self.at: dict[tuple[Place, str], Symbol] = {}
        self.names: set[str] = set()

    def collect(self, path: str, node: ast.AST, scopes: list[ast.AST]) -> None:
        scope = scopes[-1]
        in_class = isinstance(scope, ast.ClassDef)
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            kind = "type" if isinstance(node, ast.ClassDef) else "method" if in_class else "function"
            self.add(scope, node.name, kind, Place(path, node.lineno))
            scopes = [*scopes, node]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and not isinstance(scope, FUNCTIONS):
            self.add(scope, node.id, "field" if in_class else "constant", Place(path, node.lineno))
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self":
            if classes := [outer for outer in scopes if isinstance(outer, ast.ClassDef)]:
                self.add(classes[-1], node.attr, "field", Place(path, node.lineno))
        elif isinstance(node, ast.alias) and node.asname:
            self.names.add(node.asname)
        if not isinstance(node, ast.comprehension):
            for child in ast.iter_child_nodes(node):
                self.collect(path, child, scopes)

    def add(self, scope: ast.AST, name: str, kind: str, place: Place) -> None:
        symbol = self.symbols.setdefault((scope, name), Symbol(name, kind))
        # A later assignment is a use. A later `def` is an overload or a setter.
        if not symbol.definitions or kind not in ("field", "constant"):
            symbol.definitions.append(place)
        self.at[place, name] = symbol
        self.names.add(name)


def index(root: Path, tools: Path) -> Index:
    files = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py"))
    sources = {path: source_lines(root / path) for path in files}
    declarations = Declarations()
    for path in files:
        module = ast.parse("\n".join(sources[path]))
        declarations.collect(path, module, [module])

    (root / "pyrightconfig.json").write_text(json.dumps({"extraPaths": ["src"], "pythonVersion": "3.11"}))
    with Pyright(node_modules(tools) / ".bin/pyright-langserver", root) as pyright:
        for path in files:
            words = [
                (Place(path, number), word.start())
                for number, line in enumerate(sources[path], 1)
                for word in re.finditer(r"\w+", line)
                if word[0] in declarations.names
            ]
            for (place, _), targets in zip(words, pyright.declarations(words)):
                for target, start, end in targets:
                    name = sources[target.path][target.line - 1][start:end] if target.path in sources else ""
                    symbol = declarations.at.get((target, name))
                    if symbol and place not in symbol.definitions:
                        symbol.references.add(place)
    return Index(set(files), list(declarations.symbols.values()))
