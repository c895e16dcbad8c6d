"""The definitions that another parser finds, for the languages that Universal Ctags does not know or misreads."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from .ctags import Tag

HERE = Path(__file__).parent
SWIFT_DEFINITIONS = {
    "class_declaration": "type",
    "protocol_declaration": "protocol",
    "typealias_declaration": "alias",
    "associatedtype_declaration": "alias",
    "function_declaration": "function",
    "protocol_function_declaration": "function",
    "init_declaration": "init",
    "enum_entry": "case",
    "property_declaration": "property",
    "protocol_property_declaration": "property",
}
SWIFT_MEMBER_LISTS = {"source_file", "class_body", "enum_class_body", "protocol_body"}


def components(tools: Path, root: Path, paths: list[str]) -> list[Tag]:
    """Vue's and Svelte's compilers find the scripts, and TypeScript's parser their definitions."""
    command = ["node", str(HERE / "components.cjs"), str(tools), *paths]
    listed = subprocess.run(command, cwd=root, capture_output=True, check=True)
    return [Tag(**tag) for tag in json.loads(listed.stdout)]


def ruby(tools: Path, root: Path, paths: list[str]) -> list[Tag]:
    command = [str(tools / "ruby/bin/ruby"), str(HERE / "ruby.rb"), *paths]
    listed = subprocess.run(command, cwd=root, capture_output=True, check=True)
    return [Tag(**tag) for tag in json.loads(listed.stdout)]


def swift(tools: Path, root: Path, paths: list[str]) -> list[Tag]:
    """By the tree-sitter grammar, which wolfd does not use. It is no compiler, and loses some code to errors."""
    sys.path.append(str(tools / "python"))
    import tree_sitter
    import tree_sitter_swift

    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_swift.language()))
    return [tag for path in paths for tag in swift_tags(path, parser.parse((root / path).read_bytes()).root_node)]


def swift_tags(path: str, node: Any) -> Iterator[Tag]:
    kind = SWIFT_DEFINITIONS.get(node.type)
    if kind and (kind != "property" or node.parent.type in SWIFT_MEMBER_LISTS):
        names = node.children_by_field_name("name")
        for name in names if kind in ("case", "property") else names[:1]:
            # `var size` in a protocol, or `Outer.Inner` and `Array<T>` in an extension.
            written = name.text.decode().removeprefix("var ").strip("`")
            if name.type == "user_type":
                written = written.split("<")[0].split(".")[-1]
            yield Tag(path, name.start_point[0] + 1, kind, written)
    for child in node.children:
        yield from swift_tags(path, child)


def dart(tools: Path, root: Path, paths: list[str]) -> list[Tag]:
    """By the outline that the SDK's analysis server gives of each file."""
    command = [str(tools / "dart/bin/dart"), "language-server", "--protocol=analyzer"]
    home = {"HOME": str(root.parent / "dart-home")}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=home) as server:
        assert server.stdin and server.stdout
        awaited = {str(root / path): path for path in paths}
        ask(server.stdin, "analysis.setAnalysisRoots", included=[str(root)], excluded=[])
        ask(server.stdin, "analysis.setSubscriptions", subscriptions={"OUTLINE": list(awaited)})
        tags: list[Tag] = []
        while awaited:
            message = json.loads(server.stdout.readline())
            if message.get("event") == "analysis.outline" and (path := awaited.pop(message["params"]["file"], None)):
                tags += dart_tags(path, message["params"]["outline"])
        server.terminate()
    return tags


def ask(server: IO[str], method: str, **parameters: object) -> None:
    print(json.dumps({"id": method, "method": method, "params": parameters}), file=server, flush=True)


def dart_tags(path: str, outline: dict[str, Any]) -> Iterator[Tag]:
    for child in outline.get("children", []):
        element = child["element"]
        # An outline also lists the calls that build a widget or declare a test.
        if element["kind"] != "CONSTRUCTOR_INVOCATION" and not element["kind"].startswith("UNIT_TEST"):
            name = element["name"].split(".")[-1]
            yield Tag(path, element["location"]["startLine"], element["kind"].lower(), name)
        yield from dart_tags(path, child)


BY_NAME = {"components": components, "ruby": ruby, "swift": swift, "dart": dart}
